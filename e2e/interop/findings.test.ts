// Provokes each finding that Apache Kafka can show, with a real client.
// With KAFTAP_RECORD set, each run's capture replaces its file in fixtures/findings, which `npm test` reads.
import { once } from 'node:events';
import { copyFileSync } from 'node:fs';
import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { startClient } from '../lab/clients/clients.ts';
import { diagnoseCapture, startProxy } from '../lab/kaftap-cli.ts';
import { OAUTH_CLIENTS } from '../lab/oauth-server.ts';
import { freePort } from '../lab/ports.ts';
import { unsecuredToken } from '../lab/users.ts';
import { lab } from './fixtures.ts';
import { startFront } from './front.ts';

const { alice, guest, scram256Only } = lab.users;
const { certificates, kerberos, oauth, controller } = lab.description;
const { ca, unrelatedCa, unrelatedClient } = certificates;
const OLD_PYTHON = 'kafka-python-2.0.2';

const plain = (user) => ({ login: { mechanism: 'PLAIN', ...user } });
const scram = (user) => ({ login: { mechanism: 'SCRAM-SHA-512', ...user } });
const bearer = (token, extensions?) => ({ login: { mechanism: 'OAUTHBEARER', token, extensions } });
const gssapi = (serviceName?) => ({ login: { mechanism: 'GSSAPI', kerberos, serviceName } });
const wrong = { ...alice, password: 'not-the-lab-secret' };
const expired = unsecuredToken({ exp: Math.floor(Date.now() / 1000) - 600 });
const hold = { action: { kind: 'hold', durationMs: 20_000 } };
const produce = async () => ({
  action: { kind: 'produce', topic: await lab.createTopic('denied'), count: 1 },
});
const tlsTo = ['--ca', ca.pem];

// The error rules that a run must yield and no others, the client, the listener, its job, and Kaftap's flags.
const CASES = [
  ['broker-unreachable', 'kcat', async () => `127.0.0.1:${await freePort()}`],
  ['advertised-address-unreachable', 'kcat', 'unreachable', produce],
  ['not-a-broker', 'kcat', () => new URL(oauth.issuer).host, {}, [], 'http'],
  ['not-a-broker', 'kcat', () => controller, {}, [], 'controller'],
  [
    'no-response',
    OLD_PYTHON,
    (finished) => startFront((socket) => socket.resume(), finished),
    { timeoutMs: 3000 },
  ],
  [
    'closed-without-reply',
    'kcat',
    (finished) => startFront((socket) => socket.once('data', () => socket.end()), finished),
  ],

  ['plaintext-to-tls', 'kcat', 'ssl'],
  ['plaintext-to-tls', OLD_PYTHON, 'saslSsl', plain(alice)],
  [
    'plaintext-to-tls',
    'kcat',
    'plaintext',
    {},
    ['--listen-cert', certificates.broker.certificate, '--listen-key', certificates.broker.key],
    'own',
  ],
  ['tls-to-plaintext', 'kcat', 'plaintext', { tls: { ca } }],
  ['tls-to-plaintext', 'kcat', 'plaintext', {}, tlsTo, 'own'],
  ['tls-untrusted-chain', 'kcat', 'ssl', { tls: { ca: unrelatedCa } }],
  ['tls-untrusted-chain', 'java', 'ssl', { tls: { ca: unrelatedCa } }],
  ['tls-untrusted-chain', 'kafkajs', 'ssl', { tls: { ca: unrelatedCa } }],
  ['tls-untrusted-chain', 'kcat', 'sslExpired', {}, tlsTo, 'own-expired'],
  ['tls-name-mismatch', 'kcat', 'sslWrongName', { tls: { ca } }],
  ['tls-name-mismatch', 'kcat', 'sslWrongName', {}, tlsTo, 'own'],
  ['tls-client-certificate', 'kcat', 'tls12Mtls', { tls: { ca } }, [], 'tls12'],
  ['tls-client-certificate', 'kcat', 'mtls', { tls: { ca, identity: unrelatedClient } }, [], 'tls13'],
  ['tls-client-certificate', 'kcat', 'mtls', {}, tlsTo, 'own'],
  ['tls-no-common-version', 'kafkajs', 'tls12', { settings: { ssl: { minVersion: 'TLSv1.3' } } }],
  ['tls-failed', 'kafkajs', 'ssl', { settings: { ssl: { servername: 'kafka_1' } } }],

  ['sasl-required', OLD_PYTHON, 'sasl'],
  ['sasl-required', 'confluent-kafka', 'sasl'],
  ['sasl-required', 'kcat', 'saslSsl', {}, tlsTo, 'added-tls'],
  ['sasl-not-enabled', 'kcat', 'ssl', plain(alice), tlsTo, 'added-tls'],
  ['sasl-not-enabled', OLD_PYTHON, 'plaintext', plain(alice)],
  ['sasl-not-enabled', 'kcat', 'plaintext', plain(alice)],
  ['mechanism-not-enabled', 'kafkajs', 'scram512Only', plain(alice)],
  ['plain-rejected', OLD_PYTHON, 'sasl', plain(wrong)],
  ['plain-rejected+secret-malformed', 'kcat', 'sasl', plain({ ...alice, password: `"${alice.password}"` })],
  ['scram-unknown-user', OLD_PYTHON, 'sasl', scram(scram256Only)],
  ['scram-wrong-password', OLD_PYTHON, 'sasl', scram(wrong)],
  ['scram-wrong-password', 'java', 'sasl', scram(wrong)],
  ['scram-nonce-doubled', 'kcat', 'sasl', scram(alice)],
  ['scram-username-unescaped', OLD_PYTHON, 'sasl', scram({ ...alice, username: 'cn=alice,ou=ops' })],
  [
    'delegation-token-rejected',
    'java',
    'sasl',
    scram({ username: 'no-such-token', password: 'aG1hYw==', delegationToken: true }),
  ],

  ['oauth-token-expired', 'confluent-kafka', 'sasl', bearer(expired)],
  ['oauth-refusal-ignored+oauth-token-expired', 'kafkajs', 'sasl', bearer(expired)],
  [
    'oauth-token-rejected',
    'kafka-python',
    'oidc',
    async () => bearer(await lab.signedToken(OAUTH_CLIENTS.wrongAudience)),
  ],
  ['oauth-message-malformed', OLD_PYTHON, 'sasl', bearer(`Bearer ${unsecuredToken()}`), [], 'bearer'],
  [
    'oauth-message-malformed',
    'kafkajs',
    'sasl',
    bearer(unsecuredToken(), { pool_id: 'one' }),
    [],
    'extension',
  ],

  ['session-expired', OLD_PYTHON, 'reauth', { ...plain(alice), ...hold }],
  [
    'session-expired',
    'kafkajs',
    'reauth',
    { ...plain(alice), ...hold, settings: { reauthenticationThreshold: -60_000 } },
  ],
  [
    'principal-changed',
    'kafkajs',
    'reauth',
    {
      login: {
        mechanism: 'OAUTHBEARER',
        token: unsecuredToken(),
        otherToken: unsecuredToken({ sub: 'bob' }),
      },
      ...hold,
    },
  ],
  [
    'login-failed',
    'kafkajs',
    'reauth',
    { ...plain(alice), ...hold, settings: { reauthenticationThreshold: 10_000 } },
    [],
    'reauth-too-soon',
  ],
  ['kerberos-no-ticket', 'kcat', 'kerberos', gssapi('unknown'), ['--listen', 'localhost:0']],
  [
    'kerberos-ticket-rejected',
    'kcat',
    'kerberos',
    gssapi(kerberos.staleServiceName),
    ['--listen', 'localhost:0'],
  ],
  ['acl-denied', 'kcat', 'sasl', async () => ({ ...plain(guest), ...(await produce()) })],
  [
    'idempotent-write-denied',
    'java',
    'sasl',
    async () => ({ ...plain(guest), ...(await produce()) }),
    [],
    '',
    ['acl-denied'],
  ],
  [
    'version-unsupported',
    OLD_PYTHON,
    'plaintext',
    async () => ({ ...(await produce()), settings: { api_version: [0, 10] } }),
  ],

  ['proxy-interference', 'kcat', 'ssl', { tls: { ca } }, tlsTo, 'tls-to-plain-listener'],
  ['proxy-interference', 'kafkajs', 'plaintext', {}, ['--cap', 'Metadata=99..99'], 'cap'],
  ['proxy-interference', 'java', 'plaintext', produce, ['--cap', 'Metadata=0..9'], 'topic-ids'],
];

