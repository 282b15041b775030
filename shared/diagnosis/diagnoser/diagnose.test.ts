import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { findingsOf, openCapture, testFolder } from '../../../main/testing/captures.ts';
import { leakedSecrets } from '../../../main/testing/leaks.ts';
import { loadRecording, loadRecordings, writeCapture } from '../../../main/testing/recordings.ts';
import { RULES } from '../rule.ts';
import { listClients } from './client-list.ts';
import { diagnose } from './diagnose.ts';

async function captureOf(recordings) {
  const path = join(testFolder(), 'recordings.kaftap');
  await writeCapture(path, recordings);
  return openCapture(path);
}

const GENERAL_BEHIND = {
  'secret-malformed': ['plain-rejected', 'oauth-token-rejected', 'scram-unknown-user'],
};

describe.each(loadRecordings())('$name', (recording) => {
  test('yields its rules and no other error', async () => {
    const { findings } = diagnose((await captureOf([recording])).diagnoser);
    // What a setting turns into in a template that lacks the `phrase` tag.
    expect(JSON.stringify(findings)).not.toContain('[object Object]');
    const rules = findings.map(({ rule }) => rule);
    const allowed = recording.rules.flatMap((rule) => [rule, ...(GENERAL_BEHIND[rule] ?? [])]);
    expect(rules).toEqual(expect.arrayContaining(recording.rules));
    expect(rules.filter((rule) => recording.notRules.includes(rule))).toEqual([]);
    expect(findings.filter(({ rule, severity }) => severity === 'error' && !allowed.includes(rule))).toEqual(
      [],
    );
  });

  test('draws what should be visible, and no secret', async () => {
    const handshake = (await captureOf([recording])).handshake(1);
    const text = JSON.stringify(handshake);
    expect(recording.visible.filter((fact) => !text.includes(JSON.stringify(fact).slice(1, -1)))).toEqual([]);
    expect(leakedSecrets(text, recording.secrets)).toEqual([]);
    const failed = handshake.findings.some(({ severity }) => severity === 'error');
    expect(handshake.stages.some(({ state }) => state === 'failed')).toBe(failed);
  });
});

test('identical retries fold into one finding, and each can still be drawn', async () => {
  const retry = loadRecording('kafka-python-2-0-scram-512-raw-wrong-password');
  const capture = await captureOf(Array(300).fill(retry));
  const { findings } = diagnose(capture.diagnoser);
  expect(findings).toMatchObject([
    { rule: 'scram-wrong-password', certainty: 'likely', connectionCount: 300 },
  ]);
  expect(findings[0].fix).toContain('`sasl_plain_password`');
  expect(capture.diagnoser.find(7)).toBeUndefined();
  const titles = (connection) => capture.handshake(connection).steps.map(({ title, raw }) => [title, raw]);
  expect(titles(7)).toEqual([
    ['SaslHandshake v0', false],
    ['Mechanism accepted', false],
    ['Client first', true],
    ['Server first', true],
    ['Client final', true],
    ['Broker closed (FIN) without a reply', true],
  ]);
  expect(titles(300)).toEqual(titles(7));
});

test('a rejected password is compared with the accepted one', async () => {
  const [good, bad] = ['ok', 'wrong-password'].map((end) =>
    loadRecording(`kafka-python-2-0-plain-raw-${end}`),
  );
  const capture = await captureOf([good, bad, bad, good]);
  const note = (connection) =>
    capture
      .handshake(connection)
      .steps.flatMap(({ fields }) => fields)
      .find(({ name }) => name === 'Password').note;
  expect([1, 2, 3, 4].map(note)).toEqual([
    undefined,
    'differs from the one accepted on connection 1',
    'same secret as on connection 2; differs from the one accepted on connection 1',
    'same secret as accepted on connection 1',
  ]);
});

test('a client that worked earlier or later is still told of its failure', async () => {
  const names = ['kcat-gssapi-ok', 'kcat-kerberos-no-tgt', 'kcat-gssapi-ok'];
  const ended = (recording) => ({
    steps: [...recording.steps, { ms: recording.steps.at(-1).ms, from: 'client', close: 'fin' }],
  });
  const capture = await captureOf(names.map(loadRecording).map(ended));
  expect(findingsOf(capture)).toMatchObject([{ rule: 'kerberos-no-ticket', connections: [2] }]);
});

test('a healthy connection that its client drops at any point has no error', async () => {
  const healthy = loadRecordings().filter(({ name }) => name.endsWith('-ok') && !name.includes('gssapi'));
  const dropped = healthy.flatMap(({ steps }) =>
    steps.map(({ ms }, at) => ({
      steps: [...steps.slice(0, at + 1), { ms, from: 'client', close: 'reset' }],
    })),
  );
  const capture = await captureOf(dropped);
  expect(capture.connections.size).toBeGreaterThan(80);
  expect(findingsOf(capture)).toEqual([]);
});

test('the Java client is known before it names itself', async () => {
  const capture = await captureOf([loadRecording('java-plain-wrong-password')]);
  expect(findingsOf(capture)[0].fix).toContain('`password` in `sasl.jaas.config`');
  expect(listClients(capture.diagnoser).groups).toMatchObject([{ software: 'probably Java' }]);
});

