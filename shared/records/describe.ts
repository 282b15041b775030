// Batches and records as the window lists them, and as `--json` prints them.

import { counted, formatBytes, printable } from '../format.ts';
import { MAX_SHOWN_VALUE_BYTES } from '../limits.ts';
import { formatsFor, previewOf } from '../payloads/formats.ts';
import { displayOf, readPayload } from '../payloads/payload.ts';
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

export function recordLine({ header }: Batch, record: KafkaRecord, mostBytes = LINE_BYTES): RecordLine {
  return {
    kind: 'record',
    offset: String(record.offset),
    key: header?.control || !record.key ? null : previewOf(record.key, mostBytes),
    value: header?.control ? markerText(markerOf(record)) : previewOf(record.value, mostBytes),
  };
}

function payloadOf(bytes: Uint8Array | null): PayloadSummary | null {
  if (!bytes) return null;
  const payload = readPayload(bytes, MAX_SHOWN_VALUE_BYTES);
  const formats = formatsFor(payload).map(({ title }) => title);
  return { length: bytes.length, shownLength: payload.bytes.length, schemaId: payload.schemaId, formats };
}

/** Null if the record has no such payload, or the format is not on offer for it. */
export function payloadText(record: KafkaRecord, place: PayloadPlace, title: string): PayloadText | null {
  const bytes = typeof place === 'number' ? record.headers[place]?.value : record[place];
  const payload = bytes && readPayload(bytes, MAX_SHOWN_VALUE_BYTES);
  const format = payload && formatsFor(payload).find((each) => each.title === title);
  return format ? { shown: displayOf(format, payload), copied: format.text(payload) } : null;
}

/** A timestamp is any int64, and most of those are no date. */
export function dateOf({ timestamp }: KafkaRecord): Date | undefined {
  const date = new Date(timestamp ?? Number.NaN);
  return Number.isNaN(date.getTime()) ? undefined : date;
}

export function recordDetail(set: RecordSet, { header }: Batch, record: KafkaRecord): RecordDetail {
  return {
    kind: 'record',
    place: placeOf(set),
    offset: String(record.offset),
    time: dateOf(record)?.getTime() ?? null,
    logAppendTime: header?.logAppendTime ?? false,
    marker: header?.control ? markerText(markerOf(record)) : null,
    key: payloadOf(record.key),
    value: payloadOf(record.value),
    headers: record.headers.map(({ key, value }) => ({ key, value: payloadOf(value) })),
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

/** The bytes under `name`; beside it the text and the schema id, where the bytes have them. */
function payloadJson(name: string, bytes: Uint8Array | null): object {
  const payload = bytes && readPayload(bytes);
  return {
    [name]: bytes,
    [`${name}Text`]: payload?.text,
    [`${name}SchemaId`]: payload?.schemaId,
  };
}

/** For `jsonPieces`, which prints its bytes as hex. */
export function recordJson(frame: number, set: RecordSet, { header }: Batch, record: KafkaRecord): object {
  return {
    type: 'record',
    frame,
    topic: set.topic,
    partition: set.partition,
    offset: String(record.offset),
    time: dateOf(record)?.toISOString() ?? null,
    ...payloadJson('key', record.key),
    ...payloadJson('value', record.value),
    headers: record.headers.map(({ key, value }) => ({ key, ...payloadJson('value', value) })),
    marker: header?.control ? markerOf(record) : undefined,
  };
}
