// Bundles the command line, the engine's threads and the desktop app into dist/.
import { copyFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };
import { buildPreload, buildRenderer } from './build-desktop.ts';
import { buildHooks } from './build-hooks.ts';
import { buildJvmAgent } from './build-jvm-agent.ts';

const NODE_ENTRIES: Record<string, string> = {
  cli: 'main/cli/main.ts',
  'relay-thread': 'main/engine/relay-thread.ts',
  desktop: 'main/desktop/main.ts',
  'engine-thread': 'main/desktop/engine-thread.ts',
};

// Chunks are named by their content, so old ones would pile up and be shipped.
rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: NODE_ENTRIES,
  outdir: 'dist',
  bundle: true,
  splitting: true,
  chunkNames: 'chunk-[hash]',
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  // Zod is bundled, because loading its hundred files would slow the start of every command.
  external: ['electron', ...Object.keys(manifest.dependencies).filter((name) => name !== 'zod')],
  logLevel: 'warning',
});
copyFileSync('main/desktop/icon.png', 'dist/icon.png');
for (const program of ['callback-thread.js', 'call-oauth-callback.py'])
  copyFileSync(`main/check/tokens/${program}`, `dist/${program}`);
await buildHooks();
buildJvmAgent();
await buildPreload();
await buildRenderer();
