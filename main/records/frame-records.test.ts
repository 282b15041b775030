import { expect, onTestFinished, test } from 'vitest';
import { Capture } from '../capture/capture.ts';
import { LogReader } from '../capture/log-reader.ts';
import { request, response } from '../testing/messages.ts';
import { temporaryPath } from '../testing/proxy-rig.ts';
import { recordSample } from '../testing/record-samples.ts';
import { writeCapture } from '../testing/recordings.ts';
import { FrameRecords } from './frame-records.ts';
import { groupBlobsAt } from './group-blobs.ts';

async function captured(...frames) {
  const path = temporaryPath();
  const steps = frames.map((frame, index) => ({
    ms: 0,
    from: index % 2 ? 'broker' : 'client',
    hex: frame.toString('hex'),
  }));
  await writeCapture(path, [{ steps }]);
  const capture = new Capture(new LogReader(path));
  onTestFinished(() => capture.log.close());
  while (capture.readOn(capture.log.fileSize) === 'more');
  return capture;
}

test('any stretch of lines is that part of the whole list, past a corrupt batch too', async () => {
  const damaged = recordSample('v2 gzip').fill(0, 70, 72);
  const Partitions = [
    { PartitionIndex: 0, Records: Buffer.concat([recordSample('v1 lz4'), damaged, recordSample('commit')]) },
    { PartitionIndex: 1, Records: null },
    { PartitionIndex: 2, Records: Buffer.concat([recordSample('v2 zstd'), damaged.subarray(0, 5)]) },
  ];
  const fetched = response('Fetch', 11, { Responses: [{ Topic: 'orders', Partitions }] });
  const records = new FrameRecords(await captured(request('Fetch', 11), fetched));
  expect(await records.detail(1, 6)).toMatchObject({
    marker: 'transaction commit marker, coordinator epoch 9',
  });
  while (records.page(1, 0, 0).searched < 1);

  const { lines, total } = records.page(1, 0, 100);
  const offsets = ['5000000000', '5000000001', '5000000004'];
  expect(lines.map((line) => line.offset ?? line.problem?.kind ?? line.place)).toEqual([
    ...['orders[0]', ...offsets, 'corrupt', 'orders[0]', '7'],
    ...['orders[2]', ...offsets, 'partial'],
  ]);
  for (let start = 0; start <= total; start++)
    expect(records.page(1, start, 3).lines).toEqual(lines.slice(start, start + 3));
});

// Version 0: the topic "t" with partitions 0 and 2, and no user data.
const ASSIGNMENT = Buffer.from(
  '0000 00000001 000174 00000002 00000000 00000002 ffffffff'.replaceAll(' ', ''),
  'hex',
);

test.for([
  ['consumer', ASSIGNMENT, { partitions: [{ topic: 't', partitions: [0, 2] }], problem: null }],
  ['consumer', Buffer.alloc(0), { partitions: [], problem: null }],
  ['consumer', ASSIGNMENT.subarray(0, 15), { problem: expect.stringContaining('Partitions') }],
  ['connect', ASSIGNMENT, { partitions: [], problem: expect.stringContaining('is connect') }],
])(
  'an old SyncGroup is read by the protocol type of its JoinGroup: %s, case %#',
  async ([ProtocolType, Assignment, blob]) => {
    const capture = await captured(
      ...[request('JoinGroup', 2, { GroupId: 'g', ProtocolType }), response('JoinGroup', 2)],
      ...[request('SyncGroup', 1, { GroupId: 'g', MemberId: 'm' }), response('SyncGroup', 1, { Assignment })],
    );
    expect(groupBlobsAt(capture, 3)).toMatchObject([
      { type: 'assignment', group: 'g', member: 'm', ...blob },
    ]);
  },
);
