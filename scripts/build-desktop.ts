// The parts of dist/ that do not run in plain Node: Electron's preload and the page.
import { writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { ENGINE_CALLS, HOST_CALLS } from '../shared/api/calls.ts';
import { bundledLicences } from './bundled-licences.ts';

/** A sandboxed preload is one CommonJS file that may require only Electron. */
export async function buildPreload(): Promise<void> {
  await build({
    entryPoints: ['main/desktop/preload.ts'],
    outfile: 'dist/preload.cjs',
    bundle: true,
    format: 'cjs',
    external: ['electron'],
    define: { ALLOWED_CALLS: JSON.stringify(Object.keys({ ...ENGINE_CALLS, ...HOST_CALLS })) },
    logLevel: 'warning',
  });
}

export async function buildRenderer(): Promise<void> {
  const { metafile } = await build({
    entryPoints: ['renderer/main.tsx', 'renderer/index.html', 'renderer/icon.svg'],
    outdir: 'dist/renderer',
    bundle: true,
    minify: true,
    metafile: true,
    loader: { '.html': 'copy', '.svg': 'copy' },
    logLevel: 'warning',
  });
  writeFileSync('dist/renderer/LICENSES.txt', bundledLicences(metafile));
}
