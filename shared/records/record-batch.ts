// Magic 2 (KIP-98), as Kafka's DefaultRecordBatch and DefaultRecord lay it out.
import crc32c from 'crc-32/crc32c.js';
import { fromUtf8, int32At } from '../bytes.ts';
import { MAX_RECORD_HEADERS } from '../limits.ts';
import { Cursor } from '../protocol/cursor.ts';
import {
  ATTRIBUTES_AT,
  type BatchHeader,
  BatchProblem,
  CODECS,
  COUNT_AT,
  corrupt,
  type Format,
  type KafkaRecord,
  timestampOf,
  verify,
} from './batch.ts';

const CRC_AT = 17;
const TIMESTAMPS_AT = 27;
export const PRODUCER_AT = 43;
export const RECORDS_AT = 61;

function varint(cursor: Cursor): number {
  const zigzag = cursor.unsignedVarint();
  return (zigzag >>> 1) ^ -(zigzag & 1);
}

function varlong(cursor: Cursor): bigint {
  let zigzag = 0n;
  for (let shift = 0n; shift < 70n; shift += 7n) {
    const byte = cursor.int8();
    zigzag |= BigInt(byte & 0x7f) << shift;
    if (byte >= 0) return (zigzag >> 1n) ^ -(zigzag & 1n);
  }
  return corrupt('A record has a varint of more than 10 bytes');
}

function nullableBytes(cursor: Cursor): Uint8Array | null {
  const length = varint(cursor);
  return length < 0 ? null : cursor.take(length);
}

function readHeaders(cursor: Cursor): KafkaRecord['headers'] {
  const count = varint(cursor);
  if (count < 0 || count > cursor.end - cursor.at) corrupt(`A record claims ${count} headers`);
  if (count > MAX_RECORD_HEADERS)
    throw new BatchProblem('too-large', `A record has more than ${MAX_RECORD_HEADERS} headers`);
  const headers: KafkaRecord['headers'] = [];
  while (headers.length < count) {
    const key = nullableBytes(cursor) ?? corrupt('A header has no name');
    headers.push({ key: fromUtf8(key), value: nullableBytes(cursor) });
  }
  return headers;
}

function* readRecords(entry: Uint8Array, header: BatchHeader, payload: Uint8Array): Generator<KafkaRecord> {
  const times = new Cursor(entry, TIMESTAMPS_AT);
  const [firstTime, latestTime] = [times.int64(), times.int64()];
  const count = int32At(entry, COUNT_AT);
  if (count < 0) corrupt(`The batch claims ${count} records`);
  const cursor = new Cursor(payload, 0);
  for (let index = 0; index < count; index++) {
    if (cursor.at === cursor.end) corrupt(`The batch claims ${count} records but holds ${index}`);
    const length = varint(cursor);
    if (length < 0) corrupt(`A record has the negative length ${length}`);
    const record = new Cursor(payload, cursor.skip(length), cursor.at);
    record.skip(1);
    const time = firstTime + varlong(record);
    const read: KafkaRecord = {
      timestamp: timestampOf(header.logAppendTime ? latestTime : time),
      offset: header.offset + BigInt(varint(record)),
      key: nullableBytes(record),
      value: nullableBytes(record),
      headers: readHeaders(record),
    };
    if (record.at < record.end) corrupt('A record is longer than its fields');
    yield read;
  }
  if (cursor.at < cursor.end) corrupt('Bytes follow the last record');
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
    return () => readRecords(entry, header, payload);
  },
};
