import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';

function installed() {
  const folder = mkdtempSync(join(tmpdir(), 'kaftap-code-cache-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [launcher, script] = [join(folder, 'cli.mjs'), join(folder, 'commands.cjs')];
  const start = fileURLToPath(new URL('./start.ts', import.meta.url));
  buildSync({ entryPoints: [start], outfile: launcher, bundle: true, platform: 'node', format: 'esm' });
  writeFileSync(script, 'console.log("one")');
  const run = (...args) => {
    const { stdout, stderr, status } = spawnSync(process.execPath, [launcher, ...args], { encoding: 'utf8' });
    return `${stdout.trim()} ${status}${stderr}`;
  };
  return { folder, script, run, caches: join(folder, 'code-cache') };
}

test('a cache is made once, and again when V8 refuses it or the script changes', () => {
  const { script, run, caches } = installed();
  expect(run('show')).toBe('one 0');
  const cache = join(caches, readdirSync(caches)[0]);
  const made = statSync(cache);
  expect(run('show')).toBe('one 0');
  expect(statSync(cache).mtimeMs).toBe(made.mtimeMs);

  writeFileSync(cache, 'from another runtime');
  expect(run('show')).toBe('one 0');
  expect(statSync(cache).size).toBeGreaterThan(100);

  writeFileSync(script, 'console.log("two")');
  utimesSync(script, 1, 1);
  expect(run('show')).toBe('two 0');
});

test('help makes no cache, and a folder that cannot take one does no harm', () => {
  const { folder, run, caches } = installed();
  expect(run('show', '--help')).toBe('one 0');
  expect(readdirSync(folder)).not.toContain('code-cache');
  writeFileSync(caches, '');
  expect(run('show')).toBe('one 0');
});