async function expectFindings(proxy, rules, fixture, alsoAllowed = []) {
  const wanted = rules.split('+');
  for (const rule of wanted) await proxy.printed(new RegExp(`"rule":"${rule}"`));
  const { file } = await proxy.stop();
  // One dropped session is only a warning where the client is never told the lifetime.
  const warns = rules === 'session-expired' && fixture === OLD_PYTHON;
  const errors = (await diagnoseCapture(file)).filter(({ severity }) => warns || severity === 'error');
  const found = [...new Set(errors.map(({ rule }) => rule))].sort();
  expect(found.filter((rule) => !alsoAllowed.includes(rule))).toEqual(wanted);
  if (process.env.KAFTAP_RECORD && !warns)
    copyFileSync(file, new URL(`../../fixtures/findings/${rules}--${fixture}.kaftap`, import.meta.url));
}

test.concurrent.for(CASES)('%s: %s (%#)', { timeout: 60_000 }, async (row, { onTestFinished }) => {
  const [rules, client, listener, job = {}, flags = [], variant, alsoAllowed] = row;
  const proxy = await startProxy(
    typeof listener === 'string' ? lab.address(listener) : await listener(onTestFinished),
    flags,
  );
  onTestFinished(() => proxy.dispose());
  const running = await startClient(client, {
    bootstrap: proxy.address,
    action: { kind: 'metadata' },
    ...(typeof job === 'function' ? await job() : job),
  });
  onTestFinished(() => running.stop().then(() => {}));
  await expectFindings(proxy, rules, [client, variant].filter(Boolean).join('-'), alsoAllowed);
});

// No released client mixes the framings, so these bytes are written here. The broker is real.
test('sasl-framing-mismatch: a bare token after SaslHandshake v1', async ({ onTestFinished }) => {
  const proxy = await startProxy(lab.address('sasl'));
  onTestFinished(() => proxy.dispose());
  const [host, port] = proxy.address.split(':');
  const sized = (bytes) => Buffer.concat([Buffer.of(0, 0, 0, bytes.length), bytes]);
  const socket = connect(Number(port), host).on('error', () => {});
  socket.write(sized(Buffer.from('\0\x11\0\x01\0\0\0\x01\0\0\0\x05PLAIN', 'latin1')));
  await once(socket, 'data');
  socket.write(sized(Buffer.from(`\0${alice.username}\0${alice.password}`)));
  await new Promise((resolve) => socket.resume().on('close', resolve));
  await expectFindings(proxy, 'sasl-framing-mismatch', 'written-bytes');
});
