// What is known of a batch apart from its records. It is read the same way whether or not they were kept.

import { int16At, int32At } from '../bytes.ts';
import type { BatchFacts } from '../capture/batch-facts.ts';
import { Cursor } from '../protocol/cursor.ts';
import { ATTRIBUTES_AT, COUNT_AT, LENGTH_AT, LOG_OVERHEAD, MAGIC_AT } from './batch.ts';
import { readBatch } from './read-batch.ts';
import { PRODUCER_AT, RECORDS_AT } from './record-batch.ts';

/** Gives equal bytes the same number. */
export type IdentifyContent = (records: Uint8Array) => number;

const CONTROL_BIT = 32;
/** By the type in a control record's key. */
const MARKERS = ['abort', 'commit'] as const;
/** By magic byte, where the header ends. */
const CONTENT_AT = [MAGIC_AT + 2, MAGIC_AT + 10, RECORDS_AT];

function markerOf(entry: Uint8Array): BatchFacts['marker'] {
  // A broker never compresses a control batch.
  const [record] = readBatch(entry, 0, (_, bytes) => bytes).records();
  return record?.key?.length === 4 ? MARKERS[int16At(record.key, 2)] : undefined;
}

function countAt(records: Uint8Array, at: number): number {
  return records[at + MAGIC_AT] === 2 ? Math.max(0, int32At(records, at + COUNT_AT)) : 1;
}

function factsOf(entry: Uint8Array, magic: number): BatchFacts {
  const size = entry.length;
  const offset = String(new Cursor(entry, 0).int64());
  const header = new Cursor(entry, magic === 2 ? ATTRIBUTES_AT : MAGIC_AT + 1);
  if (magic < 2) {
    const attributes = header.int8();
    const firstTimestamp = magic === 1 ? String(header.int64()) : undefined;
    return { size, count: 1, magic, attributes, offset, firstTimestamp };
  }
  const attributes = header.int16();
  const cursor = new Cursor(entry, PRODUCER_AT);
  const id = cursor.int64();
  return {
    size,
    count: countAt(entry, 0),
    magic,
    attributes,
    offset,
    lastOffsetDelta: header.int32(),
    firstTimestamp: String(header.int64()),
    maxTimestamp: String(header.int64()),
    producer: id < 0n ? undefined : { id: String(id), epoch: cursor.int16(), sequence: cursor.int32() },
    marker: attributes & CONTROL_BIT ? markerOf(entry) : undefined,
  };
}

function contentAt(records: Uint8Array, at: number): number {
  return at + (CONTENT_AT[records[at + MAGIC_AT] ?? 0] ?? Infinity);
}

/** Where the batch that starts at `at` ends. 0 if it is cut by `limit`, or is no batch. */
function endOfBatch(records: Uint8Array, at: number, limit: number): number {
  if (at + MAGIC_AT >= limit) return 0;
  const end = at + LOG_OVERHEAD + int32At(records, at + LENGTH_AT);
  return end < contentAt(records, at) || end > limit ? 0 : end;
}

/** The whole batches of one records field, up to the first that is cut or is no batch. */
export function* readBatchFacts(records: Uint8Array, identify?: IdentifyContent): Generator<BatchFacts> {
  for (let at = 0; ; ) {
    const end = endOfBatch(records, at, records.length);
    if (!end) return;
    const facts = factsOf(records.subarray(at, end), records[at + MAGIC_AT] ?? 0);
    if (identify) facts.contentId = identify(records.subarray(contentAt(records, at), end));
    yield facts;
    at = end;
  }
}

/** The records in the same batches, of the field at `bytes[start, limit)`. Undefined if it has no batch. */
export function countRecords(bytes: Uint8Array, start: number, limit: number): number | undefined {
  let count: number | undefined;
  for (let at = start; ; ) {
    const end = endOfBatch(bytes, at, limit);
    if (!end) return count;
    count = (count ?? 0) + countAt(bytes, at);
    at = end;
  }
}
