import { expect, test } from 'vitest';
import { Diagnoser } from '../../shared/diagnosis/diagnoser/diagnoser.ts';
import { MAX_TRAFFIC_GROUPS } from '../../shared/limits.ts';
import { withCap } from '../../shared/rewrite/caps.ts';
import { parseVersionPolicy } from '../../shared/rewrite/versions.ts';
import { ClientIds } from '../capture/client-ids.ts';
import { ROW, RowIndex } from '../capture/row-index.ts';
import { recordedCapture, rowTest } from '../testing/captures.ts';
import { loadRecording, loadRecordings, REPLAY_START, replay } from '../testing/recordings.ts';
import { movesOf, runRelay } from '../testing/run-relay.ts';
import { Statistics } from './statistics.ts';

const [PRODUCE, FETCH] = [0, 1];

function finished(ask) {
  for (;;) {
    const answer = ask();
    if (answer.counted === 1) return answer;
  }
}

/** An index with no log behind it, so counting it cannot read a frame. */
function bareIndex() {
  const index = new RowIndex();
  const capture = {
    index,
    clientIds: new ClientIds(),
    diagnoser: new Diagnoser(),
    connections: new Map([[1, { nodeId: 2 }]]),
    setup: null,
  };
  const exchange = (time, apiKey, latency, client = 0) => {
    for (const flags of [0, ROW.response]) {
      const row = index.add(0, time, 1, flags);
      [index.apiKey[row], index.size[row], index.client[row]] = [apiKey, 10, client];
      if (flags) index.latency[row] = latency;
    }
  };
  const statistics = new Statistics(capture);
  return { exchange, traffic: (from = 0) => finished(() => statistics.traffic(from)) };
}

test('each group and interval counts just the frames that its filter lists', async () => {
  const capture = await recordedCapture((recorder) => {
    for (const [at, recording] of loadRecordings().entries())
      replay(recording, recorder, { connection: at + 1, start: REPLAY_START + at * 700 });
  });
  const statistics = new Statistics(capture);
  const { groups, intervals, intervalMs } = finished(() => statistics.traffic(0));
  const listed = (filter) =>
    Array.from({ length: capture.index.rows }, (_, row) => row).filter(rowTest(capture, { filter })).length;
  const spans = intervals.map((counts, at) => ({
    ...counts,
    filter: `time >= ${(at * intervalMs) / 1000} && time < ${((at + 1) * intervalMs) / 1000}`,
  }));
  const all = [...Object.values(groups).flat(), ...spans].filter(({ filter }) => filter);
  expect(all.filter(({ errors }) => errors > 0).length).toBeGreaterThan(10);
  for (const { filter, requests, errors } of all)
    expect([requests, errors], filter).toEqual([
      listed(`${filter} && direction == request`),
      listed(`${filter} && status == failed`),
    ]);
});

test('a refused raw login and a failed dial are errors, though they have no error code', async () => {
  const capture = await recordedCapture((recorder) => {
    replay(loadRecording('kafka-python-2-0-scram-512-raw-wrong-password'), recorder);
    const dial = { time: REPLAY_START + 900, connection: 2, broker: 'b:1', dialled: 'b:1' };
    recorder.event({ type: 'dial-failed', ...dial, code: 'ECONNREFUSED', message: 'refused' });
  });
  const statistics = new Statistics(capture);
  const { api } = finished(() => statistics.traffic(0)).groups;
  expect(api.filter(({ errors }) => errors > 0)).toMatchObject([
    { name: 'Dials, TLS and closes', requests: 0, errors: 2, latency: null },
  ]);
  const rows = Array.from({ length: capture.index.rows }, (_, row) => row);
  expect(rows.filter(rowTest(capture, { filter: 'status == failed' }))).toHaveLength(2);
  expect(rows.filter(rowTest(capture, { filter: 'error' }))).toEqual([]);
});

