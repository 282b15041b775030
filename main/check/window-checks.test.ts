import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test, vi } from 'vitest';
import { Profiles } from './profiles.ts';
import { WindowChecks } from './window-checks.ts';

vi.setConfig({ testTimeout: 60_000 });

const folder = mkdtempSync(join(tmpdir(), 'kaftap-checks-'));
afterAll(() => rmSync(folder, { recursive: true }));

const CONFIG = join(folder, 'kcat.conf');
writeFileSync(join(folder, 'ca.pem'), 'roots');
writeFileSync(
  CONFIG,
  `bootstrap.servers=kafka:9093
security.protocol=SASL_SSL
ssl.ca.location=ca.pem
ssl.key.password=hunter2-key
sasl.mechanism=OAUTHBEARER
sasl.oauthbearer.method=oidc
sasl.oauthbearer.token.endpoint.url=https://id.example.org/token?p=b2c&code=in-the-file
sasl.oauthbearer.client.id=app
sasl.oauthbearer.client.secret=hunter2-client`,
);
const proxy = { target: 'kafka:9093' };

function checks({
  foreign = false,
  allows = false,
  config = CONFIG,
  profiles = new Profiles(join(folder, 'unused.json')),
} = {}) {
  const plans = [];
  const engine = { nextStatus: async () => ({}), runCheck: async (plan) => plans.push(plan) && { ok: true } };
  const front = { foreign, chooseFile: (use) => use(config), allows: async () => allows };
  return { plans, calls: new WindowChecks(engine, profiles).callsFor(front) };
}

test('a window gets no secret or folder, and a file’s secret goes only to the file’s endpoint', async () => {
  const { calls, plans } = checks();
  const { configs } = await calls.chooseConfig();
  expect(JSON.stringify(configs)).not.toMatch(/hunter2|kaftap-checks/);
  const [{ id, login, tlsFiles }] = configs;
  expect(tlsFiles).toEqual({ ca: 'ca.pem' });
  const elsewhere = { ...login, token: { ...login.token, endpoint: 'https://other.example.org' } };
  for (const each of [login, elsewhere])
    await calls.startCheck({ proxy, files: {}, config: id, login: each });
  expect(plans.map(({ secret }) => secret)).toEqual(['hunter2-client', undefined]);
});

test.each([
  ['oauth.client.secret="hunter2"', 'the client secret'],
  ['oauth.refresh.token="hunter2"', 'the refresh token'],
  ['oauth.password.grant.username="u" oauth.password.grant.password="hunter2"', "the user's password"],
  ['oauth.refresh.token="hunter2" oauth.client.secret="hunter2"', 'the refresh token and the client secret'],
  ['oauth.client.assertion="hunter2"', 'a client assertion'],
])('consent for %s names %s', async (options, sent) => {
  const config = join(folder, 'strimzi.properties');
  writeFileSync(
    config,
    `security.protocol=SASL_PLAINTEXT
sasl.mechanism=OAUTHBEARER
sasl.login.callback.handler.class=io.strimzi.kafka.oauth.client.JaasClientOauthLoginCallbackHandler
sasl.jaas.config=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required oauth.token.endpoint.uri="https://id.example.org/token" oauth.client.id="app" ${options};`,
  );
  const { configs } = await checks({ config }).calls.chooseConfig();
  expect(configs[0].sentToEndpoint).toBe(sent);
  expect(JSON.stringify(configs)).not.toContain('hunter2');
});

test('an uploaded file reads no other', async () => {
  const [config] = (await checks({ foreign: true }).calls.chooseConfig()).configs;
  expect([config.tlsFiles, config.problems.map(({ rule }) => rule)]).toEqual([{}, ['not-judged']]);
});

test.each([
  { kind: 'file', path: 'token' },
  { kind: 'env', name: 'TOKEN' },
  { kind: 'command', command: 'print-token' },
  { kind: 'callback', reference: 'a:b' },
  { kind: 'python', reference: 'a:b' },
  { kind: 'msk' },
])('the source $kind reaches the engine only if the front allows it', async (token) => {
  for (const allows of [false, true]) {
    const { calls, plans } = checks({ allows });
    await calls.startCheck({ proxy, files: {}, login: { mechanism: 'OAUTHBEARER', token } });
    expect(plans).toHaveLength(Number(allows));
  }
});

