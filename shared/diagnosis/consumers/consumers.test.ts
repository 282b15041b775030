// Real captures, whole and with frames taken out. Scripted frames stand in only for sizes and second clusters.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { CaptureSource } from '../../../main/capture/filter-source.ts';
import { rowAt } from '../../../main/capture/rows.ts';
import { exportCapture } from '../../../main/export/export.ts';
import { findingsOf, openCapture, recordedCapture, testFolder } from '../../../main/testing/captures.ts';
import { exchange } from '../../../main/testing/exchange.ts';
import { API } from '../../protocol/api-keys.ts';
import { nearName } from './near-name.ts';

const FIXTURES = fileURLToPath(new URL('../../../fixtures/', import.meta.url));
const RULE = /^(topic-|started-at-end|offset-out-of-range|open-transaction|request-storm|consumer-stuck)/;
const open = (name) =>
  openCapture(join(FIXTURES, name.includes('--') ? 'scenarios' : 'cases', `${name}.kaftap`));
const found = (capture) => findingsOf(capture).filter(({ rule }) => RULE.test(rule));
const rows = (capture) => Array.from({ length: capture.index.rows }, (_, row) => rowAt(capture, row));
const summaries = (capture, api, direction) =>
  rows(capture).flatMap((row) => (row.api === api && row.direction === direction ? row.summary : []));

/** A copy in which a gap takes the place of each frame that `lose` picks. */
function withGaps(capture, lose) {
  return recordedCapture((recorder) => {
    const ids = new Map();
    for (const connection of capture.connections.keys())
      for (const event of capture.openingOf(connection))
        if (event.type === 'connected') recorder.event(event);
    for (let row = 0; row < capture.index.rows; row++) {
      const frame = capture.frameAt(row);
      if (!frame) recorder.event(capture.eventAt(row));
      else if (lose(frame))
        recorder.event({ type: 'gap', connection: frame.connection, time: frame.time, reason: 'lost' });
      else ids.set(frame.id, recorder.frame({ ...frame, requestId: ids.get(frame.requestId) ?? 0 }));
    }
  });
}

test.each([
  ['topic-missing--sarama', { severity: 'error', resolved: false }, /This cluster has “orders-\w+”/],
  ['topic-missing--kafkajs', { certainty: 'likely' }, /`brokers` leads to the right cluster/],
  ['topic-auto-created--sarama', { severity: 'warning' }, /Metadata.AllowAutoTopicCreation = false/],
  ['started-at-end--kafkajs', { severity: 'warning' }, /up to 10 records unread.*fromBeginning: true/],
  [
    'offset-out-of-range--aiokafka',
    { severity: 'error', resolved: true },
    /from 6, which skips up to 4 records/,
  ],
  ['rdkafka-offset-out-of-range', { severity: 'error' }, /offset 5000.*log ends at 10.*skips the 10 records/],
  ['open-transaction--franz-go', { resolved: true }, /stayed at 10 .*Then the transaction ended/],
  ['java-open-transaction', { resolved: false }, /stayed at 3 .*high watermark at 14/],
  ['poison-record--kafkajs', { resolved: false }, /fetched offset 5 another 4 times/],
  ['fetch-storm--aiokafka', { severity: 'warning' }, /wait 2 ms.*fetch_max_wait_ms/],
])('%s gives one finding, also in an anonymized export', async (name, fields, words) => {
  const capture = await open(name);
  const [finding, ...others] = findingsOf(capture);
  expect(others).toEqual([]);
  expect(finding).toMatchObject(fields);
  expect(`${finding.evidence} ${finding.fix}`).toMatch(words);

  const path = join(testFolder(), 'export.kaftap');
  const options = { form: 'kaftap', part: {}, anonymize: true };
  await exportCapture(capture, options, { path, replace: false }, { signal: new AbortController().signal });
  const { rule, severity, resolved, evidence } = finding;
  expect(findingsOf(await openCapture(path))).toMatchObject([{ rule, severity, resolved, evidence }]);
});