test('percentiles are within 1%, and a long poll is neither slow nor makes its client so', () => {
  const { exchange, traffic } = bareIndex();
  for (let latency = 1; latency <= 2000; latency++) exchange(latency, PRODUCE, latency);
  for (let count = 0; count < 3000; count++) exchange(2000, FETCH, 30_000);
  const { api, client, broker } = traffic().groups;
  expect(api).toMatchObject([
    { name: 'Fetch', requests: 3000, pace: 'waits', latency: { p50: 30_000 } },
    { name: 'Produce', requests: 2000, pace: 'slow' },
  ]);
  for (const { latency } of [api[1], client[0], broker[0]])
    for (const [name, exact] of Object.entries({ p50: 1000, p95: 1900, p99: 1980, max: 2000 }))
      expect(Math.abs(latency[name] / exact - 1)).toBeLessThanOrEqual(0.01);
});

test('a million frames that come bit by bit are each counted once, in a bounded answer', () => {
  const { exchange, traffic } = bareIndex();
  for (let second = 0; second < 500_000; second++) {
    exchange(second * 1000, PRODUCE, 1, second % 1000);
    if (second % 77_777 === 0) traffic();
  }
  const { intervals, intervalMs, groups } = traffic();
  expect(intervalMs).toBe(3_600_000);
  expect(intervals.map(({ requests }) => requests)).toEqual([...Array(138).fill(3600), 3200]);
  expect(groups.client).toHaveLength(MAX_TRAFFIC_GROUPS + 1);
  expect(groups.client[0]).toMatchObject({ name: 'All others', requests: 250_000, filter: null });
  expect(traffic(999_998)).toMatchObject({ startMs: 499_999_000, intervals: [{ requests: 1, bytes: 20 }] });
}, 30_000);

test('the versions table has what was offered, shown and used, and what Kafka 4 removed', async () => {
  const capture = await recordedCapture((recorder) => {
    for (const frame of runRelay(movesOf(loadRecording('kafkajs-plain-ok')), {
      versions: parseVersionPolicy('known', ['Produce=..5']),
    }).frames)
      recorder.frame(frame);
  });
  const { versions } = new Statistics(capture);
  const apis = Object.fromEntries(
    finished(() => versions.table(null, false)).apis.map((api) => [api.name, api]),
  );
  expect(apis.Produce).toMatchObject({
    shown: { max: 5 },
    reasons: ['your cap'],
    removed: { min: 0, max: 2 },
  });
  expect(apis.Produce.offered.max).toBeGreaterThan(5);
  expect(apis.Fetch.removed).toEqual({ min: 0, max: 3 });
  expect(apis.Metadata).toMatchObject({
    removed: null,
    used: [{ client: 'kafkajs', version: 6, removed: false }],
  });
});

test('a raw token is no use of SaslAuthenticate', async () => {
  const capture = await recordedCapture((recorder) =>
    replay(loadRecording('kafka-python-2-0-scram-256-raw-ok'), recorder),
  );
  const { versions } = new Statistics(capture);
  const { apis, broker } = finished(() => versions.table(null, false));
  expect([broker, apis.map(({ name }) => name)]).toEqual([null, ['Metadata', 'SaslHandshake']]);
});

test('one cap is set or removed, and the others stay', () => {
  const options = { target: 'a:1', caps: ['produce=v3-9, fetch=4..'] };
  expect(withCap(options, PRODUCE, ' ..5 ')).toEqual(['Fetch=4..', 'Produce=0..5']);
  expect(withCap(options, FETCH, '')).toEqual(['Produce=3..9']);
  expect(() => withCap(options, FETCH, '11')).toThrow('use ..11 for at most, or 11..11 for exactly');
  for (const typed of ['..11', 'Fetch=..11', 'fetch = v0-v11'])
    expect(withCap(options, FETCH, typed)).toEqual(['Produce=3..9', 'Fetch=0..11']);
  for (const typed of ['..11,Metadata=..3', 'Metadata=..3'])
    expect(() => withCap(options, FETCH, typed)).toThrow('This field caps only Fetch');
});
