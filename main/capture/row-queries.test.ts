import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { noneOf } from '../../shared/filter/write.ts';
import { SIZE_PREFIX } from '../../shared/protocol/reader.ts';
import { rowTest } from '../testing/captures.ts';
import { request, response } from '../testing/messages.ts';
import { temporaryPath } from '../testing/proxy-rig.ts';
import { loadRecording, loadRecordings, writeCapture } from '../testing/recordings.ts';
import { Capture } from './capture.ts';
import { fieldTerms, rowTerms } from './filter-terms.ts';
import { LogReader } from './log-reader.ts';
import { RowQueries } from './row-queries.ts';
import { rowDetail } from './rows.ts';
import { SeenValuesIndex } from './seen-values.ts';

const TOPIC_ID = 'q83vEjRWeJCrze8SNFZ4kA';

const exchange = (api, version, asked, answered) => [
  { ms: 0, from: 'client', hex: request(api, version, asked).toString('hex') },
  { ms: 150, from: 'broker', hex: response(api, version, answered).toString('hex') },
];
const fetched = (...codes) => ({
  Responses: [{ TopicId: TOPIC_ID, Partitions: codes.map((ErrorCode) => ({ ErrorCode })) }],
});
const TRAFFIC = [
  ...exchange('Fetch', 13, { Topics: [{ TopicId: TOPIC_ID }] }, fetched(6, 0, 6)),
  ...exchange('Fetch', 13, {}, fetched(1, 6)),
  ...exchange('Heartbeat', 0, { GroupId: 'billing' }, { ErrorCode: 27 }),
  ...exchange('Metadata', 12, {}, { Topics: [{ Name: 'orders', TopicId: TOPIC_ID }] }),
];

/** Nothing of it is indexed yet. */
async function unread(recordings) {
  const path = temporaryPath();
  await writeCapture(path, recordings);
  const capture = new Capture(new LogReader(path));
  onTestFinished(() => capture.log.close());
  return capture;
}

async function captured(recordings = [{ steps: TRAFFIC }]) {
  const capture = await unread(recordings);
  while (capture.readOn(capture.log.fileSize) === 'more');
  return capture;
}

async function listed(queries, query) {
  const list = await queries.search(query, () => false);
  return Array.from({ length: list.length }, (_, position) => list.rowAt(position));
}

describe('a filter over a capture', () => {
  test.for([
    ['topic == orders', [0, 1, 3, 7]],
    ['group == billing && error', [5]],
    ['error == NOT_LEADER_OR_FOLLOWER', [1, 3]],
    ['error == OFFSET_OUT_OF_RANGE', [3]],
    ['body.Responses.Partitions.ErrorCode == 0', [1]],
    ['client == test && latency == 150ms && version == 12', [7]],
    ['broker == bootstrap && broker == localhost && broker == localhost:9092 && frame == 2', [1]],
    ['time > 0.1 && frame < 5', [1, 3]],
  ])('%s', async ([filter, rows]) => {
    expect(await listed(new RowQueries(await captured()), { filter })).toEqual(rows);
  });

  test('reads no log for indexed fields', async () => {
    const capture = await captured(loadRecordings());
    const read = vi.spyOn(capture.log, 'entryAt');
    const filter = `api == 0 || version > 99 || direction == request && connection == 0 || broker == x || client == x
      || user == x || label == not-kept || size > 1MB || latency > 1h || time < 0 || error == 58 || error && frame == 0`;
    expect((await listed(new RowQueries(capture), { filter })).length).toBeGreaterThan(0);
    expect(read).not.toHaveBeenCalled();
  });

  test.for(['topic == orders', 'user == checkout', 'user != checkout', 'error'])(
    'gives the same for live traffic as for a file, though names come late: %s',
    async (filter) => {
      const capture = await unread([{ steps: TRAFFIC }, loadRecording('kafkajs-plain-ok')]);
      const live = new RowQueries(capture);
      for (let end = 0; end < capture.log.fileSize + 40; end += 40) {
        capture.readOn(Math.min(end, capture.log.fileSize));
        expect(await listed(live, { filter })).toEqual(await listed(new RowQueries(capture), { filter }));
      }
      expect((await listed(live, { filter })).length).toBeGreaterThan(2);
    },
  );

  test('goes in slices, and is cancelled when another filter is shown', async () => {
    const queries = new RowQueries(await captured());
    let clock = 0;
    const now = vi.spyOn(performance, 'now').mockImplementation(() => (clock += 20));
    onTestFinished(() => now.mockRestore());
    expect(queries.show({ filter: 'orders' }).searched).toBe(1 / 8);
    const search = queries.search({ filter: 'orders' }, () => false);
    queries.show({ filter: 'error' });
    expect(await search).toBeUndefined();
    expect(queries.show({ filter: 'orders' }).searched).toBe(3 / 8);
  });
});

test('"filter by this" on any cell or field keeps its row, and excluding it drops that row', async () => {
  const names = ['java-plain-wrong-password', 'kafka-python-2-0-scram-256-raw-ok', 'java-tls-to-plaintext'];
  const capture = await captured([{ steps: TRAFFIC }, ...names.map(loadRecording)]);
  const nodesOf = (nodes = []) => nodes.slice(0, 12).flatMap((node) => [node, ...nodesOf(node.children)]);
  for (let row = 0; row < capture.index.rows; row++) {
    const fields = nodesOf(rowDetail(capture, row).received?.fields).filter(
      ({ path, start }) => start >= SIZE_PREFIX && !/^(Header|Undecoded)/.test(path),
    );
    for (const terms of [
      rowTerms(capture, row),
      ...fields.map(({ start, end }) => fieldTerms(capture, row, start, end)),
    ]) {
      expect(terms).not.toEqual([]);
      for (const { filter } of terms) {
        const passes = [filter, noneOf(filter)].map((each) => rowTest(capture, { filter: each })(row));
        expect(passes, filter).toEqual([true, false]);
      }
    }
  }
});

test('completion is offered the names in the capture', async () => {
  const lookUp = exchange('FindCoordinator', 4, { CoordinatorKeys: ['billing'] }, {});
  const index = new SeenValuesIndex(await captured([{ steps: [...TRAFFIC, ...lookUp] }]));
  while (!index.values().complete);
  expect(index.values().seen).toEqual({
    topic: ['orders'],
    group: ['billing'],
    recordPaths: [],
    client: ['test'],
    user: [],
    broker: ['bootstrap', 'localhost:9092'],
  });
});