const HEALTHY = [
  ...readdirSync(join(FIXTURES, 'cases')).filter((file) =>
    /(caught-up|catch-up|committed|create).*-ok/.test(file),
  ),
  ...readdirSync(join(FIXTURES, 'scenarios')).filter((file) =>
    /^healthy-(transactions|create).*kaftap/.test(file),
  ),
].map((file) => file.replace('.kaftap', ''));

test.each(HEALTHY)('missing frames cause no finding in %s', async (name) => {
  const capture = await open(name);
  const losses = {
    'every third': ({ id }) => id % 3 === 0,
    'the first half': ({ id }) => id < capture.index.frames / 2,
    'answers with records': ({ apiKey, direction, size }) =>
      apiKey === API.Fetch && direction === 'response' && size > 120,
    'topic creation': ({ apiKey }) => apiKey === API.CreateTopics,
  };
  for (const [what, lose] of Object.entries(losses))
    expect(found(await withGaps(capture, lose)), what).toEqual([]);
});

test.for([
  ['stays', [5, 5, 5, 5, 5, 5], () => 1, [{ rule: 'consumer-stuck', resolved: false }]],
  ['moves on', [5, 5, 5, 5, 5, 5, 9], () => 1, [{ rule: 'consumer-stuck', resolved: true }]],
  ['retries twice', [5, 5, 5, 9], () => 1, []],
  ['reads to the end and starts again', Array(8).fill([0, 9]).flat(), () => 1, []],
  ['is a new one each time', Array(8).fill(0), (turn) => turn + 1, []],
])('a consumer that %s', async ([, offsets, connectionAt, findings]) => {
  const capture = await recordedCapture((recorder) => {
    for (const [turn, FetchOffset] of offsets.entries()) {
      const asked = {
        ReplicaId: -1,
        SessionEpoch: -1,
        Topics: [{ Topic: 'jobs', Partitions: [{ FetchOffset }] }],
      };
      const Partitions = [{ HighWatermark: 9, Records: Buffer.alloc(FetchOffset < 9 ? 80 : 0) }];
      exchange(recorder, connectionAt(turn), 2000 * turn, 'Fetch', 11, asked, {
        Responses: [{ Topic: 'jobs', Partitions }],
      });
    }
  });
  expect(found(capture)).toMatchObject(findings);
});

test('a session that lost a frame no longer counts as blocked', async () => {
  const capture = await open('java-open-transaction');
  expect(found(await withGaps(capture, () => false))).toHaveLength(1);
  expect(found(await withGaps(capture, ({ id }) => id === 26))).toEqual([]);
});

test('a blocked consumer and a caught-up one read differently, though their answers name no partition', async () => {
  expect(summaries(await open('java-open-transaction'), 'Fetch', 'response')[5]).toBe(
    'spe-tx3[0], no records, high watermark 14, open transaction at offset 3',
  );
  expect(summaries(await open('java-wrong-topic'), 'Fetch', 'response')[5]).toBe(
    'spe-ordesr, no records, caught up',
  );
});

test('a transaction marker is no record', async () => {
  expect(summaries(await open('rdkafka-read-committed-ok'), 'Fetch', 'response')[0]).toBe(
    'spe-tx[0], 11 records, 1 commit marker, high watermark 12',
  );
});

test('summaries give assignments, offsets, epochs and reasons', async () => {
  const classic = await open('java-open-transaction');
  expect(summaries(classic, 'SyncGroup', 'response')).toEqual(['assigned spe-tx3[0]']);
  expect(summaries(classic, 'OffsetFetch', 'response')[0]).toContain('spe-tx3[0] has no committed offset');
  expect(summaries(classic, 'OffsetCommit', 'request')[0]).toContain('spe-tx3[0] at offset 3');
  expect(summaries(classic, 'LeaveGroup', 'request')[0]).toContain('reason: the consumer is being closed');
  const heartbeats = summaries(
    await open('java-catch-up-and-close-kip848-ok'),
    'ConsumerGroupHeartbeat',
    'request',
  );
  expect(heartbeats[0]).toContain('member epoch 0 (joins)');
  expect(heartbeats.at(-1)).toContain('member epoch -1 (leaves)');
});

