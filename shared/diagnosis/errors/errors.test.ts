import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { Capture } from '../../../main/capture/capture.ts';
import { LogReader } from '../../../main/capture/log-reader.ts';
import { ROW } from '../../../main/capture/row-index.ts';
import { RowQueries } from '../../../main/capture/row-queries.ts';
import { newSecretIds } from '../../../main/capture/secret-ids.ts';
import { closingWords, findingLines } from '../../../main/cli/finding-lines.ts';
import { judgeGates, requireGates } from '../../../main/cli/gates.ts';
import { Resolutions } from '../../../main/cli/resolutions.ts';
import { findingsOf, openCapture, recordedCapture } from '../../../main/testing/captures.ts';
import { request, response } from '../../../main/testing/messages.ts';
import { Statistics } from '../../../main/traffic/statistics.ts';
import { diff } from '../../diff/diff.ts';
import { Observer } from '../../observer/observer.ts';
import { diagnose } from '../diagnoser/diagnose.ts';

const fixture = (name) => fileURLToPath(new URL(`../../../fixtures/${name}.kaftap`, import.meta.url));
const HEALTHY = fixture('cases/rdkafka-scale-up-classic-ok');
const REFUSED = fixture('cases/java-unknown-group');
const NOT_LEADER = 6;

const rowsWith = ({ index }, flag) => [...Array(index.rows).keys()].filter((row) => index.has(row, flag));

/** Each answer is `[second, partition, error code]`. */
function listOffsets(answers, { gap = false } = {}) {
  return recordedCapture((recorder) => {
    recorder.event({ type: 'open', time: 0, connection: 1, client: 'a:1', broker: 'b:9092', nodeId: 1 });
    const observer = new Observer({ connection: 1, recorder, identify: newSecretIds() });
    for (const [second, PartitionIndex, ErrorCode] of answers) {
      const Topics = [{ Name: 'orders', Partitions: [{ PartitionIndex, ErrorCode }] }];
      observer.receive('client', request('ListOffsets', 5, {}), second * 1000);
      observer.receive('broker', response('ListOffsets', 5, { Topics }), second * 1000);
    }
    if (gap) recorder.event({ type: 'dropped', time: 99_000, frames: 2 });
  });
}
const refusals = (...seconds) => seconds.map((second) => [second, 0, NOT_LEADER]);

test.for([
  ['success follows', [...refusals(1, 2), [3, 0, 0]], 0, []],
  ['nothing follows', refusals(1, 2), 2, []],
  ['only another partition works', [...refusals(1, 2), [3, 1, 0]], 2, []],
  ['success comes late', [...refusals(1), [40, 0, 0]], 1, []],
  ['it lasts', refusals(1, 20, 40), 3, [['error', false]]],
  ['it lasts, and ends', [...refusals(1, 20, 40), [41, 0, 0]], 3, [['warning', true]]],
  ['it recurs, with success between', [1, 20, 40].flatMap((at) => [...refusals(at), [at + 1, 0, 0]]), 0, []],
])('a moved leader, when %s', async ([, answers, failed, findings]) => {
  const capture = await listOffsets(answers);
  expect(rowsWith(capture, ROW.failed)).toHaveLength(failed);
  expect(findingsOf(capture).map(({ severity, resolved }) => [severity, resolved])).toEqual(findings);
});

/** Each step is `[second, API, error code]`, about one topic. */
function onOneTopic(steps, deleted = 'orders') {
  return recordedCapture((recorder) => {
    recorder.event({ type: 'open', time: 0, connection: 1, client: 'a:1', broker: 'b:9092', nodeId: 1 });
    const observer = new Observer({ connection: 1, recorder, identify: newSecretIds() });
    for (const [second, api, ErrorCode] of steps) {
      const result =
        api === 'Fetch' ? { Topic: 'orders', Partitions: [{ ErrorCode }] } : { Name: deleted, ErrorCode };
      observer.receive('client', request(api, 4, {}), second * 1000);
      observer.receive('broker', response(api, 4, { Responses: [result] }), second * 1000);
    }
  });
}
const unknownAt = (second) => [second, 'Fetch', 3];
const deletionAt = (second) => [second, 'DeleteTopics', 0];

test.for([
  ['just after its deletion', [deletionAt(1), unknownAt(2)], 0],
  ['just before the answer to its deletion', [unknownAt(1), deletionAt(1.1)], 0],
  ['long after its deletion', [deletionAt(1), unknownAt(2), unknownAt(10)], 1],
  ['long before its deletion', [unknownAt(1), deletionAt(10)], 1],
  ['after a refused deletion', [[1, 'DeleteTopics', 73], unknownAt(2)], 2],
  ['after the deletion of another', [deletionAt(1), unknownAt(2)], 1, 'payments'],
])('a Fetch of an unknown topic %s', async ([, steps, failed, deleted]) => {
  expect(rowsWith(await onOneTopic(steps, deleted), ROW.failed)).toHaveLength(failed);
});

test.for([
  ['Fetch', 12, { ErrorCode: 106 }],
  ['ConsumerGroupDescribe', 0, { Groups: [{ GroupId: 'jobs', ErrorCode: 35 }] }],
])("a code of %s that Kafka's own client takes as a step is no failure", async ([api, version, answer]) => {
  const capture = await recordedCapture((recorder) => {
    const observer = new Observer({ connection: 1, recorder, identify: newSecretIds() });
    observer.receive('client', request(api, version, {}), 0);
    observer.receive('broker', response(api, version, answer), 1);
  });
  expect(rowsWith(capture, ROW.error)).toHaveLength(1);
  expect(rowsWith(capture, ROW.failed)).toEqual([]);
  expect(findingsOf(capture)).toEqual([]);
});

