// Batches and records as the window lists them, and as `--json` prints them.

import { counted, formatBytes, printable } from '../format.ts';
import { MAX_SHOWN_VALUE_BYTES } from '../limits.ts';
import type { PayloadDecoder, RecordPart } from '../payloads/decoder.ts';
import { formatsFor, jsonOf, previewOfPayload } from '../payloads/formats.ts';
import { guessReading } from '../payloads/guess.ts';
import { displayOf, type Payload, readPayload } from '../payloads/payload.ts';
import type { KafkaRecord } from './batch.ts';
import { markerOf, markerText } from './markers.ts';
import type { Batch } from './read-batch.ts';
import type {
  BatchLine,
  PayloadPlace,
  PayloadSummary,
  PayloadText,
  RecordDetail,
  RecordLine,
} from './record-lines.ts';
import type { RecordSet } from './record-sets.ts';

const LINE_BYTES = 200;

function placeOf({ topic, partition }: RecordSet): string {
  return `${printable(topic)}[${partition}]`;
}

export function batchLine(set: RecordSet, { header, count, problem, start, end }: Batch): BatchLine {
  const producer = header?.producer;
  const parts = [
    (count > 0 || !problem) && counted(count, header?.control ? 'marker' : 'record'),
    formatBytes(end - start),
    header?.codec !== 'none' && header?.codec,
    header && header.magic < 2 && `message format v${header.magic}`,
    header?.transactional && 'transactional',
    producer && `producer ${producer.id} epoch ${producer.epoch}`,
    producer && producer.sequence >= 0 && `sequence ${producer.sequence}`,
  ];
  return {
    kind: 'batch',
    place: placeOf(set),
    summary: parts.filter(Boolean).join(', '),
    problem: problem && { kind: problem.kind, message: problem.message },
  };
}

export function recordLine(
  { topic }: RecordSet,
  { header }: Batch,
  record: KafkaRecord,
  payloads: PayloadDecoder,
  mostBytes = LINE_BYTES,
): RecordLine {
  const line = { kind: 'record', offset: String(record.offset) } as const;
  if (header?.control) return { ...line, key: null, value: markerText(markerOf(record)) };
  const key = payloads.read(topic, record, 'key', mostBytes);
  const value = payloads.read(topic, record, 'value', mostBytes);
  const problem = value?.problem ?? key?.problem;
  return {
    ...line,
    key: key && previewOfPayload(key, mostBytes),
    value: previewOfPayload(value, mostBytes),
    ...(problem && { problem: printable(problem) }),
  };
}

function shownPayload(
  { topic }: RecordSet,
  record: KafkaRecord,
  place: PayloadPlace,
  payloads: PayloadDecoder,
): Payload | null {
  if (typeof place !== 'number') return payloads.read(topic, record, place, MAX_SHOWN_VALUE_BYTES);
  const bytes = record.headers[place]?.value;
  return bytes ? readPayload(bytes, MAX_SHOWN_VALUE_BYTES, guessReading(bytes)) : null;
}

function summaryOf(bytes: Uint8Array | null, payload: Payload | null): PayloadSummary | null {
  if (!bytes || !payload) return null;
  const { schemaId, problem, decoded } = payload;
  return {
    length: bytes.length,
    shownLength: payload.bytes.length,
    schemaId,
    problem,
    decoded: decoded && { format: decoded.format, type: decoded.type, guessed: decoded.guessed },
    formats: formatsFor(payload).map(({ title }) => title),
  };
}

/** Null if the record has no such payload, or the format is not on offer for it. */
export function payloadText(
  set: RecordSet,
  record: KafkaRecord,
  place: PayloadPlace,
  title: string,
  payloads: PayloadDecoder,
): PayloadText | null {
  const payload = shownPayload(set, record, place, payloads);
  const format = payload && formatsFor(payload).find((each) => each.title === title);
  return format ? { shown: displayOf(format, payload), copied: format.text(payload) } : null;
}

/** A timestamp is any int64, and most of those are no date. */
export function dateOf({ timestamp }: KafkaRecord): Date | undefined {
  const date = new Date(timestamp ?? Number.NaN);
  return Number.isNaN(date.getTime()) ? undefined : date;
}

export function recordDetail(
  set: RecordSet,
  { header }: Batch,
  record: KafkaRecord,
  payloads: PayloadDecoder,
): RecordDetail {
  const summary = (bytes: Uint8Array | null, place: PayloadPlace): PayloadSummary | null =>
    header?.control ? null : summaryOf(bytes, shownPayload(set, record, place, payloads));
  return {
    kind: 'record',
    topic: set.topic,
    place: placeOf(set),
    offset: String(record.offset),
    time: dateOf(record)?.getTime() ?? null,
    logAppendTime: header?.logAppendTime ?? false,
    transactional: header?.transactional ?? false,
    marker: header?.control ? markerText(markerOf(record)) : null,
    key: summary(record.key, 'key'),
    value: summary(record.value, 'value'),
    headers: record.headers.map(({ key, value }, at) => ({ key, value: summary(value, at) })),
  };
}

export function batchJson(frame: number, { topic, partition }: RecordSet, batch: Batch): object {
  const { header, problem } = batch;
  return {
    type: 'batch',
    frame,
    topic,
    partition,
    size: batch.end - batch.start,
    records: batch.count,
    magic: header?.magic,
    codec: header?.codec,
    transactional: header?.transactional,
    control: header?.control,
    producerId: header?.producer?.id.toString(),
    producerEpoch: header?.producer?.epoch,
    baseSequence: header?.producer?.sequence,
    problem: problem?.kind,
    message: problem?.message,
  };
}

/** The bytes under `name`, and beside it what is known of them. */
function payloadJson(name: string, payload: Payload | null): object {
  const id = payload?.schemaId;
  return {
    [name]: payload?.bytes ?? null,
    [`${name}Text`]: payload?.text,
    [typeof id === 'string' ? `${name}SchemaGuid` : `${name}SchemaId`]: id,
    [`${name}Decoded`]: payload ? jsonOf(payload) : undefined,
    [`${name}Problem`]: payload?.problem,
  };
}

/** For `jsonPieces`, which prints its bytes as hex. */
export function recordJson(
  frame: number,
  set: RecordSet,
  { header }: Batch,
  record: KafkaRecord,
  payloads: PayloadDecoder,
): object {
  const plain = (bytes: Uint8Array | null): Payload | null => bytes && readPayload(bytes, undefined, {});
  const read = (part: RecordPart): Payload | null =>
    header?.control ? plain(record[part]) : payloads.read(set.topic, record, part);
  return {
    type: 'record',
    frame,
    topic: set.topic,
    partition: set.partition,
    offset: String(record.offset),
    time: dateOf(record)?.toISOString() ?? null,
    ...payloadJson('key', read('key')),
    ...payloadJson('value', read('value')),
    headers: record.headers.map(({ key, value }) => ({
      key,
      ...payloadJson('value', value && readPayload(value, undefined, guessReading(value))),
    })),
    marker: header?.control ? markerOf(record) : undefined,
  };
}
