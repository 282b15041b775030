// Electron has another TLS library than Node, so these run Kaftap's check inside Electron.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { createServer, type TlsOptions } from 'node:tls';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@playwright/test';

const path = (name: string): string => fileURLToPath(new URL(`../../${name}`, import.meta.url));
const fixture = (name: string): string => path(`fixtures/tls/${name}`);

async function check(name: string, options: TlsOptions) {
  let reached = false;
  const identity = { cert: readFileSync(fixture(`${name}.pem`)), key: readFileSync(fixture(`${name}.key`)) };
  const server = createServer({ ...identity, ...options }, (socket) =>
    socket
      .on('error', () => {})
      .once('data', () => {
        reached = true;
        socket.end();
      }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const target = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const electron = String((await import('electron')).default);
  const args = [path('dist/cli.js'), 'check', '--target', target, '--tls', '--ca', fixture(`${name}.pem`)];
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: '1' };
  const output = await new Promise<string>((resolve) =>
    execFile(electron, args, { env }, (_, stdout, stderr) => resolve(stdout + stderr)),
  );
  server.close();
  return { reached, output: output.replace(/\s+/g, ' ') };
}

for (const name of ['p521', 'ed25519']) {
  for (const maxVersion of ['TLSv1.2', 'TLSv1.3'] as const) {
    test(`Electron reaches a broker with a ${name} key over ${maxVersion}`, async () => {
      const { reached, output } = await check(name, { maxVersion });
      expect(reached, output).toBe(true);
    });
  }
}

test("a certificate that Electron cannot use is Kaftap's limit", async () => {
  expect((await check('no-signing', {})).output).toContain("The limit is Kaftap's");
  expect((await check('ed448', {})).output).toContain("the limit is that of Kaftap's desktop app");
});
