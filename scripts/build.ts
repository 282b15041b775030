// Bundles the command line, the engine's threads and the desktop app into dist/.
import { copyFileSync, rmSync, writeFileSync } from 'node:fs';
import { type BuildOptions, build } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };
import { buildPreload, buildRenderer } from './build-desktop.ts';
import { buildHooks } from './build-hooks.ts';
import { buildJvmAgent } from './build-jvm-agent.ts';
import { bundledLicences } from './bundled-licences.ts';

const NODE_ENTRIES: Record<string, string> = {
  'relay-thread': 'main/engine/relay-thread.ts',
  desktop: 'main/desktop/main.ts',
  'engine-thread': 'main/desktop/engine-thread.ts',
};

/** Nearly every command loads these, and finding their files one by one would slow its start. */
const BUNDLED = [
  '@noble/ciphers',
  'birpc',
  'commander',
  'crc-32',
  'cross-spawn',
  'devalue',
  'fastest-levenshtein',
  'fzstd',
  'ipaddr.js',
  'which',
  'zod',
];

const FOR_NODE = {
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  // Names stay, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  metafile: true,
  external: ['electron', ...Object.keys(manifest.dependencies).filter((name) => !BUNDLED.includes(name))],
  logLevel: 'warning',
} satisfies BuildOptions;

// Chunks are named by their content, so old ones would pile up and be shipped.
rmSync('dist', { recursive: true, force: true });
const modules = await build({
  ...FOR_NODE,
  entryPoints: NODE_ENTRIES,
  outdir: 'dist',
  splitting: true,
  chunkNames: 'chunk-[hash]',
  format: 'esm',
  // Bundled CommonJS packages require Node's own modules.
  banner: { js: 'const require = process.getBuiltinModule;' },
});
// V8's code cache takes a script, not modules. A file that is imported with `import()` still runs only then.
const commands = await build({
  ...FOR_NODE,
  entryPoints: ['main/cli/bundle.ts'],
  write: false,
  format: 'cjs',
  banner: { js: '"use strict";' },
  define: { 'import.meta.url': 'scriptUrl' },
  supported: { 'dynamic-import': false },
});
// esbuild escapes all text but regular expressions. One wide character would make V8 hold the script at twice its size.
const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
for (const { text } of commands.outputFiles)
  writeFileSync('dist/commands.cjs', text.replace(/[\u0080-\uffff]/g, escaped));
// The launcher shares no chunk, as each further file would slow the start.
await build({ ...FOR_NODE, entryPoints: ['main/cli/start.ts'], outfile: 'dist/cli.js', format: 'esm' });
const inputs = { ...modules.metafile.inputs, ...commands.metafile.inputs };
writeFileSync('dist/LICENSES.txt', bundledLicences({ inputs, outputs: {} }));
copyFileSync('main/desktop/icon.png', 'dist/icon.png');
for (const program of ['callback-thread.js', 'call-oauth-callback.py'])
  copyFileSync(`main/check/tokens/${program}`, `dist/${program}`);
await buildHooks();
buildJvmAgent();
await buildPreload();
await buildRenderer();
