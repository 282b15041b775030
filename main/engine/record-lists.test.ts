import { readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Capture } from '../capture/capture.ts';
import { CaptureFilter } from '../capture/capture-filter.ts';
import { LogReader } from '../capture/log-reader.ts';
import { RowQueries } from '../capture/row-queries.ts';
import { SeenValuesIndex } from '../capture/seen-values.ts';
import { request, response } from '../testing/messages.ts';
import { temporaryPath } from '../testing/proxy-rig.ts';
import { RECORD_SAMPLES, recordSample } from '../testing/record-samples.ts';
import { writeCapture } from '../testing/recordings.ts';
import { listRecords, recordBatch, stepsOf } from '../testing/records.ts';
import { RecordLists } from './record-lists.ts';

const BIG = 9007199254740993n;
const long = (value) => Buffer.from(value.toString(16).padStart(16, '0'), 'hex');
const ORDERS = [
  {
    key: 'a',
    value: `{"id":${BIG},"items":[{"sku":"x"},{"sku":"y"}],"paid":true}`,
    headers: { 'trace.id': 'T1' },
  },
  {
    key: 'b',
    value: `{"id":${BIG - 1n},"total":1.5,"first name":"Zoë"}`,
    headers: { at: long(7), none: null },
  },
  { key: long(42), value: null },
];
const AUDIT = [{ key: 'b', value: Buffer.of(0xff, 1, 2) }, { value: 'null' }];

const produce = (sets, answers) => [
  request('Produce', 7, {
    Acks: 1,
    TopicData: Object.entries(sets).map(([Name, Records], Index) => ({
      Name,
      PartitionData: [{ Index, Records }],
    })),
  }),
  response('Produce', 7, {
    Responses: Object.keys(sets).map((Name, Index) => ({
      Name,
      PartitionResponses: [{ Index, ...answers[Index] }],
    })),
  }),
];
const fetch = (FetchOffset, ...batches) => [
  request('Fetch', 11, { ReplicaId: -1, Topics: [{ Topic: 'orders', Partitions: [{ FetchOffset }] }] }),
  response('Fetch', 11, {
    Responses: [{ Topic: 'orders', Partitions: [{ Records: Buffer.concat(batches) }] }],
  }),
];
const PRODUCED = produce({ orders: recordBatch(ORDERS), audit: recordBatch(AUDIT) }, [
  { BaseOffset: BIG },
  { ErrorCode: 6 },
]);

async function unread(frames) {
  const path = temporaryPath();
  const steps = frames.map((frame, at) => ({
    ms: at,
    from: at % 2 ? 'broker' : 'client',
    hex: frame.toString('hex'),
  }));
  await writeCapture(path, [{ steps }]);
  const capture = new Capture(new LogReader(path));
  onTestFinished(() => capture.log.close());
  return capture;
}

async function captured(...frames) {
  const capture = await unread(frames);
  while (capture.readOn(capture.log.fileSize) === 'more');
  return capture;
}