test("joins, assignments and a session's idle Fetches have their topic", async () => {
  const capture = await open('java-open-transaction');
  const source = new CaptureSource(capture);
  // JoinGroup and SyncGroup in both directions, then an idle Fetch and its answer.
  for (const id of [11, 12, 13, 14, 27, 28])
    expect(source.topics(capture.index.rowOfFrame(id)), `frame ${id}`).toEqual(['spe-tx3']);
});

test('a near name comes from the same cluster, and a topic that appears resolves the finding', async () => {
  const play = (clusterId, appears) =>
    recordedCapture((recorder) => {
      const metadata = (connection, time, ClusterId, Name, ErrorCode) =>
        exchange(
          recorder,
          connection,
          time,
          'Metadata',
          12,
          { Topics: [{ Name }], AllowAutoTopicCreation: false },
          {
            ClusterId,
            Brokers: [{ NodeId: 1, Host: `broker-${connection}`, Port: 9092 }],
            Topics: [{ Name, ErrorCode }],
          },
        );
      for (const connection of [1, 2])
        recorder.event({
          type: 'open',
          connection,
          time: 0,
          client: '10.0.0.1:1',
          broker: `broker-${connection}:9092`,
          nodeId: null,
        });
      metadata(1, 0, clusterId, 'orders', 0);
      for (const time of [0, 6000]) metadata(2, time, 'a', 'ordres', 3);
      if (appears) metadata(2, 9000, 'a', 'ordres', 0);
    });
  expect(found(await play('a'))[0].fix).toContain('“orders”');
  expect(found(await play('b'))[0].fix).not.toContain('“orders”');
  expect(found(await play('a', true))).toMatchObject([{ severity: 'warning', resolved: true }]);
});

test.each([
  ['quits', ['ask'], ['topic-missing']],
  ['creates a topic, and quits at the refusal', ['create', 'ask'], ['topic-missing']],
  ['goes on to create its own topic', ['ask', 'create'], []],
  ['retries, and then creates another topic', ['ask', 'ask', 'create'], ['topic-missing']],
  ['closes after another client deleted it', ['delete', 'ask'], []],
])('a client that is denied a topic and %s', async (_, steps, rules) => {
  const capture = await recordedCapture((recorder) => {
    const broker = 'broker:9092';
    for (const connection of [1, 2])
      recorder.event({ type: 'open', connection, time: 0, client: `10.0.0.${connection}:1`, broker });
    for (const [time, step] of steps.entries()) {
      const asked = { Topics: [{ Name: 'orders' }], AllowAutoTopicCreation: false };
      if (step === 'ask')
        exchange(recorder, 1, time, 'Metadata', 12, asked, { Topics: [{ Name: 'orders', ErrorCode: 3 }] });
      else if (step === 'create')
        exchange(recorder, 1, time, 'CreateTopics', 5, {}, { Topics: [{ Name: 'own' }] });
      else exchange(recorder, 2, time, 'DeleteTopics', 4, {}, { Responses: [{ Name: 'orders' }] }, 'boss');
    }
    recorder.event({ type: 'close', connection: 1, time: 10, by: 'client', how: 'fin' });
  });
  expect(found(capture).map(({ rule }) => rule)).toEqual(rules);
});

test('partitions past the limit are not followed', async () => {
  const capture = await recordedCapture((recorder) => {
    const Partitions = Array.from({ length: 110_000 }, (_, Partition) => ({ Partition }));
    exchange(recorder, 1, 0, 'Fetch', 4, { ReplicaId: -1, Topics: [{ Topic: 'wide', Partitions }] }, {});
  });
  const [{ state }] = capture.diagnoser.captureFacts.analyses.consumption.subjects();
  const [reader] = state.topics.get('wide').readers.values();
  expect(reader.positions.size).toBe(100_000);
});

test.each([
  ['ordres', 'orders'],
  ['order', 'orders'],
  ['Billing_Events', 'billing.events'],
  ['orders ', 'orders'],
  ['borders-eu', undefined],
])('the near name of %j is %j', (name, near) => {
  expect(nearName(name, ['payments', 'orders', 'billing.events'])).toBe(near);
});
