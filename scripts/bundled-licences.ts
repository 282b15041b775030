import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Metafile } from 'esbuild';

/** The licence of each package that a bundle took code from. Other packages ship whole, with their own. */
export function bundledLicences({ inputs }: Metafile): string {
  const folders = Object.keys(inputs).flatMap(
    (path) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  return [...new Set(folders)]
    .sort()
    .map((folder) => {
      const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
      const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
      if (!licence) throw new Error(`${name} has no licence file to ship`);
      return `==== ${name} ${version}\n\n${readFileSync(join(folder, licence), 'utf8')}`;
    })
    .join('\n');
}
