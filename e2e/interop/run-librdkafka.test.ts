// `kaftap run` on librdkafka's clients, which go through a proxy, and `run --target`.
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect } from 'node:tls';
import { fileURLToPath } from 'node:url';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { librdkafkaAddons } from '../lab/clients/librdkafka-addons.ts';
import { pythonWith } from '../lab/clients/python.ts';
import { CLI, diagnoseCapture, runKaftap, showCapture } from '../lab/kaftap-cli.ts';
import { uniqueName } from '../lab/lab.ts';
import { startProcess } from '../lab/processes.ts';
import { unsecuredToken } from '../lab/users.ts';
import { distinct, expectAllDecoded, expectNoSecret, framesOf, lab } from './fixtures.ts';

const [recent, old, addons, topic] = await Promise.all([
  pythonWith('confluent-kafka'),
  pythonWith('confluent-kafka-2.3'),
  librdkafkaAddons(),
  lab.createTopic(),
]);

const folder = mkdtempSync(join(tmpdir(), 'kaftap-librdkafka-'));
afterAll(() => rmSync(folder, { recursive: true }));

const cwd = fileURLToPath(new URL('.', import.meta.url));
const ENV = { PYTHONPYCACHEPREFIX: join(folder, 'bytecode'), NODE_PATH: addons };
const { ca, unrelatedCa, client: identity, password: storePassword } = lab.certificates;
const { username, password } = lab.users.alice;
const token = unsecuredToken();

const over = (listener, protocol, more) => ({
  'bootstrap.servers': lab.address(listener),
  'security.protocol': protocol,
  ...(protocol.endsWith('SSL') && { 'ssl.ca.location': ca.pem }),
  ...more,
});
const SCRAM = { 'sasl.mechanism': 'SCRAM-SHA-512', 'sasl.username': username, 'sasl.password': password };
/** Kafka 4 refuses the SCRAM of librdkafka before 2.6.1. */
const PLAIN = { ...SCRAM, 'sasl.mechanism': 'PLAIN' };
const saslSsl = (more) => over('saslSsl', 'SASL_SSL', { ...SCRAM, ...more });
const KEY_STORE = { 'ssl.keystore.location': identity.pkcs12, 'ssl.keystore.password': storePassword };

async function underKaftap(command, { flags = [], env = {} } = {}) {
  const file = join(folder, `${uniqueName('run')}.kaftap`);
  const options = { cwd, env: { ...ENV, ...env }, timeoutMs: 100_000 };
  const result = await runKaftap(['run', '--write', file, ...flags, '--', ...command], options);
  const findings = await diagnoseCapture(file);
  return { ...result, file, findings, rules: distinct(findings, ({ rule }) => rule) };
}

async function unchanged([command, ...args], options = {}) {
  const env = { ...ENV, ...options.env };
  const [alone, run] = await Promise.all([
    startProcess(command, args, { cwd, env, timeoutMs: 100_000 }).ended,
    underKaftap([command, ...args], options),
  ]);
  expect([run.code, run.stdout], run.stderr).toEqual([alone.code, alone.stdout]);
  return { ...run, alone };
}

const orders = (python, ...settings) => [
  python,
  'python/rdkafka_orders.py',
  topic,
  ...settings.map((each) => JSON.stringify(each)),
];