describe('record fields', () => {
  const lineOf = [1, 2, 3, 5, 6];
  test.for([
    ['key == b', [1, 3]],
    ['key == b && topic == audit', [3]],
    ['key == a && topic == audit', []],
    ['key == a && value ~ total', []],
    ['key == a || topic == audit', [0, 3, 4]],
    ['!(key == b || key == null)', [0, 2]],
    ['key != b && topic != orders', [4]],
    ['key == 42', [2]],
    ['key in {a, 0x000000000000002a}', [0, 2]],
    ['value == null', [2]],
    ['value == "null"', [4]],
    ['value ~ PAID', [0]],
    ['value ~ ZOË', [1]],
    ['value ~ 0x0102', [3]],
    [`value.id == ${BIG}`, [0]],
    [`value.id < ${BIG}`, [1]],
    ['value.items.sku == y', [0]],
    ['value.items.0.sku == y', []],
    ['value.items.length', []],
    ['value.paid == true', [0]],
    ['value.total in {1..2}', [1]],
    ['value.total == 1.50', [1]],
    ['"value.first name" ~ zo', [1]],
    ['value.total', [1]],
    ['header.trace.id == T1', [0]],
    ['header.at == 7 && header.none == null', [1]],
    ['header.none', [1]],
    ['partition == 1', [3, 4]],
    [`offset == ${BIG}`, [0]],
    [`offset in {${BIG + 1n}..${BIG + 9n}}`, [1, 2]],
    ['offset == 0', []],
  ])('%s', async ([filter, wanted]) => {
    const capture = await captured(...PRODUCED);
    expect(listRecords(capture, filter).records.map(({ line }) => line)).toEqual(
      wanted.map((at) => lineOf[at]),
    );
    expect(new CaptureFilter(capture, { filter }).passes(0)).toBe(wanted.length > 0);
  });

  test.for([
    ['value.n == 12.5', [0, 1, 2]],
    ['value.n == "12.50"', [0, 2]],
    ['value.n != 12.500 && value.n < 13', [6]],
    ['value.n == 12345678901234567890.05', [3, 4]],
    ['value.n > 12345678901234567890.05', [5]],
    ['value.n in {12345678901234567890.051..1e20}', [5]],
    ['value.n <= -.5', [6]],
    ['value.n == 1234', []],
    ['value.n == 01234', [7]],
  ])('decimals compare exactly: %s', async ([filter, wanted]) => {
    const large = '12345678901234567890.0';
    const numbers = [
      '"12.50"',
      '"12.5"',
      '12.50',
      `"${large}50"`,
      `${large}5`,
      `${large}6`,
      '"-0.50"',
      '"01234"',
    ];
    const orders = recordBatch(numbers.map((n, at) => ({ key: String(at), value: `{"n":${n}}` })));
    const capture = await captured(...produce({ orders }, [{}]));
    expect(listRecords(capture, filter).records.map(({ key }) => Number(key))).toEqual(wanted);
  });

  test('a frame without records is judged by the rest of the filter', async () => {
    const capture = await captured(...PRODUCED, ...fetch(0n));
    const passing = (filter) =>
      [0, 1, 2, 3].filter((row) => new CaptureFilter(capture, { filter }).passes(row));
    expect(passing('key == z || api == Fetch')).toEqual([2, 3]);
    expect(passing('key == z || error')).toEqual([1]);
    expect(passing('key != a')).toEqual([0]);
    expect(passing('!(!(key == a))')).toEqual([0]);
    expect(passing('!(partition >= 0 && api == Produce)')).toEqual([2, 3]);
  });

  test.for([
    ['body.TopicData.PartitionData.Records ~ abc', 'write value ~ abc'],
    ['offset == first', 'offset needs a number'],
    ['value.id > x', 'value.id needs a number'],
    ['header. == x', 'Expected a name'],
  ])('%s is refused', async ([filter, message]) => {
    const capture = await captured();
    expect(() => listRecords(capture, filter)).toThrow(message);
  });

  test("every offered term finds its record, and completion knows the records' paths", async () => {
    const capture = await captured(...PRODUCED);
    const lists = new RecordLists(capture);
    for (const record of listRecords(capture).records)
      for (const { filter } of (await lists.found(record)).terms)
        expect(listRecords(capture, filter).records, filter).toContainEqual(record);
    const { keyFilter } = await lists.found({ row: 0, line: 2 });
    expect(listRecords(capture, keyFilter).records.map(({ topic }) => topic)).toEqual(['orders', 'audit']);
    expect(new SeenValuesIndex(capture).values().seen.recordPaths).toEqual([
      'header.trace.id',
      'value.id',
      'value.items.sku',
      'value.paid',
    ]);
  });
});

test('lists what Kafka reads in every format and codec, without markers, and any page is that part of the whole', async () => {
  const samples = RECORD_SAMPLES.filter(({ name }) => /^v\d/.test(name));
  const capture = await captured(
    ...fetch(0n, recordSample('commit'), ...samples.map(({ name }) => recordSample(name))),
  );
  const lists = new RecordLists(capture);
  const { records, total } = listRecords(capture, '', lists);
  expect(records.map(({ logOffset }) => logOffset)).toEqual(
    samples.flatMap(({ records }) => records.map(({ offset }) => offset)),
  );
  for (let start = 0; start <= total; start++)
    expect(lists.page({}, start, 4).records).toEqual(records.slice(start, start + 4));
  expect(lists.page({}, -1, 2).records).toEqual(records.slice(-2));
  expect(lists.page({ until: 1 }, 0, 2)).toMatchObject({ total: 0, records: [] });
});

