// Builds what runs inside a client's process, into dist/hooks/.
import { cpSync } from 'node:fs';
import { build } from 'esbuild';

export async function buildHooks(): Promise<void> {
  await build({
    entryPoints: { 'node-hook': 'hooks/node/main.ts', 'node-sender': 'hooks/node/sender.ts' },
    outdir: 'dist/hooks',
    outExtension: { '.js': '.cjs' },
    bundle: true,
    platform: 'node',
    format: 'cjs',
    // The hook runs on the program's Node, which may be much older than Kaftap's.
    target: 'node12',
    logLevel: 'warning',
  });
  cpSync('hooks/python', 'dist/hooks/python', {
    recursive: true,
    filter: (path) => !path.includes('__pycache__'),
  });
}
