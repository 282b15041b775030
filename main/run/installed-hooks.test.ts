import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { installHooks } from './installed-hooks.ts';

test('an upgrade in another place replaces the hooks under the same paths', () => {
  const folder = mkdtempSync(join(tmpdir(), 'kaftap-hooks-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const installed = join(folder, 'installed');
  for (const release of ['first', 'second']) {
    mkdirSync(join(folder, release, 'python'), { recursive: true });
    writeFileSync(join(folder, release, 'python', 'hook.py'), release);
    installHooks(join(folder, release), installed);
    rmSync(join(folder, release), { recursive: true });
    expect(readFileSync(join(installed, 'python', 'hook.py'), 'utf8')).toBe(release);
  }
  expect(readdirSync(join(installed, 'python'))).toEqual(['hook.py']);
});
