import { connect } from 'node:net';
import kafkajs from 'kafkajs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { uniqueName } from '../lab/lab.ts';
import { lab } from './fixtures.ts';
import { startFront } from './front.ts';
import { at, check, file, loginsIn, PASSED, WRONG } from './run-check.ts';

const { alice, guest } = lab.users;
const { certificates } = lab;
const asUser = (listener, mechanism, { username, password }, ...args) =>
  check([...at(listener), '--mechanism', mechanism, '--user', username, ...args], {
    KAFTAP_SECRET: password,
  });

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
  const silent = await startFront((socket) => socket.resume(), onTestFinished);
  const result = await check(['--target', silent, '--timeout', '1']);
  expect(result.code).toBe(1);
  expect(result.stages.at(-1)).toMatchObject({ state: 'failed', summary: 'No answer in 1 s' });
});

/** A front to the SASL listener, which hands each request to `hold` with its API key. */
function startHoldingFront(hold) {
  const [host, port] = lab.address('sasl').split(':');
  return startFront((socket) => {
    const broker = connect(Number(port), host).on('error', () => {});
    broker.pipe(socket).on('close', () => broker.destroy());
    socket.on('data', (request) => hold(request.readInt16BE(4), () => broker.write(request), socket));
  }, onTestFinished);
}
const SASL_AUTHENTICATE = 36;
const through = (target, ...args) =>
  check(['--target', target, '--mechanism', 'PLAIN', '--user', alice.username, ...args], {
    KAFTAP_SECRET: alice.password,
  });

test.each([
  ['silence', '1', () => {}],
  ['a close', '15', (socket) => socket.end()],
])('a login that meets %s does not blame the credentials', async (_, timeout, meet) => {
  const front = await startHoldingFront((api, send, socket) =>
    api === SASL_AUTHENTICATE ? meet(socket) : send(),
  );
  const result = await through(front, '--timeout', timeout);
  expect(result.stages.at(-1)).toMatchObject({ stage: 'credentials', state: 'failed', undecided: true });
  expect(result.verdict).toContain('neither accepted nor refused');
  expect(result.rules).not.toContain('plain-rejected');
});

test('each stage has a time-out of its own', async () => {
  // Four requests, which together take longer than the time-out.
  const front = await startHoldingFront((_, send) => setTimeout(send, 1500));
  expect(await through(front, '--timeout', '5')).toMatchObject({ code: 0, failed: [] });
});

test('a pass with a given password says that the file still has another', async () => {
  const config = file(
    'stale.conf',
    `bootstrap.servers=${lab.address('sasl')}\nsecurity.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\nsasl.username=alice\nsasl.password=${WRONG}\n`,
  );
  const result = await check(['--config', config, '--secret-file', file('right', alice.password)]);
  expect(result).toMatchObject(PASSED);
  expect(result.verdict).toContain('did not use the password in stale.conf');
  expect(result.verdict).not.toContain('look at the application');
});

test('the terminal names the flag that turns TLS on', async () => {
  const stage = (await through(lab.address('saslSsl'))).stage('tls');
  expect(stage.summary).toContain('Turn on `--tls`');
  expect(stage).not.toHaveProperty('summaryPhrase');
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
      'Read',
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
