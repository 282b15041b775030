import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { testFolder } from '../../main/testing/captures.ts';
import { startBroker } from '../../main/testing/proxy-rig.ts';
import { runKaftap } from '../lab/kaftap-cli.ts';

const SECRET = 'Zq9x7KpL2mVw';
const PEM = `-----BEGIN PRIVATE KEY-----\n${SECRET}/${SECRET}\n-----END PRIVATE KEY-----`;

async function check(args: string[]) {
  const { port } = await startBroker();
  const { code, stdout, stderr } = await runKaftap([
    'check',
    '--target',
    `127.0.0.1:${port}`,
    '--timeout',
    '1',
    ...args,
  ]);
  expect(code).not.toBe(0);
  expect(stdout + stderr).not.toContain(SECRET);
  return stdout + stderr;
}

test.each([
  ['--secret-file', SECRET, ['--mechanism', 'PLAIN', '--user', 'orders']],
  ['--password-file', SECRET, []],
  ['--key', PEM, []],
  ['--cert', SECRET.repeat(100), []],
  ['--config', `sasl.password=${SECRET}`, []],
])('%s given a secret is named, and the secret is not', async (flag, value, others) => {
  expect(await check([...others, flag, value])).toContain(`${flag}: Cannot read the file`);
});

test('nor is a token given as its file', async () => {
  expect(await check(['--token-file', `eyJhbGciOiJub25lIn0.${SECRET}.`])).toContain('not its contents');
});

test('nor is a key store given in place of its location', async () => {
  const file = join(testFolder(), 'client.properties');
  writeFileSync(file, `security.protocol=SSL\nssl.keystore.location=MIIK/${SECRET}+AQ\n`);
  expect(await check(['--config', file])).toContain('The key store cannot be used');
});
