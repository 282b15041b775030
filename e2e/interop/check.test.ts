// `kaftap check` against the real broker.
import { copyFileSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import kafkajs from 'kafkajs';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { runClient } from '../lab/clients/clients.ts';
import { runKaftap, showCapture } from '../lab/kaftap-cli.ts';
import { uniqueName } from '../lab/lab.ts';
import { startProcess } from '../lab/processes.ts';
import { unsecuredToken } from '../lab/users.ts';
import { lab } from './fixtures.ts';

const { alice, guest } = lab.users;
const { certificates, oauthClients } = lab;
const { tokenEndpoint } = lab.description.oauth;
const WRONG = 'not-the-secret';
const SECRETS = new RegExp(`-lab-secret|${certificates.password}|${WRONG}|eyJ[\\w-]+\\.eyJ|X-Amz-Signature`);

const folder = mkdtempSync(join(tmpdir(), 'kaftap-check-'));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

/** Runs a check, and fails if its output or capture holds a secret. */
async function check(args, env = {}) {
  const capture = join(folder, uniqueName('capture'));
  const { code, stdout, stderr } = await runKaftap(['check', '--json', '--write', capture, ...args], {
    env: { AWS_EC2_METADATA_DISABLED: 'true', ...env },
  });
  expect(stdout + stderr + (existsSync(capture) ? readFileSync(capture, 'latin1') : '')).not.toMatch(SECRETS);
  const lines = stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  const of = (type) => lines.filter((line) => line.type === type);
  const stages = of('stage');
  return {
    code,
    stderr,
    stages,
    stage: (id) => stages.find(({ stage }) => stage === id),
    failed: stages.filter(({ state }) => state === 'failed').map(({ stage }) => stage),
    rules: of('finding').map(({ rule }) => rule),
    findings: of('finding'),
    problems: of('problem').map(({ rule }) => rule),
    requests: async () =>
      (await showCapture(capture)).frames.filter(({ direction }) => direction === 'request'),
  };
}

const PASSED = { code: 0, failed: [], rules: [] };
const at = (listener) => ['--target', lab.address(listener)];
const asUser = (listener, mechanism, { username, password }, ...args) =>
  check([...at(listener), '--mechanism', mechanism, '--user', username, ...args], {
    KAFTAP_SECRET: password,
  });
const byOidc = ({ id, secret }, ...args) =>
  check([...at('oidc'), '--oidc-endpoint', tokenEndpoint, '--oidc-client-id', id, ...args], {
    KAFTAP_SECRET: secret,
  });
const loginsIn = (requests) => requests.filter(({ api }) => api === 'SaslHandshake').length;

describe.concurrent('without credentials', () => {
  test('TLS, the certificate, the mechanisms and the versions are found, and no token is sent', async () => {
    const result = await check(at('saslSsl'));
    expect(result).toMatchObject(PASSED);
    expect(result.stage('tls')).toMatchObject({ state: 'warning', details: { issuer: 'CN=Kaftap lab CA' } });
    expect(result.stage('mechanism').details.enabled.sort()).toEqual([
      'OAUTHBEARER',
      'PLAIN',
      'SCRAM-SHA-256',
      'SCRAM-SHA-512',
    ]);
    expect(result.stage('versions').details.SaslHandshake).toBe('0..1');
    expect((await result.requests()).map(({ api }) => api)).not.toContain('SaslAuthenticate');
  });

  test('an expired certificate fails, and the rest is still reported', async () => {
    const result = await check(at('sslExpired'));
    expect(result).toMatchObject({ code: 1, failed: ['tls'] });
    expect(result.stage('mechanism').summary).toBe('No SASL login is required');
  });

  test('a certificate for another name fails, though its CA is unknown too', async () => {
    const result = await check(at('sslWrongName'));
    expect(result).toMatchObject({ code: 1, failed: ['tls', 'broker', 'broker', 'broker'] });
    expect(result.stage('tls').summary).toContain('is for elsewhere.kaftap.test, not 127.0.0.1');
  });

  test('only the broker whose certificate is for another name fails', async () => {
    const route = `${lab.address('ssl', 2)}=${lab.address('sslWrongName', 2)}`;
    expect(await check([...at('ssl'), '--route', route])).toMatchObject({ code: 1, failed: ['broker'] });
  });

  test('a topic that does not exist is named, and not created', async () => {
    const topic = uniqueName('absent');
    const result = await check([...at('plaintext'), '--topic', topic, '--produce']);
    expect(result.stage('produce')).toMatchObject({
      error: { code: 3 },
      summary: expect.stringContaining(`There is no topic ${topic}`),
    });
    expect(await lab.withAdmin((admin) => admin.listTopics())).not.toContain(topic);
  });

  test('brokers that advertise closed ports fail one by one', async () => {
    const result = await check(at('unreachable'));
    expect(result).toMatchObject({ code: 1, failed: ['broker', 'broker', 'broker'] });
    expect(new Set(result.rules)).toEqual(new Set(['advertised-address-unreachable']));
  });
});

test('a listener that never answers is given up', async () => {
  const silent = createServer((socket) => socket.on('error', () => {}).resume());
  await new Promise((listening) => silent.listen(0, '127.0.0.1', listening));
  onTestFinished(() => silent.close());
  const result = await check(['--target', `127.0.0.1:${silent.address().port}`, '--timeout', '1']);
  expect(result.code).toBe(1);
  expect(result.stages.at(-1)).toMatchObject({ state: 'failed', summary: 'No answer in 1 s' });
});

describe.concurrent.each([
  ['PLAIN', 'plain-rejected', 'known'],
  ['PLAIN', 'plain-rejected', 'legacy-sasl'],
  ['SCRAM-SHA-256', 'scram-wrong-password', 'legacy-sasl'],
  ['SCRAM-SHA-512', 'scram-wrong-password', 'known'],
])('%s, %s, with --versions %s', (mechanism, rule, versions) => {
  test('passes on every broker', async () => {
    const result = await asUser('sasl', mechanism, alice, '--versions', versions);
    expect(result).toMatchObject(PASSED);
    expect(result.stages.filter(({ stage, state }) => stage === 'broker' && state === 'passed')).toHaveLength(
      3,
    );
    expect(result.stage('credentials').summary.includes('legacy raw')).toBe(versions === 'legacy-sasl');
  });

  test('is refused once', async () => {
    const result = await asUser('sasl', mechanism, { ...alice, password: WRONG }, '--versions', versions);
    expect(result).toMatchObject({ code: 1, failed: ['credentials'], rules: [rule] });
    if (versions === 'known')
      expect(result.stage('credentials').error).toMatchObject({
        code: 58,
        message: expect.stringMatching(/Authentication failed/),
      });
    expect(loginsIn(await result.requests())).toBe(1);
  });
});

describe.concurrent('a login', () => {
  test('with a mechanism that is not enabled lists those that are', async () => {
    const result = await asUser('scram512Only', 'PLAIN', alice);
    expect(result).toMatchObject({ code: 1, rules: ['mechanism-not-enabled'] });
    expect(result.stage('mechanism')).toMatchObject({
      error: { code: 33 },
      details: { enabled: ['SCRAM-SHA-512'] },
    });
  });

  test('by certificate passes, and fails with a stranger’s', async () => {
    const using = ({ certificate, key }) =>
      check([...at('mtls'), '--ca', certificates.ca.pem, '--cert', certificate, '--key', key]);
    expect(await using(certificates.client)).toMatchObject(PASSED);
    expect(await using(certificates.unrelatedClient)).toMatchObject({
      code: 1,
      failed: ['tls'],
      rules: ['tls-client-certificate'],
    });
  });

  test('that may only describe a topic is denied writing and reading', async () => {
    const topic = await lab.createTopic('check');
    const { AclOperationTypes, AclPermissionTypes, AclResourceTypes, ResourcePatternTypes } = kafkajs;
    const acl = {
      resourceType: AclResourceTypes.TOPIC,
      resourceName: topic,
      resourcePatternType: ResourcePatternTypes.LITERAL,
      principal: `User:${guest.username}`,
      host: '*',
      operation: AclOperationTypes.DESCRIBE,
      permissionType: AclPermissionTypes.ALLOW,
    };
    await lab.withAdmin(async (admin) => {
      await admin.createAcls({ acl: [acl] });
      await expect
        .poll(() => admin.describeAcls(acl), { timeout: 60_000 })
        .toMatchObject({ resources: [{ resourceName: topic }] });
    });
    const result = await asUser('sasl', 'PLAIN', guest, '--topic', topic, '--produce', '--group', topic);
    expect(result).toMatchObject({ code: 1, failed: ['produce', 'consume', 'group'] });
    expect(['produce', 'consume', 'group'].map((id) => result.stage(id).error.code)).toEqual([29, 29, 30]);
    expect(result.findings.map(({ command }) => /--operation (\w+)/.exec(command)[1]).sort()).toEqual([
      'Describe',
      'Read',
      'Write',
    ]);
  });

  test('reads without writing, joining or committing', async () => {
    const topic = await lab.createTopic('check');
    const result = await asUser('sasl', 'PLAIN', alice, '--topic', topic, '--group', topic);
    expect(result).toMatchObject(PASSED);
    const apis = new Set((await result.requests()).map(({ api }) => api));
    expect([...apis].sort().join(' ')).toBe(
      'ApiVersions Fetch FindCoordinator ListOffsets Metadata SaslAuthenticate SaslHandshake',
    );
  });
});

describe.concurrent('OAUTHBEARER', () => {
  test('a producer and a consumer work from one call of a callback', async () => {
    const topic = await lab.createTopic('check');
    const module = file(
      'auth.mjs',
      `let calls = 0;
      export function token() {
        if (++calls > 1) throw new Error('called again');
        console.log(process.env.TOKEN);
        return { value: process.env.TOKEN, expiresAt: Date.now() + 600_000 };
      }`,
    );
    const args = [...at('sasl'), '--oauth-callback', `${module}:token`, '--topic', topic, '--produce'];
    const result = await check(args, { TOKEN: unsecuredToken() });
    expect(result).toMatchObject(PASSED);
    expect(result.stages[0]).toMatchObject({ stage: 'token', details: { sub: 'alice' } });
    expect(result.stage('consume').summary).toBe(`Read the record back from ${topic}`);
    expect(await lab.withAdmin((admin) => admin.fetchTopicOffsets(topic))).toMatchObject([{ high: '1' }]);
  });

  test.each(['known', 'legacy-sasl'])(
    'an expired token fails by the wire, with --versions %s',
    async (versions) => {
      const token = file(
        `expired-${versions}`,
        `${unsecuredToken({ exp: Math.floor(Date.now() / 1000) - 600 })}\r\n`,
      );
      const result = await check([...at('sasl'), '--token-file', token, '--versions', versions]);
      expect(result).toMatchObject({ code: 1, failed: ['credentials'], rules: ['oauth-token-expired'] });
      expect(result.stage('credentials').details).toEqual({ status: 'invalid_token' });
    },
  );

  test('a raw login passes, though KafkaJS’s own OAUTHBEARER would crash on the reply', async () => {
    const result = await byOidc(oauthClients.service, '--versions', 'legacy-sasl');
    expect(result).toMatchObject(PASSED);
    expect(result.stage('credentials').summary).toContain('legacy raw');
  });

  test('a signed token passes, and one for another audience does not', async () => {
    expect(await byOidc(oauthClients.service)).toMatchObject(PASSED);
    expect(await byOidc(oauthClients.wrongAudience)).toMatchObject({
      code: 1,
      rules: ['oauth-token-rejected'],
    });
  });

  test('once one broker refuses, no other is tried', async () => {
    const route = `${lab.address('sasl', 2)}=${lab.address('oidc', 2)}`;
    const result = await check([...at('sasl'), '--token-env', 'TOKEN', '--route', route], {
      TOKEN: unsecuredToken(),
    });
    const brokers = result.stages.filter(({ stage }) => stage === 'broker');
    expect(brokers).toMatchObject([
      { state: 'passed' },
      { state: 'failed', error: { code: 58 } },
      { state: 'skipped' },
    ]);
    expect(loginsIn(await result.requests())).toBe(3);
  });

  test('without a token, no connection is made', async () => {
    const result = await byOidc({ ...oauthClients.service, secret: WRONG });
    expect(result.stages).toMatchObject([
      { stage: 'token', state: 'failed', summary: expect.stringContaining('HTTP 401') },
    ]);
    expect(await result.requests()).toEqual([]);
  });

  test('a short-lived token is renewed across a re-authentication', async () => {
    const result = await byOidc(oauthClients.shortLived, '--hold', '5');
    expect(result).toMatchObject(PASSED);
    const { connection } = result.stage('session');
    const tokens = (await result.requests()).filter(
      (frame) => frame.connection === connection && frame.sasl?.claims,
    );
    expect(tokens[1].labels).toContain('reauth');
    expect(tokens[1].sasl.claims.exp).toBeGreaterThan(tokens[0].sasl.claims.exp);
  });

  test('an MSK token reaches the wire, where Apache Kafka refuses it', async () => {
    const none = join(folder, 'none');
    const keys = { AWS_ACCESS_KEY_ID: 'AKIADUMMYKEY1', AWS_SECRET_ACCESS_KEY: WRONG, AWS_PROFILE: '' };
    const env = { ...keys, AWS_CONFIG_FILE: none, AWS_SHARED_CREDENTIALS_FILE: none };
    const result = await check([...at('sasl'), '--msk-iam', '--aws-region', 'eu-west-1'], env);
    expect(result).toMatchObject({ code: 1, failed: ['credentials'], rules: ['oauth-token-rejected'] });
    const { sasl } = (await result.requests()).find((frame) => frame.sasl);
    expect(sasl).toMatchObject({ tokenFormat: 'msk-iam', region: 'eu-west-1', accessKeyEnding: 'KEY1' });
  });
});

describe.concurrent('a configuration file', () => {
  copyFileSync(certificates.ca.jks, join(folder, 'trust.jks'));
  const java = `bootstrap.servers=${lab.address('saslMtls')}
security.protocol=SASL_SSL
sasl.mechanism=SCRAM-SHA-512
sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \\
  username="alice" password="${alice.password}";
ssl.truststore.location=trust.jks
ssl.keystore.location=${certificates.client.pkcs12}
ssl.keystore.password=${certificates.password}
`.replaceAll('\n', '\r\n');

  test('of Java’s gives the target, the stores and the login', async () => {
    expect(await check(['--config', file('good.properties', java)])).toMatchObject({
      ...PASSED,
      problems: [],
    });
  });

  test('fails the check if its own client would refuse it, and the fix is in that client’s words', async () => {
    const text = java.replace(`${alice.password}";`, `${WRONG}"`);
    const result = await check(['--config', file('bad.properties', text)]);
    expect(result).toMatchObject({
      code: 1,
      failed: ['config', 'credentials'],
      problems: ['jaas-semicolon'],
    });
    expect(result.findings[0].fix).toContain('sasl.jaas.config');
  });

  test('with a mechanism but no SASL protocol meets the broker as its client would', async () => {
    const text = `bootstrap.servers=${lab.address('sasl')}\nsasl.mechanisms=PLAIN\nsasl.username=alice\nsasl.password=${WRONG}`;
    const result = await check(['--config', file('kcat.conf', text)]);
    expect(result).toMatchObject({ code: 1, problems: ['sasl-unused'], rules: ['sasl-required'] });
    expect(result.stage('versions').details).toBeUndefined();
  });

  test('gives the proxy its target and TLS', async () => {
    const cli = join(import.meta.dirname, '../../dist/cli.js');
    const proxy = startProcess(process.execPath, [
      cli,
      'proxy',
      '--config',
      file('proxy.properties', java),
      '--listen',
      '127.0.0.1:0',
    ]);
    try {
      const [bootstrap] = await proxy.waitFor(/(?<=listening on )\S+:\d+(?=\s)/);
      const action = { kind: 'produce', topic: await lab.createTopic('check'), count: 1 };
      const login = { mechanism: 'PLAIN', ...alice };
      expect(await runClient('kcat', { bootstrap, login, action })).toMatchObject({ ok: true });
    } finally {
      await proxy.stop();
    }
  });

  const recipe = (callback) => `sink:
  type: datahub-kafka
  config:
    connection:
      bootstrap: \${BOOTSTRAP}
      producer_config:
        security.protocol: SASL_PLAINTEXT
        sasl.mechanism: OAUTHBEARER
        oauth_cb: "${callback}"
`;
  const ran = join(folder, 'ran');
  file(
    'kafka_auth.py',
    `import os, time
def create_token(config):
    open(${JSON.stringify(ran)}, "w").close()
    print(os.environ["TOKEN"])
    return os.environ["TOKEN"], time.time() + 600
def duration(config): return "a", 3600
def milliseconds(config): return "a", time.time() * 1000
def bare(config): return "a"
def no_argument(): pass
constant = 1
`,
  );
  const env = { BOOTSTRAP: lab.address('sasl'), TOKEN: unsecuredToken() };

  test('of DataHub’s produces a record with a Python oauth_cb, but only once that is allowed', async () => {
    const topic = await lab.createTopic('check');
    const args = [
      '--config',
      file('recipe.yml', recipe('kafka_auth:create_token')),
      '--topic',
      topic,
      '--produce',
    ];
    expect(await check(args, env)).toMatchObject({ code: 2, stderr: expect.stringContaining('Add --yes') });
    expect(existsSync(ran)).toBe(false);
    expect(await check([...args, '--yes'], env)).toMatchObject(PASSED);
    const read = await startProcess('kcat', [
      '-b',
      lab.address('plaintext'),
      '-C',
      '-e',
      '-t',
      topic,
      '-f',
      '%k %h\n',
    ]).ended;
    expect(read.stdout).toBe('kaftap-check kaftap-check=true\n');
  });

  test.each([
    ['absent:create_token', /finds no module absent/],
    ['kafka_auth:absent', /has no absent/],
    ['kafka_auth:constant', /is not a function/],
    ['kafka_auth:duration', /looks like a duration/],
    ['kafka_auth:milliseconds', /is in milliseconds/],
    ['kafka_auth:bare', /is of type str/],
    ['kafka_auth:no_argument', /raised TypeError/],
  ])('names what is wrong with the oauth_cb %s', async (callback, message) => {
    const result = await check(
      ['--config', file(`${uniqueName('recipe')}.yml`, recipe(callback)), '--yes'],
      env,
    );
    expect(result.stages.at(-1)).toMatchObject({
      stage: 'token',
      state: 'failed',
      summary: expect.stringMatching(message),
    });
  });
});

test.concurrent.each([
  [[`--password=${WRONG}`], /Others can see an argument/],
  [['--mechanism', 'PLAIN', '--user', 'alice'], /password is missing/],
  [['--user', 'alice'], /needs its mechanism/],
  [['--token-env', 'A', '--extension', 'pool'], /--extension: An extension is not/],
  [['--produce'], /Name the topic/],
  [['--token-env', 'A', '--token-file', 'b'], /one token source/],
])('%j is refused in one line', async (args, message) => {
  const { code, stderr } = await check([...at('sasl'), ...args]);
  expect([code, stderr.trim().split('\n')]).toEqual([2, [expect.stringMatching(message)]]);
});
