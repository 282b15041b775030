// Bundles the command line, the engine's threads and the desktop app into dist/.
import { copyFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };
import { buildPreload, buildRenderer } from './build-desktop.ts';
import { buildHooks } from './build-hooks.ts';
import { buildJvmAgent } from './build-jvm-agent.ts';
import { bundledLicences } from './bundled-licences.ts';

const NODE_ENTRIES: Record<string, string> = {
  cli: 'main/cli/main.ts',
  'relay-thread': 'main/engine/relay-thread.ts',
  desktop: 'main/desktop/main.ts',
  'engine-thread': 'main/desktop/engine-thread.ts',
};

/** Nearly every command loads these, and finding their files one by one would slow its start. */
const BUNDLED = [
  'birpc',
  'commander',
  'crc-32',
  'cross-spawn',
  'fastest-levenshtein',
  'ipaddr.js',
  'which',
  'zod',
];

// Chunks are named by their content, so old ones would pile up and be shipped.
rmSync('dist', { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: NODE_ENTRIES,
  outdir: 'dist',
  bundle: true,
  splitting: true,
  chunkNames: 'chunk-[hash]',
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  // Names stay, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  metafile: true,
  // Bundled CommonJS packages require Node's own modules.
  banner: { js: 'const require = process.getBuiltinModule;' },
  external: ['electron', ...Object.keys(manifest.dependencies).filter((name) => !BUNDLED.includes(name))],
  logLevel: 'warning',
});
writeFileSync('dist/LICENSES.txt', bundledLicences(metafile));
copyFileSync('main/desktop/icon.png', 'dist/icon.png');
for (const program of ['callback-thread.js', 'call-oauth-callback.py'])
  copyFileSync(`main/check/tokens/${program}`, `dist/${program}`);
await buildHooks();
buildJvmAgent();
await buildPreload();
await buildRenderer();
