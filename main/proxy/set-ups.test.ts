import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { testFolder } from '../testing/captures.ts';
import { tlsText } from '../testing/tls-fixtures.ts';
import { setUpCalls } from './set-ups.ts';

const options = { target: 'kafka.example.org:9093', tls: true };

test('set-ups that the app wrote in format 1 open whole', async () => {
  const path = fileURLToPath(new URL('../../fixtures/set-ups-1.json', import.meta.url));
  const { version: _, ...written } = JSON.parse(readFileSync(path, 'utf8'));
  expect(await setUpCalls(path).setUps()).toEqual({ ok: true, ...written });
});

test('of a CA file only the certificates are kept, and a password in an address is refused', async () => {
  const path = join(testFolder(), 'new', 'set-ups.json');
  const calls = setUpCalls(path);
  const ca = `${tlsText('client.key')}\n${tlsText('root.pem')}`;
  await calls.saveSetUp(' staging ', { options, files: { ca: 'both.pem' }, ca });
  const leaky = { options: { target: 'alice:hunter2@kafka:9092' }, files: {} };
  expect(await calls.saveSetUp(null, leaky)).toMatchObject({ ok: false, option: 'target' });
  expect(await setUpCalls(path).setUps()).toEqual({
    ok: true,
    named: [{ name: 'staging', options, files: { ca: 'both.pem' }, ca: tlsText('root.pem').trim() }],
  });
  await calls.removeSetUp('staging');
  expect(await calls.setUps()).toEqual({ ok: true, named: [] });
});

test('a file from a newer Kaftap is never written over', async () => {
  const path = join(testFolder(), 'set-ups.json');
  writeFileSync(path, '{"version":2}');
  expect(await setUpCalls(path).saveSetUp(null, { options, files: {} })).toMatchObject({ ok: false });
  expect(readFileSync(path, 'utf8')).toBe('{"version":2}');
});
