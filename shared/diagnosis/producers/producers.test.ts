// The producer rules on real captures: as they are, exported, and with parts changed or missing.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test, vi } from 'vitest';
import { exportCapture } from '../../../main/export/export.ts';
import { findingsOf, openCapture, recordedCapture, testFolder } from '../../../main/testing/captures.ts';
import { API } from '../../protocol/api-keys.ts';

vi.setConfig({ testTimeout: 60_000 });

const FIXTURES = new URL('../../../fixtures/', import.meta.url);

/** Scenarios are named `SCENARIO--CLIENT`, and are compressed. */
function open(name) {
  const isScenario = name.includes('--');
  const bytes = readFileSync(new URL(`${isScenario ? 'scenarios' : 'cases'}/${name}.kaftap`, FIXTURES));
  const path = join(testFolder(), 'test.kaftap');
  writeFileSync(path, isScenario ? gunzipSync(bytes) : bytes);
  return openCapture(path);
}

/** Records a capture again. `change` gives the frames and events that take the place of each. */
function changed(capture, change) {
  const entries = [...capture.connections.keys()].flatMap((connection) => capture.openingOf(connection));
  for (let row = 0; row < capture.index.rows; row++) {
    const frame = capture.frameAt(row);
    entries.push(
      frame ? { ...frame, bytes: Uint8Array.from(frame.bytes), forwarded: undefined } : capture.eventAt(row),
    );
  }
  const ids = new Map();
  return recordedCapture((recorder) => {
    for (const entry of entries.flatMap(change))
      if (entry.type) recorder.event(entry);
      else ids.set(entry.id, recorder.frame({ ...entry, requestId: ids.get(entry.requestId) ?? 0 }));
  });
}

const verdicts = (capture) =>
  findingsOf(capture).map(({ rule, severity, certainty, resolved }) => ({
    rule,
    severity,
    certainty,
    resolved,
  }));
const rules = (capture) => findingsOf(capture).map(({ rule }) => rule);

test.for([
  ['rdkafka-record-too-large', '20,072 bytes', '`max.message.bytes`'],
  ['rdkafka-null-key-compacted', 'cannot accept message without key', 'a key'],
  ['timestamp-in-the-future--aiokafka', 'INVALID_TIMESTAMP', '`message.timestamp.after.max.ms`'],
  ['not-enough-replicas--kafkajs', '1 of 2 replicas', 'back into sync'],
  ['producer-fenced--franz-go', '“billing-new”', '`kgo.TransactionalID`'],
  ['acks0-write-lost--sarama', 'just after such a Produce', 'sarama.WaitForAll'],
  ['duplicate-write--kafkajs', 'the broker closed', '`idempotent: true`'],
  ['java-quota-throttled', 'up to 6 s', '`producer_byte_rate`'],
  ['tiny-batches--aiokafka', '200 Produce requests', '`linger_ms`'],
  ['no-coordinator--franz-go', 'InitProducerId got', '`min.insync.replicas`'],
  ['kcat-wrong-broker', 'NOT_LEADER_OR_FOLLOWER', '`--route`'],
])('%s gives one finding, with its evidence and fix', async ([name, evidence, fix]) => {
  expect(findingsOf(await open(name))).toMatchObject([
    { evidence: expect.stringContaining(evidence), fix: expect.stringContaining(fix) },
  ]);
});

test.for([
  ['replicas-return--franz-go', 'warning', true],
  ['java-not-enough-replicas', 'error', true],
  ['not-enough-replicas--kafkajs', 'error', false],
  ['sequence-broken--franz-go', 'error', true],
])('only a refusal that lost nothing falls to a warning: %s', async ([name, severity, resolved]) => {
  expect(verdicts(await open(name))).toMatchObject([{ severity, resolved }]);
});

test.for([
  'replicas-return--franz-go',
  'duplicate-write--sarama',
  'producer-fenced--kafkajs',
  'client-per-message--kafkajs',
  'rdkafka-tiny-batches',
  'rdkafka-acks0-too-large',
  'java-quota-throttled',
  'java-wrong-broker',
  'kcat-wrong-broker',
  'kcat-no-coordinator',
])('%s keeps its finding in an anonymised export without records', async (name) => {
  const capture = await open(name);
  const path = join(testFolder(), 'export.kaftap');
  const job = { signal: new AbortController().signal };
  await exportCapture(
    capture,
    { form: 'kaftap', part: {}, anonymize: true, records: false },
    { path, replace: false },
    job,
  );
  expect(verdicts(await openCapture(path))).toEqual(verdicts(capture));
});

test('without a route to blame, a leader that keeps denying it points at the advertised listeners', async () => {
  const unrouted = (entry) => (entry.type === 'connected' ? { ...entry, dialled: entry.broker } : entry);
  expect(findingsOf(await changed(await open('kcat-wrong-broker'), unrouted))).toMatchObject([
    { rule: 'wrong-broker', certainty: 'likely', fix: expect.stringContaining('advertised.listeners') },
  ]);
  expect(rules(await changed(await open('wrong-broker--sarama'), unrouted))).not.toContain('wrong-broker');
});

test.for(['rdkafka-tiny-batches', 'rdkafka-connection-per-message'])(
  '%s is fine at a hundredth of the pace',
  async (name) => {
    const capture = await open(name);
    const start = capture.index.time[0];
    const slowed = (entry) => ({ ...entry, time: start + (entry.time - start) * 100 });
    expect(rules(await changed(capture, slowed)).filter((rule) => rule !== 'slow-broker')).toEqual([]);
  },
);

test('a throttled client that later runs free has its finding resolved', async () => {
  const capture = await open('java-quota-throttled');
  const frames = Array.from({ length: capture.index.frames }, (_, at) => capture.frame(at + 1));
  const first = frames.find(({ apiKey }) => apiKey === API.Produce);
  const answer = frames.find(({ requestId }) => requestId === first.id);
  const end = capture.index.time[capture.index.rows - 1];
  const later = [];
  const longer = await changed(capture, (entry) => {
    if (entry.id === first.id || entry.id === answer.id) later.push({ ...entry, time: end + 60_000 });
    if (entry.type === 'close') return [];
    return entry.id === frames.length ? [entry, ...later] : entry;
  });
  expect(verdicts(capture)).toMatchObject([{ resolved: false }]);
  expect(verdicts(longer)).toMatchObject([{ rule: 'quota-throttled', resolved: true }]);
});

test.for([
  'rdkafka-acks0-ok',
  'rdkafka-transactions-ok',
  'idempotent-retry--franz-go',
  'healthy-leader-move--sarama',
])('missing frames cause no finding in %s', async (name) => {
  const capture = await open(name);
  for (const step of [2, 3, 5, 7]) {
    const lossy = await changed(capture, (entry) =>
      entry.id % step === 0
        ? { type: 'gap', time: entry.time, connection: entry.connection, reason: 'lost' }
        : entry,
    );
    expect(rules(lossy), `without one frame in ${step}`).toEqual([]);
  }
});

test('a response that the capture lacks is not taken for one that the client never got', async () => {
  const capture = await open('rdkafka-lost-ack-duplicate');
  const withGap = (entry) =>
    entry.type === 'close' && entry.by === 'broker'
      ? [{ type: 'gap', time: entry.time, connection: entry.connection, reason: 'lost' }, entry]
      : entry;
  expect(rules(await changed(capture, (entry) => entry))).toEqual(['duplicate-write']);
  expect(rules(await changed(capture, withGap))).toEqual([]);
});