// Real clients on a real broker, most as e2e/interop/findings.test.ts recorded them. A name starts with its rules.
const PROVOKED = fileURLToPath(new URL('../../../fixtures/findings/', import.meta.url));

test.for(readdirSync(PROVOKED))('%s', async (name) => {
  const capture = await openCapture(join(PROVOKED, name));
  const findings = findingsOf(capture).filter(({ severity }) => severity === 'error');
  const wanted = name.split('--')[0].split('+');
  // A user without ACLs is denied the topic too.
  const rules = findings
    .map(({ rule }) => rule)
    .filter((rule) => rule !== 'acl-denied' || !name.startsWith('idempotent'));
  expect([...new Set(rules)].sort()).toEqual(wanted);
  const { stages, steps } = capture.handshake(findings[0].connections[0]);
  expect(stages.filter(({ state }) => state === 'failed')).toHaveLength(1);
  expect(steps).not.toEqual([]);
});

const KAFKA_3 = fileURLToPath(new URL('../../../fixtures/kafka-3/', import.meta.url));

test.for(readdirSync(KAFKA_3))('what Kafka 3.9.2 lets pass is only a warning: %s', async (name) => {
  const findings = findingsOf(await openCapture(join(KAFKA_3, name)));
  expect(findings).toMatchObject([{ rule: name.split('--')[0], severity: 'warning' }]);
});

test('a host name that Java refuses is named', async () => {
  const [finding] = findingsOf(await openCapture(join(PROVOKED, 'tls-failed--kafkajs.kaftap')));
  expect(finding.evidence).toContain('kafka_1, and Java refuses a name with an underscore');
});

test('an expired certificate is not titled as an untrusted one', async () => {
  const capture = await openCapture(join(PROVOKED, 'tls-untrusted-chain--kcat-own-expired.kaftap'));
  expect(findingsOf(capture)[0].title).toBe('Certificate out of date');
});

test.for([
  ['sasl-required', /`security.protocol=SASL_SSL`.*through Kaftap.*`security.protocol=SASL_PLAINTEXT`/],
  ['sasl-not-enabled', /`security.protocol=SSL`.*through Kaftap.*`security.protocol=PLAINTEXT`/],
])('%s gives the protocol for the broker, and for a Kaftap that adds TLS', async ([rule, fix]) => {
  const fixOf = async (name) =>
    findingsOf(await openCapture(join(PROVOKED, `${rule}--${name}.kaftap`)))[0].fix;
  expect(await fixOf('kcat-added-tls')).toMatch(fix);
  expect(await fixOf('kafka-python-2.0.2')).not.toContain('through Kaftap');
});

test.for([
  ['plaintext-to-tls--sarama', /^In the client, set `Net.TLS.Enable`\. /],
  ['sasl-not-enabled--sarama', /leave out `Net.SASL.Enable` and `Net.TLS.Enable`\.$/],
  ['mechanism-not-enabled--sarama', /"SCRAM-SHA-512"` with a `Net.SASL.SCRAMClientGeneratorFunc`/],
  ['mechanism-not-enabled--franz-go', /`scram.Auth{…}.AsSha512Mechanism\(\)`/],
  ['sasl-required--franz-go', /set `kgo.SASL` and leave out `kgo.DialTLSConfig`/],
  ['sasl-required--kafka-go', /set `Dialer.SASLMechanism`/],
  ['tls-untrusted-chain--franz-go-tls12', /^Put the CA that issued it .* `tls.Config.RootCAs`/],
  ['tls-untrusted-chain--sarama-own', /^Put the CA of Kaftap's listener/],
  ['tls-untrusted-chain--java', /^TLS 1.3 hides the certificate/],
])('the fix fits the client: %s', async ([name, fix]) => {
  expect(findingsOf(await openCapture(join(PROVOKED, `${name}.kaftap`)))[0].fix).toMatch(fix);
});

test('a cap that hides topic ids is named, and the frames say what they lack', async () => {
  const capture = await openCapture(join(PROVOKED, 'proxy-interference--java-topic-ids.kaftap'));
  expect(findingsOf(capture)[0].fix).toContain('--cap Produce=0..12');
  const { steps } = capture.handshake(findingsOf(capture)[0].connections[0]);
  expect(steps.map(({ detail }) => detail)).toContainEqual(expect.stringContaining('(no topic)['));
});

test('the manual has a section for every rule', () => {
  const manual = ['findings', 'findings-producers', 'findings-consumers']
    .map((page) => readFileSync(new URL(`../../../docs/${page}.md`, import.meta.url), 'utf8'))
    .join('\n');
  expect([...manual.matchAll(/^### `([\w-]+)`/gm)].map(([, rule]) => rule).sort()).toEqual(
    Object.keys(RULES).sort(),
  );
});

test('a finding about one broker names it, and one about a login names none', async () => {
  const findingsIn = async (name) =>
    findingsOf(await openCapture(join(import.meta.dirname, '../../../fixtures/findings', name)));
  const [unreachable] = await findingsIn('advertised-address-unreachable--kcat.kaftap');
  expect(unreachable.broker).toBe(/advertises (\S+),/.exec(unreachable.summary)[1]);
  const [refused] = await findingsIn('scram-wrong-password--java.kaftap');
  expect(refused.broker).toBeUndefined();
});
