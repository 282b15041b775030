// What a browser must not be able to reach through the calls that take a token source or a configuration.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import { webHost } from './host.ts';
import { KeptCaptures } from './kept-captures.ts';

const folder = mkdtempSync(join(tmpdir(), 'kaftap-host-'));
afterAll(() => rmSync(folder, { recursive: true }));

function browser(name = '', content = '') {
  const engine = {
    runCheck: vi.fn(async () => ({ ok: true })),
    startProxy: vi.fn(async () => ({ ok: true })),
    nextStatus: async () => ({}),
    settledStatus: async () => ({}),
  };
  const transfers = {
    upload(_tab, _maxBytes, use) {
      const path = join(mkdtempSync(join(folder, 'upload-')), name);
      writeFileSync(path, content);
      return use(path);
    },
  };
  return { engine, host: webHost(engine, transfers, new KeptCaptures())({}) };
}

const proxy = { target: 'localhost:9092' };
const checkWith = (token) => ({ proxy, files: {}, login: { mechanism: 'OAUTHBEARER', token } });

test.each([
  { kind: 'file', path: join(folder, 'token') },
  { kind: 'env', name: 'TOKEN' },
  { kind: 'command', command: 'echo token' },
  { kind: 'callback', reference: './auth.js:token' },
  { kind: 'python', reference: 'auth:token' },
  { kind: 'msk' },
])('a $kind token source is refused', async (token) => {
  const { engine, host } = browser();
  expect(await host.startCheck(checkWith(token))).toMatchObject({
    ok: false,
    message: expect.stringContaining('A browser may not'),
  });
  expect(engine.runCheck).not.toHaveBeenCalled();
});

test('a pasted token is checked', async () => {
  const { engine, host } = browser();
  expect(await host.startCheck({ ...checkWith({ kind: 'typed' }), secret: 'pasted' }, 7)).toEqual({
    ok: true,
  });
  expect(engine.runCheck).toHaveBeenCalledWith(expect.objectContaining({ secret: 'pasted' }), 7);
});

test('an uploaded configuration reads no file and no variable, then or through a profile', async () => {
  const file = join(folder, 'server.properties');
  writeFileSync(file, 'user=of-the-server\n');
  vi.stubEnv('KAFTAP_TEST_PASSWORD', 'of-the-server');
  const { engine, host } = browser(
    'client.properties',
    [
      'bootstrap.servers=localhost:9092',
      'security.protocol=SASL_SSL',
      'sasl.mechanism=PLAIN',
      `sasl.username=\${file:${file}:user}`,
      `sasl.password=\${env:KAFTAP_TEST_PASSWORD}`,
      `ssl.ca.location=${file}`,
    ].join('\n'),
  );
  const [config] = (await host.chooseConfig()).configs;
  await host.startCheck({ proxy, files: {}, login: config.login, config: config.id });
  await host.startProxyWith(config.id, proxy, {});
  await host.saveProfile('kept', { proxy }, config.id);
  const profile = await host.openProfile('kept');

  expect(profile).toEqual({ ok: true, options: { proxy } });
  expect(engine.runCheck.mock.calls[0][0].files.ca).toBeUndefined();
  expect(engine.startProxy.mock.calls[0][1].ca).toBeUndefined();
  expect(JSON.stringify([config, engine.runCheck.mock.calls])).not.toContain('of-the-server');
});
