// Record batches for scripted traffic, and the engine's record list read to its end.
import crc32c from 'crc-32/crc32c.js';
import type { RecordListPage, RecordPlace, RecordStep } from '../../shared/api/record-list.ts';
import type { Capture } from '../capture/capture.ts';
import { RecordLists } from '../engine/record-lists.ts';

type Bytes = string | Uint8Array | null;

export interface TestRecord {
  key?: Bytes;
  value?: Bytes;
  headers?: Record<string, Bytes>;
}

function varint(value: number): Buffer {
  const bytes: number[] = [];
  let rest = value < 0 ? -2 * value - 1 : 2 * value;
  for (; rest > 127; rest >>= 7) bytes.push((rest & 127) | 128);
  return Buffer.from([...bytes, rest]);
}

function sized(content: Bytes = null): Buffer {
  if (content === null) return varint(-1);
  const bytes = typeof content === 'string' ? Buffer.from(content) : content;
  return Buffer.concat([varint(bytes.length), bytes]);
}

/** Uncompressed, and without a producer id. */
export function recordBatch(records: TestRecord[], offset = 0n): Buffer {
  const bodies = records.map(({ key, value, headers = {} }, index) => {
    const pairs = Object.entries(headers);
    const fields = [Buffer.of(0, 0), varint(index), sized(key), sized(value), varint(pairs.length)];
    return sized(Buffer.concat([...fields, ...pairs.flat().map((each) => sized(each))]));
  });
  const batch = Buffer.concat([Buffer.alloc(61).fill(255, 43, 57), ...bodies]);
  batch.writeBigInt64BE(offset, 0);
  batch.writeInt32BE(batch.length - 12, 8);
  batch[16] = 2;
  batch.writeInt32BE(records.length - 1, 23);
  batch.writeInt32BE(records.length, 57);
  batch.writeInt32BE(crc32c.buf(batch.subarray(21)), 17);
  return batch;
}

export function listRecords(capture: Capture, filter = '', lists = new RecordLists(capture)): RecordListPage {
  while (lists.page({ filter }, 0, 0).searched < 1);
  return lists.page({ filter }, 0, 1000);
}

export async function stepsOf(capture: Capture, place: RecordPlace): Promise<RecordStep[] | undefined> {
  return (await new RecordLists(capture).follow(place))?.steps;
}
