import { toUtf8 } from '../../shared/bytes.ts';
import { equalTo } from '../../shared/filter/bytes-tests.ts';
import type { RecordSource } from '../../shared/filter/source.ts';
import type { PayloadDecoder, RecordPart } from '../../shared/payloads/decoder.ts';
import { isBinary, jsonOf, lineOf } from '../../shared/payloads/formats.ts';
import type { Json, Payload } from '../../shared/payloads/payload.ts';
import { ID_HEADER } from '../../shared/payloads/schema-id.ts';
import type { RecordCursor } from '../../shared/records/batch.ts';
import type { RecordWalk } from '../../shared/records/read-batch.ts';
import { assignedOffset, type CarriedBatch } from './frame-batches.ts';

const IS_ID_HEADER = { key: equalTo(toUtf8(ID_HEADER.key)), value: equalTo(toUtf8(ID_HEADER.value)) };
const ANY_VALUE = (): boolean => true;

/** Answers a filter about each record of one batch in turn. */
export class SearchedRecord implements RecordSource {
  readonly topic: string;
  readonly partition: number;
  readonly cursor: RecordCursor;
  /** Whether the filter asked for a payload that needs a schema and was not decoded. */
  metUndecoded = false;
  /** Whether it asked for an offset that a response may yet give. */
  awaitsOffset = false;

  private readonly carried: CarriedBatch;
  private readonly walk: RecordWalk;
  private readonly payloads: PayloadDecoder;
  private readonly keepsText: Record<RecordPart, boolean>;
  private assigned: { offset: bigint | undefined } | undefined;
  /** Several terms may ask about one record. */
  private parsed: { index: number; part: RecordPart; json: Json | undefined } | undefined;

  constructor(carried: CarriedBatch, walk: RecordWalk) {
    const { topic, partition } = carried.set;
    const { payloads } = carried.frame.capture;
    this.topic = topic;
    this.partition = partition;
    this.cursor = walk.cursor;
    this.walk = walk;
    this.carried = carried;
    this.payloads = payloads;
    this.keepsText = { key: payloads.keepsText(topic, 'key'), value: payloads.keepsText(topic, 'value') };
  }

  /** The record's place in its batch. */
  get index(): number {
    return this.walk.index;
  }

  next(): boolean {
    return this.walk.next();
  }

  offset(): bigint | undefined {
    const { frame } = this.carried;
    if (!frame.produced) return this.cursor.offset();
    this.assigned ??= { offset: assignedOffset(this.carried) };
    if (this.assigned.offset !== undefined) return this.assigned.offset + BigInt(this.index);
    this.awaitsOffset = frame.partner < 0;
    return undefined;
  }

  isPlain(part: RecordPart): boolean {
    const { bytes, start, length } = this.cursor[part];
    if (length < 0) return true;
    const prefixed = length > 0 && bytes[start] === 0;
    return this.keepsText[part] && !prefixed && !this.cursor.hasHeader(IS_ID_HEADER[part], ANY_VALUE);
  }

  text(part: RecordPart): string | null {
    const payload = this.read(part);
    return payload && lineOf(payload);
  }

  json(part: RecordPart): Json | undefined {
    const { index } = this;
    if (this.parsed?.index !== index || this.parsed.part !== part) {
      const payload = this.read(part);
      this.parsed = { index, part, json: payload ? jsonOf(payload) : undefined };
    }
    return this.parsed.json;
  }

  private read(part: RecordPart): Payload | null {
    const payload = this.payloads.read(this.topic, this.cursor.record(), part);
    const binary = payload && isBinary(payload);
    if (binary && (payload.schemaId !== undefined || payload.problem)) this.metUndecoded = true;
    return payload;
  }
}