describe.concurrent('confluent-kafka', () => {
  test.each([
    ['2.16', recent],
    ['2.3', old],
  ])('%s produces and consumes, with clients of different settings in one process', async (_, python) => {
    const run = await unchanged(
      orders(
        python,
        saslSsl({ 'client.id': 'sasl-ssl', ...(python === old && PLAIN) }),
        over('mtls', 'SSL', { 'client.id': 'mtls', ...KEY_STORE }),
        over('plaintext', 'PLAINTEXT', { 'client.id': 'plaintext', 'broker.address.family': 'v4' }),
      ),
    );
    expect(run.code, run.stderr).toBe(0);
    expect(run.stdout).toContain(
      "settings unchanged: True <class 'cimpl.Producer'>\nread b'order'\nbrokers 3\n",
    );
    expect(run.findings.filter(({ severity }) => severity === 'error')).toEqual([]);
    expect(run.stderr).toContain("confluent-kafka went through a proxy that used the client's own settings");
    const capture = await showCapture(run.file);
    expectAllDecoded(capture);
    for (const secret of [password, storePassword, 'PRIVATE KEY']) expectNoSecret(capture, secret);
    for (const api of ['Produce', 'Fetch'])
      expect(distinct(framesOf(capture, api, 'request'), ({ clientId }) => clientId).sort()).toEqual([
        'mtls',
        'plaintext',
        'sasl-ssl',
      ]);
    expect(readFileSync(run.file, 'latin1')).toMatch(
      /"name":"rdkafka_orders.py"[^{]*"settingsOf":"confluent-kafka"/,
    );
  });

  test.each([
    [
      'a wrong password',
      saslSsl({ 'sasl.password': 'not-the-password' }),
      'scram-wrong-password',
      'sasl.password',
    ],
    [
      'an unknown CA',
      saslSsl({ 'ssl.ca.location': unrelatedCa.pem }),
      'tls-untrusted-chain',
      'ssl.ca.location',
    ],
    [
      'no client certificate',
      over('saslMtls', 'SASL_SSL', SCRAM),
      'tls-client-certificate',
      'ssl.key.location',
    ],
    ['none under TLS 1.2', over('tls12Mtls', 'SSL'), 'tls-client-certificate', 'ssl.key.location'],
    ['a wrong name', over('sslWrongName', 'SSL'), 'tls-name-mismatch', 'Dial a name'],
    ['TLS to a plaintext port', over('plaintext', 'SSL'), 'tls-to-plaintext', 'security.protocol'],
  ])('fails with %s as it does alone', async (_, settings, rule, advice) => {
    const run = await unchanged(orders(recent, settings));
    expect(run).toMatchObject({ code: 3, rules: [rule] });
    // librdkafka's own words, without the broker's address and the time.
    const [error] = /error:0A.*(?= \(after)|Authentication failed.*(?= \(after)|Disconnected/.exec(
      run.alone.stderr,
    );
    expect(run.stderr).toContain(error);
    expect(run.findings[0].fix).toContain(advice);
    expect(`${run.findings[0].summary} ${run.findings[0].fix}`).not.toMatch(
      /Kaftap(?! lab CA)|--ca|--cert|--tls/,
    );
  });

  test('is left alone where the proxy would change the outcome', async () => {
    const ciphers = saslSsl({ 'ssl.cipher.suites': 'HIGH' });
    const run = await unchanged(orders(recent, ciphers, saslSsl({ 'ssl.ca.location': ca.jks })));
    expect(run.code).toBe(1);
    expect(run.stderr).toContain('the proxy cannot carry its `ssl.cipher.suites`');
    expect(run.stderr).toContain('cannot be read as PEM');
    expect(run.stderr).toContain('A fault could be hidden');
  });
});

describe.concurrent("confluent-kafka's oauth_cb", () => {
  const oauth = (python, habit) => [
    python,
    'python/rdkafka_oauth.py',
    habit,
    lab.address('sasl'),
    topic,
    token,
  ];

  test('is not called in 2.3 while the program does not poll', async () => {
    const { findings } = await unchanged(oauth(old, 'sleeps'));
    expect(
      findings.map(({ rule, severity, summary, clients }) => [rule, severity, summary, clients]).sort(),
    ).toEqual(
      ['admin client', 'consumer', 'producer'].map((kind) => [
        'oauth-callback-not-called',
        'error',
        `The ${kind} has work waiting, but has not run its \`oauth_cb\`.`,
        ['rdkafka_oauth.py'],
      ]),
    );
  });

  test.each([
    ['2.3 that polls', old, 'polls'],
    ['2.16 that does not', recent, 'sleeps'],
  ])('raises no alarm in %s', async (_, python, habit) => {
    const run = await underKaftap(oauth(python, habit));
    expect(run.code, run.stderr).toBe(0);
    expect(run.stderr).not.toContain('oauth-callback');
    expect(run.stderr).toContain('logged in: OAUTHBEARER');
  });

  test.each([
    ['raises', old, 'raised PermissionError at rdkafka_oauth.py:14'],
    ['duration', old, 'gave a duration'],
    ['milliseconds', recent, 'gave an expiry in milliseconds'],
  ])('fails: %s', async (habit, python, words) => {
    const run = await underKaftap(oauth(python, habit));
    const failed = run.findings.filter(({ rule }) => rule === 'oauth-callback-failed');
    expect(
      failed.map(({ summary }) => summary),
      run.stderr,
    ).toEqual(Array(3).fill(expect.stringContaining(words)));
    expect(readFileSync(run.file, 'latin1')).not.toContain(token);
  });
});

describe.concurrent("librdkafka's addons for Node", () => {
  const program = (api, settings, ...rest) => [
    process.execPath,
    'node/rdkafka-orders.cjs',
    api,
    topic,
    JSON.stringify(settings),
    ...rest,
  ];

  test.each(['promises', '@confluentinc/kafka-javascript', 'node-rdkafka'])(
    '%s produces over SASL_SSL',
    async (api) => {
      const run = await unchanged(program(api, saslSsl()));
      expect(run).toMatchObject({ code: 0, rules: [] });
      expect(framesOf(await showCapture(run.file), 'Produce', 'request')).toHaveLength(1);
    },
  );

  test.each([
    ['works', []],
    ['throws', ["The producer's OAuth callback failed."]],
    ['seconds', ["The producer's OAuth callback gave an expiry in seconds."]],
  ])('a token provider: %s', async (habit, summaries) => {
    const run = await unchanged(
      program('promises', { 'bootstrap.servers': lab.address('sasl') }, habit, token),
    );
    expect(run.findings.map(({ summary }) => summary)).toEqual(summaries);
    expect(readFileSync(run.file, 'latin1')).not.toContain(token);
  });
});

describe.concurrent('kcat', () => {
  const asFlags = (settings) => Object.entries(settings).flatMap(([key, value]) => ['-X', `${key}=${value}`]);
  const query = ['-Q', '-t', `${topic}:0:-2`];

  test('needs no option for a fixed SASL_SSL line, but takes --target', async () => {
    const { 'bootstrap.servers': broker, ...settings } = over('saslMtls', 'SASL_SSL', {
      ...PLAIN,
      ...KEY_STORE,
    });
    for (const flags of [[], ['--target', broker]]) {
      const run = await unchanged(['kcat', '-b', broker, ...asFlags(settings), ...query], { flags });
      expect(run).toMatchObject({ code: 0, rules: [] });
      expect(framesOf(await showCapture(run.file), 'ListOffsets', 'response')).toHaveLength(1);
    }
  });

  test('is read from its default file', async () => {
    mkdirSync(join(folder, '.config'));
    const lines = Object.entries(saslSsl({ 'ssl.ca.location': unrelatedCa.pem })).map((pair) =>
      pair.join('='),
    );
    writeFileSync(join(folder, '.config', 'kcat.conf'), lines.join('\n'));
    const run = await unchanged(['kcat', '-m', '3', ...query], { env: { HOME: folder } });
    expect(run).toMatchObject({ code: 1, rules: ['tls-untrusted-chain'] });
    expect(run.stderr).toContain('certificate verify failed');
    expect(run.findings[0].fix).toContain('ssl.ca.location');
  });

  test('has a proxy that lends its certificate to no other program', async () => {
    const { 'bootstrap.servers': broker, ...settings } = over('mtls', 'SSL', KEY_STORE);
    const file = join(folder, 'lent.kaftap');
    const kcat = ['kcat', '-b', broker, ...asFlags(settings), '-C', '-t', topic, '-o', 'end', '-q'];
    const run = startProcess(process.execPath, [CLI, 'run', '--write', file, '--', ...kcat], {
      timeoutMs: 100_000,
    });
    const listening = () => /"listen":"127.0.0.1:(\d+)"/.exec(readFileSync(file, 'latin1'))[1];
    const port = Number(await vi.waitFor(listening, { timeout: 60_000 }));
    const stranger = connect({ host: '127.0.0.1', port, rejectUnauthorized: false }).resume();
    const [error] = await once(stranger, 'error');
    await run.stop('SIGTERM');
    expect(error.message).toContain('certificate required');
  });
});

describe.concurrent('--target', () => {
  const broker = lab.address('plaintext');
  const flags = ['--target', broker];

  test('replaces the address in arguments and in the environment', async () => {
    const query = `-Q -t ${topic}:0:-2`;
    const script = `kcat -b ${broker} -X client.id=argument ${query} && kcat -b "$BROKERS" -X client.id=variable ${query}`;
    const run = await unchanged(['sh', '-c', script], { flags, env: { BROKERS: `PLAINTEXT://${broker}` } });
    const asked = framesOf(await showCapture(run.file), 'ListOffsets', 'request');
    expect(asked.map(({ clientId }) => clientId)).toEqual(['argument', 'variable']);
  });

  test('with --listen-tls, names the CA that the client must trust', async () => {
    const secure = lab.address('ssl');
    const options = {
      flags: ['--target', secure, '--ca', ca.pem, '--listen-tls'],
      env: { KAFTAP_HOME: folder },
    };
    const kcat = ['kcat', '-b', secure, '-X', 'security.protocol=SSL', '-Q', '-t', `${topic}:0:-2`];
    const first = await underKaftap([...kcat, '-m', '1', '-X', `ssl.ca.location=${ca.pem}`], options);
    const [, localCa] = /must trust Kaftap's local CA: (.*)/.exec(first.stderr);
    const second = await underKaftap([...kcat, '-X', `ssl.ca.location=${localCa}`], options);
    expect(second, second.stderr).toMatchObject({ code: 0, rules: [] });
  });

  test('says so if the address occurs nowhere, or no client comes', async () => {
    const nowhere = await runKaftap(['run', ...flags, '--', 'echo', `${broker}0`]);
    expect(nowhere).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining('nothing to replace'),
    });
    const silent = await underKaftap(['true'], { flags, env: { BROKERS: broker } });
    expect(silent.stderr).toContain(`replaced ${broker} in BROKERS, but no client came`);
  });
});
