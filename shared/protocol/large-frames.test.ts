// A valid frame with more values than are held decoded at once is read like any other.

import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { rowAt, rowDetail } from '../../main/capture/rows.ts';
import { exportCapture } from '../../main/export/export.ts';
import {
  findingsOf,
  openCapture,
  recordedCapture,
  rowTest,
  testFolder,
} from '../../main/testing/captures.ts';
import { layoutNamed, request, response, responseBody } from '../../main/testing/messages.ts';
import { replay } from '../../main/testing/recordings.ts';
import { newFrame } from '../capture/frame.ts';
import { MAX_DECODED_ITEMS } from '../limits.ts';
import { dropRecords } from '../records/drop-records.ts';
import { addressRewriter } from '../rewrite/addresses.ts';
import { isLazy } from './lazy-list.ts';
import { readMessage } from './reader.ts';

vi.setConfig({ testTimeout: 120_000 });

const many = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const COUNT = MAX_DECODED_ITEMS + 1;
const LAST_ID = 'AQIDBAUGBwgJCgsMDQ4PEA';

function captureOf(asked, answer) {
  const steps = [
    { from: 'client', ms: 0, hex: asked.toString('hex') },
    { from: 'broker', ms: 1, hex: answer.toString('hex') },
  ];
  return recordedCapture((recorder) => replay({ steps }, recorder));
}

const Partitions = many(10, (PartitionIndex) => ({
  PartitionIndex,
  ReplicaNodes: [1, 2, 3],
  IsrNodes: [1, 2, 3],
}));
const metadata = response('Metadata', 12, {
  Topics: [
    ...many(MAX_DECODED_ITEMS / 50, (at) => ({ Name: `topic-${at}`, Partitions })),
    { Name: 'payroll', TopicId: LAST_ID, ErrorCode: 29 },
  ],
});

test("Metadata's last topic has its error, name, filter and finding, in exports too", async () => {
  expect(isLazy(responseBody('Metadata', 12, metadata).Topics)).toBe(true);
  const capture = await captureOf(request('Metadata', 12, { Topics: null }), metadata);
  expect(rowDetail(capture, 1)).toMatchObject({ labels: [], problem: null });
  expect(capture.topics.of({ TopicId: LAST_ID })).toBe('payroll');
  for (const filter of [
    'topic == payroll',
    'body.Topics.Name == payroll',
    'error == TOPIC_AUTHORIZATION_FAILED',
  ])
    expect(rowTest(capture, { filter })(1), filter).toBe(true);
  expect(findingsOf(capture)[0].summary).toContain('payroll');

  for (const [form, anonymize] of [
    ['kaftap', true],
    ['pcapng', false],
  ]) {
    const path = join(testFolder(), `export.${form}`);
    const job = { signal: new AbortController().signal };
    await exportCapture(capture, { form, part: {}, anonymize }, { path, replace: false }, job);
    const copy = await openCapture(path);
    expect(rowAt(copy, 1)).toMatchObject({ labels: [], errors: ['TOPIC_AUTHORIZATION_FAILED'] });
    expect(findingsOf(copy)).toMatchObject([{ rule: 'acl-denied' }]);
    expect(Buffer.from(copy.frameAt(1).bytes).includes('payroll')).toBe(!anonymize);
  }
});

test('damage far into such a frame is still named', () => {
  const { problem, body } = readMessage(metadata.subarray(0, -20), layoutNamed('Metadata', 12, 'response'));
  expect(problem.path).toBe(`Topics[${MAX_DECODED_ITEMS / 50}].TopicId`);
  expect(body.Topics).toHaveLength(MAX_DECODED_ITEMS / 50);
});

test('only the secret is masked', async () => {
  const Configs = [
    ...many(COUNT, () => ({ Name: 'retention.ms', Value: '1' })),
    { Name: 'ssl.key.password', Value: 'hunter2' },
  ];
  const capture = await captureOf(
    request('DescribeConfigs', 4),
    response('DescribeConfigs', 4, { Results: [{ Configs }] }),
  );
  const frame = capture.frameAt(1);
  expect(rowAt(capture, 1).labels).toEqual(['masked']);
  expect(frame.notes.masks).toHaveLength(1);
  expect(Buffer.from(frame.bytes).includes('hunter2')).toBe(false);
});

test('its addresses are rewritten, and its records dropped', () => {
  const Partitions = many(COUNT, (at) => ({
    PartitionIndex: at,
    Records: Buffer.from(at % 50_000 ? '' : 'private'),
  }));
  const NodeEndpoints = [{ NodeId: 1, Host: 'b1.internal', Port: 9092 }];
  const bytes = response('Fetch', 16, { Responses: [{ Partitions }], NodeEndpoints });
  const locate = () => ({ host: 'localhost', port: 19093 });
  const rewritten = addressRewriter({ locate }).handle(bytes, { apiKey: 1, version: 16 });
  const told = responseBody('Fetch', 16, rewritten.bytes);
  expect(told.NodeEndpoints).toMatchObject([{ Host: 'localhost', Port: 19093 }]);
  expect(told.Responses[0].Partitions.at(-1).PartitionIndex).toBe(COUNT - 1);

  const frame = { ...newFrame(1, 'broker', bytes, 0), apiKey: 1, version: 16 };
  dropRecords(frame);
  expect(frame.bytes.length).toBe(bytes.length - 3 * 'private'.length);
  expect(Buffer.from(frame.bytes).includes('private')).toBe(false);
});
