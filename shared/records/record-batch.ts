// Magic 2 (KIP-98), as Kafka's DefaultRecordBatch and DefaultRecord lay it out.
import crc32c from 'crc-32/crc32c.js';
import { fromUtf8, int32At } from '../bytes.ts';
import { MAX_RECORD_HEADERS } from '../limits.ts';
import { Cursor } from '../protocol/cursor.ts';
import {
  ATTRIBUTES_AT,
  type BatchHeader,
  BatchProblem,
  bytesOf,
  CODECS,
  COUNT_AT,
  corrupt,
  type Format,
  type KafkaRecord,
  type PayloadSpan,
  type RecordCursor,
  spanOf,
  timestampOf,
  verify,
} from './batch.ts';

const CRC_AT = 17;
const TIMESTAMPS_AT = 27;
export const PRODUCER_AT = 43;
export const RECORDS_AT = 61;

/** A search reads several for each record, and nearly all have one byte or two. */
function unsignedVarint(cursor: Cursor): number {
  const { bytes, at } = cursor;
  if (at >= cursor.end) return cursor.unsignedVarint();
  const first = bytes[at] ?? 0;
  if (first < 0x80) {
    cursor.at = at + 1;
    return first;
  }
  const second = bytes[at + 1] ?? 0;
  if (second >= 0x80 || at + 2 > cursor.end) return cursor.unsignedVarint();
  cursor.at = at + 2;
  return (first & 0x7f) | (second << 7);
}

function varint(cursor: Cursor): number {
  const zigzag = unsignedVarint(cursor);
  return (zigzag >>> 1) ^ -(zigzag & 1);
}

function skipVarlong(cursor: Cursor): void {
  for (let count = 0; count < 10; count++) if (cursor.int8() >= 0) return;
  corrupt('A record has a varint of more than 10 bytes');
}

/** For one that `skipVarlong` has accepted. */
function varlong(cursor: Cursor): bigint {
  for (let zigzag = 0n, shift = 0n; ; shift += 7n) {
    const byte = cursor.int8();
    zigzag |= BigInt(byte & 0x7f) << shift;
    if (byte >= 0) return (zigzag >> 1n) ^ -(zigzag & 1n);
  }
}

function readSpan(cursor: Cursor, span: PayloadSpan): PayloadSpan {
  span.length = varint(cursor);
  span.start = cursor.skip(Math.max(0, span.length));
  return span;
}

class BatchCursor implements RecordCursor {
  readonly key: PayloadSpan;
  readonly value: PayloadSpan;

  private readonly header: BatchHeader;
  private readonly cursor: Cursor;
  private readonly headerSpan: PayloadSpan;
  private readonly firstTime: bigint;
  private readonly latestTime: bigint;
  private readonly count: number;
  private index = 0;
  private timeAt = 0;
  private offsetDelta = 0;
  private headersAt = 0;
  private headerCount = 0;

  constructor(entry: Uint8Array, header: BatchHeader, payload: Uint8Array) {
    const times = new Cursor(entry, TIMESTAMPS_AT);
    this.firstTime = times.int64();
    this.latestTime = times.int64();
    this.count = int32At(entry, COUNT_AT);
    this.header = header;
    this.cursor = new Cursor(payload, 0);
    this.key = spanOf(payload);
    this.value = spanOf(payload);
    this.headerSpan = spanOf(payload);
  }

  next(): boolean {
    const { cursor, count } = this;
    cursor.end = cursor.bytes.length;
    if (this.index === count) return cursor.at < cursor.end && corrupt('Bytes follow the last record');
    if (cursor.at === cursor.end) corrupt(`The batch claims ${count} records but holds ${this.index}`);
    const length = varint(cursor);
    if (length < 0) corrupt(`A record has the negative length ${length}`);
    const start = cursor.skip(length);
    cursor.end = cursor.at;
    cursor.at = start;
    cursor.skip(1);
    this.timeAt = cursor.at;
    skipVarlong(cursor);
    this.offsetDelta = varint(cursor);
    readSpan(cursor, this.key);
    readSpan(cursor, this.value);
    this.skipHeaders();
    if (cursor.at < cursor.end) corrupt('A record is longer than its fields');
    this.index++;
    return true;
  }

  offset(): bigint {
    return this.header.offset + BigInt(this.offsetDelta);
  }

  hasHeader(named: (name: PayloadSpan) => boolean, passes: (value: PayloadSpan) => boolean): boolean {
    if (this.headerCount === 0) return false;
    const { cursor, headerSpan } = this;
    cursor.at = this.headersAt;
    let found = false;
    // Reads to the end in any case, as the next record starts there.
    for (let index = 0; index < this.headerCount; index++) {
      const isNamed = named(readSpan(cursor, headerSpan));
      readSpan(cursor, headerSpan);
      found ||= isNamed && passes(headerSpan);
    }
    return found;
  }

  private headers(): KafkaRecord['headers'] {
    const cursor = new Cursor(this.cursor.bytes, this.headersAt);
    const headers: KafkaRecord['headers'] = [];
    while (headers.length < this.headerCount) {
      const key = fromUtf8(cursor.take(varint(cursor)));
      headers.push({ key, value: bytesOf(readSpan(cursor, this.headerSpan)) });
    }
    return headers;
  }

  record(): KafkaRecord {
    const time = this.header.logAppendTime
      ? this.latestTime
      : this.firstTime + varlong(new Cursor(this.cursor.bytes, this.timeAt));
    return {
      timestamp: timestampOf(time),
      offset: this.offset(),
      key: bytesOf(this.key),
      value: bytesOf(this.value),
      headers: this.headers(),
    };
  }

  private skipHeaders(): void {
    const { cursor, headerSpan } = this;
    const count = varint(cursor);
    if (count < 0 || count > cursor.end - cursor.at) corrupt(`A record claims ${count} headers`);
    if (count > MAX_RECORD_HEADERS)
      throw new BatchProblem('too-large', `A record has more than ${MAX_RECORD_HEADERS} headers`);
    this.headerCount = count;
    this.headersAt = cursor.at;
    for (let index = 0; index < count; index++) {
      if (readSpan(cursor, headerSpan).length < 0) corrupt('A header has no name');
      readSpan(cursor, headerSpan);
    }
  }
}

export const RECORD_BATCH: Format = {
  header(entry) {
    if (entry.length < RECORDS_AT) corrupt('The batch is shorter than its own header');
    const attributes = new Cursor(entry, ATTRIBUTES_AT).int16();
    const cursor = new Cursor(entry, PRODUCER_AT);
    const producer = { id: cursor.int64(), epoch: cursor.int16(), sequence: cursor.int32() };
    return {
      magic: 2,
      codec: CODECS[attributes & 7] ?? null,
      offset: new Cursor(entry, 0).int64(),
      logAppendTime: (attributes & 8) !== 0,
      transactional: (attributes & 16) !== 0,
      control: (attributes & 32) !== 0,
      producer: producer.id < 0n ? null : producer,
    };
  },

  open(entry, header, decompress) {
    verify('The checksum', int32At(entry, CRC_AT), crc32c.buf(entry.subarray(ATTRIBUTES_AT)));
    const stored = entry.subarray(RECORDS_AT);
    const codec = header.codec ?? corrupt('The compression codec is unknown');
    // Compaction may leave a batch's header and nothing else.
    const payload = stored.length === 0 ? stored : decompress(codec, stored, 2);
    const count = int32At(entry, COUNT_AT);
    if (count < 0) corrupt(`The batch claims ${count} records`);
    return () => new BatchCursor(entry, header, payload);
  },
};
