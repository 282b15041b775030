import type { Decoded } from '../payloads/payload.ts';
import type { SchemaId } from '../payloads/schema-id.ts';
import type { BatchProblem } from './batch.ts';
import type { RecordFate } from './fate.ts';

export interface BatchLine {
  kind: 'batch';
  /** Such as `orders[3]`. */
  place: string;
  /** Such as "120 records, zstd, producer 7". */
  summary: string;
  problem: Pick<BatchProblem, 'kind' | 'message'> | null;
}

/** Its texts are safe to print, and cut to a line's length. */
export interface RecordLine {
  kind: 'record';
  /** In a `RecordPage`, a produced record has the one that the broker gave it, or an empty one. */
  offset: string;
  key: string | null;
  value: string;
  /** Why its value or key is not decoded, if it should be. */
  problem?: string;
}

/** A frame's batches, each followed by its records. */
export interface RecordPage {
  /** Lines found so far. */
  total: number;
  /** The share of the frame's batches read so far, from 0 to 1. Ask again while it is below 1. */
  searched: number;
  start: number;
  lines: (BatchLine | RecordLine)[];
}

export interface PayloadSummary {
  length: number;
  /** Less than `length` past `MAX_SHOWN_VALUE_BYTES`. */
  shownLength: number;
  schemaId: SchemaId | undefined;
  /** Why it is not decoded, if it should be. */
  problem: string | undefined;
  decoded: Omit<Decoded, 'json'> | undefined;
  /** The titles of the formats on offer, the best first. */
  formats: string[];
}

/** A number is the index of a header. */
export type PayloadPlace = 'key' | 'value' | number;

export interface PayloadText {
  /** Safe to print. */
  shown: string;
  copied: string;
}

export interface RecordDetail {
  kind: 'record';
  topic: string;
  place: string;
  /** As on the wire. */
  offset: string;
  /** A transaction's marker has none. */
  fate?: RecordFate;
  transactional: boolean;
  /** Milliseconds since the epoch. */
  time: number | null;
  /** Whether the broker set the time, and not the producer. */
  logAppendTime: boolean;
  /** What a control record says. */
  marker: string | null;
  key: PayloadSummary | null;
  value: PayloadSummary | null;
  headers: { key: string; value: PayloadSummary | null }[];
}