test('a produced record gains its offset or error when the response arrives, in both lists', async () => {
  const whole = await captured(...PRODUCED);
  const capture = await unread(PRODUCED);
  capture.readOn(whole.index.offset[1]);
  const [lists, queries, filter] = [new RecordLists(capture), new RowQueries(capture), `offset == ${BIG}`];
  expect(listRecords(capture, '', lists).records[0]).toMatchObject({
    outcome: 'unanswered',
    logOffset: null,
  });
  expect([listRecords(capture, filter, lists).total, queries.list({ filter }).length]).toEqual([0, 0]);

  capture.readOn(capture.log.fileSize);
  expect([
    listRecords(capture, filter, lists).total,
    (await queries.search({ filter }, () => false)).length,
  ]).toEqual([1, 1]);
  expect(listRecords(capture, 'key == b', lists).records).toMatchObject([
    { outcome: 'acknowledged', logOffset: '9007199254740994' },
    { outcome: 'failed', logOffset: null, error: 'NOT_LEADER_OR_FOLLOWER' },
  ]);
});

test('records before the fetch offset are skipped, and a cut last batch is no loss, unlike a corrupt one', async () => {
  const batch = recordBatch(ORDERS, 10n);
  const capture = await captured(
    ...fetch(11n, batch, batch.subarray(0, 70)),
    ...fetch(0n, Buffer.from(batch).fill(1, 70, 72)),
  );
  const { records, unsearched } = listRecords(capture);
  expect(records.map(({ outcome }) => outcome)).toEqual(['skipped', 'delivered', 'delivered']);
  expect(unsearched).toEqual({ notKept: 0, unreadable: 1, undecoded: 0 });
  expect(await stepsOf(capture, records[0])).toEqual([]);
});

test('a path into a value whose schema is unknown says that it could not look', async () => {
  const capture = await captured(
    ...fetch(0n, recordBatch([{ key: 'a', value: Buffer.of(0, 0, 0, 0, 9, 2, 255) }])),
  );
  expect(listRecords(capture, 'value.id == 1')).toMatchObject({ total: 0, unsearched: { undecoded: 1 } });
  expect(listRecords(capture, 'key == b')).toMatchObject({ total: 0, unsearched: { undecoded: 0 } });
});

test('equal records are not taken for each other', async () => {
  const batch = (offset) => recordBatch([ORDERS[0]], offset);
  const send = (answer) => produce({ orders: batch() }, [answer]);
  const capture = await captured(
    ...[send({ BaseOffset: 0n }), send({ ErrorCode: 6 }), send({ BaseOffset: 1n })].flat(),
    ...[fetch(0n, batch(0n), batch(1n)), fetch(1n, batch(1n))].flat(),
  );
  expect(await stepsOf(capture, { row: 0, line: 1 })).toMatchObject([
    { kind: 'produced', resend: null, after: 0 },
    { kind: 'acknowledged', offset: '0' },
    { kind: 'fetched', offset: '0', again: false },
  ]);
  expect(await stepsOf(capture, { row: 9, line: 1 })).toMatchObject([
    { kind: 'produced', row: 2 },
    { kind: 'failed', error: 'NOT_LEADER_OR_FOLLOWER' },
    { kind: 'produced', row: 4, resend: 'likely' },
    { kind: 'acknowledged', offset: '1' },
    { kind: 'fetched', row: 7, again: false },
    { kind: 'fetched', row: 9, again: true },
  ]);
});

test('the matches are copied and written as the same JSON lines', async () => {
  const lists = new RecordLists(await captured(...PRODUCED));
  const { text, records } = await lists.json({ filter: 'key == b' });
  expect(records).toBe(2);
  expect(
    text
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { type: 'record', topic: 'orders', keyText: 'b', logOffset: '9007199254740994' },
    { type: 'record', topic: 'audit', value: 'ff0102', outcome: 'failed' },
  ]);
  const target = { path: temporaryPath(), replace: false };
  await lists.write({ filter: 'key == b' }, target, new AbortController().signal);
  expect(readFileSync(target.path, 'utf8')).toBe(text);
  await expect(lists.json({ filter: 'key == z' })).rejects.toThrow('No record matches');
});