test('a profile drops whatever may hide a secret, and a damaged file is left alone', async () => {
  const path = join(folder, 'profiles.json');
  const { calls } = checks({ profiles: new Profiles(path) });
  const save = (name, token) =>
    calls.saveProfile(
      name,
      { proxy, login: { mechanism: 'OAUTHBEARER', token, extensions: 'pool=a,apiSecret=hunter2' } },
      null,
    );
  await save('command', { kind: 'command', command: 'curl -u app:hunter2' });
  await save('oidc', {
    kind: 'oidc',
    endpoint: 'https://app:hunter2@id.example.org/token?key=hunter2',
    clientId: 'app',
  });
  expect(readFileSync(path, 'utf8')).not.toContain('hunter2');
  expect((await calls.openProfile('oidc')).options.login).toMatchObject({
    extensions: 'pool=a,apiSecret=(masked)',
    token: { endpoint: 'https://id.example.org/token?key=(masked)' },
  });

  writeFileSync(path, '{"version":2}');
  expect(await save('third', { kind: 'typed' })).toMatchObject({
    ok: false,
    message: expect.stringContaining('newer Kaftap'),
  });
  expect(readFileSync(path, 'utf8')).toBe('{"version":2}');
});

const oidc = (endpoint) => ({ mechanism: 'OAUTHBEARER', token: { kind: 'oidc', endpoint, clientId: 'app' } });

test.each([
  ['?p=B2C_1_signin&api-version=1.0&audience=api%3A%2F%2Fkafka', null],
  ['?tenant=acme&client_secret=hunter2', '?tenant=acme&client_secret=(masked)'],
  ['?k=hunter2&realm=a', '?k=(masked)&realm=a'],
  ['?hunter2', '?(masked)'],
  ['?hunter2==', '?(masked)'],
])('a profile keeps what is public of the query %s, and asks for the rest', async (query, masked) => {
  const base = 'https://id.example.org/token';
  const { calls, plans } = checks({ profiles: new Profiles(join(folder, 'new', 'query.json')) });
  await calls.saveProfile('a', { proxy, login: oidc(base + query) }, null);
  const { options, missing } = await calls.openProfile('a');
  expect(options.login.token.endpoint).toBe(base + (masked ?? query));
  expect(missing?.option).toBe(masked ? 'endpoint' : undefined);
  expect(await calls.startCheck({ ...options, files: {} })).toEqual(missing ?? { ok: true });
  expect(plans).toHaveLength(masked ? 0 : 1);
});

test('a profile takes what it left out from its file, which a browser never gets', async () => {
  const path = join(folder, 'filed.json');
  const { calls } = checks({ profiles: new Profiles(path) });
  const [{ id, login }] = (await calls.chooseConfig()).configs;
  await calls.saveProfile('a', { proxy, login }, id);
  expect(readFileSync(path, 'utf8')).not.toContain('in-the-file');
  expect(await calls.openProfile('a')).toMatchObject({
    options: { login: { token: { endpoint: login.token.endpoint } } },
    missing: undefined,
  });
  const browser = checks({ foreign: true, profiles: new Profiles(path) }).calls;
  expect(await browser.openProfile('a')).toMatchObject({
    config: undefined,
    missing: { option: 'endpoint' },
  });
});

test.each([
  ['path', { kind: 'file', path: 'dGhlLXRva2Vu/hunter2+Zg==' }, { kind: 'file', path: CONFIG }],
  ['name', { kind: 'env', name: 'hunter2_0aF9' }, { kind: 'env', name: 'KAFKA_TOKEN' }],
])('a token typed as a %s is not saved', async (option, mistaken, right) => {
  const path = join(folder, `${option}.json`);
  const { calls } = checks({ profiles: new Profiles(path) });
  const save = (token) => calls.saveProfile('a', { proxy, login: { mechanism: 'OAUTHBEARER', token } }, null);
  expect(await save(right)).toEqual({ ok: true });
  const refusal = await save(mistaken);
  expect(refusal).toMatchObject({ ok: false, option });
  expect(JSON.stringify(refusal) + readFileSync(path, 'utf8')).not.toContain('hunter2');
  expect((await calls.openProfile('a')).options.login.token).toEqual(right);
});

test('a check names the settings of the file that it does not use', async () => {
  const { calls, plans } = checks();
  const [{ id, login, proxy: filed }] = (await calls.chooseConfig()).configs;
  for (const change of [
    {},
    { secret: 'hunter2-client' },
    { secret: 'other' },
    { proxy: { ...filed, target: 'other:9093', skipVerify: true } },
    { files: { ca: { name: 'ca.pem', base64: 'AAAA' } } },
    { login: { mechanism: 'PLAIN', user: 'a' } },
  ])
    await calls.startCheck({ proxy: filed, files: {}, config: id, login, ...change });
  expect(plans.map(({ config }) => config.replaced)).toEqual([
    [],
    [],
    ['client secret'],
    ['broker address', 'TLS settings'],
    ['TLS settings'],
    ['login settings'],
  ]);
});