test('a success that may have been lost causes no finding, and the verdict names the error', async () => {
  const diagnosis = diagnose((await listOffsets(refusals(1, 20, 40), { gap: true })).diagnoser);
  expect(diagnosis.findings).toEqual([]);
  expect(closingWords(diagnosis).join()).toContain('No success was seen after NOT_LEADER_OR_FOLLOWER');
});

test('a live filter and the Overview take back a rebalance once it ends', async () => {
  const whole = await openCapture(HEALTHY);
  const rebalance = rowsWith(whole, ROW.error).find((row) => whole.index.errorCode[row] === 27);
  const live = new Capture(new LogReader(HEALTHY));
  onTestFinished(() => live.log.close());
  const [queries, statistics] = [new RowQueries(live), new Statistics(live)];
  const countsAt = (end) => {
    while (live.log.scanned < end) live.readOn(end);
    const { intervals, groups } = statistics.traffic(0);
    const sums = [intervals, groups.api, groups.client, groups.broker].map((counts) =>
      counts.reduce((sum, { errors }) => sum + errors, 0),
    );
    return [queries.list({ filter: 'status == failed' }).length, ...sums];
  };
  expect(countsAt(whole.index.offset[rebalance + 1])).toEqual([1, 1, 1, 1, 1]);
  expect(countsAt(whole.log.scanned)).toEqual([0, 0, 0, 0, 0]);
});

test('an unexplained refusal fails its connection, and none of the stages of its login', async () => {
  const capture = await openCapture(REFUSED);
  const [finding, ...others] = findingsOf(capture);
  expect(others).toEqual([]);
  expect(finding).toMatchObject({ rule: 'request-failed', subject: { kind: 'group', name: 'spe-nope' } });
  const { verdict, stages } = capture.handshake(finding.connections[0]);
  expect(verdict).toBe('failed');
  expect(stages.filter(({ state }) => state === 'failed')).toEqual([]);
});

test('a verdict says what was checked, and what was not', async () => {
  const { checked } = diagnose((await openCapture(HEALTHY)).diagnoser);
  expect(checked).toEqual([
    expect.stringMatching(/^Checked \d+ requests .*fetching and consumer groups/),
    expect.stringMatching(/^Not seen.*transactions/),
  ]);
});

test('the terminal says once that a printed finding is resolved', async () => {
  const [open] = findingsOf(await listOffsets(refusals(1, 20, 40)));
  const [ended] = findingsOf(await listOffsets([...refusals(1, 20, 40), [41, 0, 0]]));
  const resolutions = new Resolutions();
  const lines = [open, open, ended, ended].map((finding) => resolutions.lines(finding, false, false));
  expect(lines).toEqual([[], [], [expect.stringContaining('RESOLVED')], []]);
  expect(findingLines(ended, false)[0]).toContain('resolved');
});

test('gates judge findings and rows, and pass nothing that a blind spot or an empty capture could hide', async () => {
  const flags = { failOn: 'warning', expect: ['direction == request'], forbid: ['status == failed'] };
  const passed = (capture, given = flags) =>
    judgeGates(capture, diagnose(capture.diagnoser), given).map((gate) => gate.passed);
  expect(passed(await openCapture(HEALTHY))).toEqual([true, true, true]);
  expect(passed(await openCapture(HEALTHY), { expect: ['api == EndTxn'] })).toEqual([false]);
  expect(passed(await openCapture(REFUSED))).toEqual([false, true, false]);
  expect(passed(await listOffsets([[1, 0, 0]], { gap: true }))).toEqual([false, true, false]);
  expect(passed(await listOffsets([]))).toEqual([false, false, false]);
  const warned = await listOffsets([...refusals(1, 20, 40), [41, 0, 0]]);
  expect(['error', 'warning'].flatMap((failOn) => passed(warned, { failOn }))).toEqual([true, false]);
  expect(() => requireGates({ forbid: ['api =='] })).toThrow(/^--forbid: Bad filter/);
  expect(() => requireGates({ expect: [' '] })).toThrow('--expect needs a filter');
});

test('two captures that begin alike differ if only one has a finding', async () => {
  const good = { name: 'good', source: await listOffsets([[1, 0, 0]]) };
  const bad = { name: 'bad', source: await listOffsets([[1, 0, 0], ...refusals(2, 20, 40)]) };
  const query = { kind: 'connections', left: { id: 1 }, right: { id: 1 } };
  const { differences, steps } = diff(query, good, bad);
  expect(differences).toBe(1);
  expect(steps.at(-1).fields).toMatchObject([{ path: 'request-failed', left: null }]);
  expect(diff(query, bad, bad, true).differences).toBe(0);
});

test.for([
  ['every topic', null, 0],
  ['that topic', [{ Name: 'orders' }], 1],
])('a partition without a leader, for a client that asks about %s', async ([, Topics, failures]) => {
  const capture = await recordedCapture((recorder) => {
    recorder.event({ type: 'open', time: 0, connection: 1, client: 'a:1', broker: 'b:9092', nodeId: 1 });
    const observer = new Observer({ connection: 1, recorder, identify: newSecretIds() });
    const answer = { Topics: [{ Name: 'orders', Partitions: [{ ErrorCode: 5 }] }] };
    for (const time of [0, 20_000, 40_000]) {
      observer.receive('client', request('Metadata', 8, { Topics }), time);
      observer.receive('broker', response('Metadata', 8, answer), time);
    }
  });
  expect(findingsOf(capture)).toHaveLength(failures);
  expect(rowsWith(capture, ROW.failed)).toHaveLength(3 * failures);
});
