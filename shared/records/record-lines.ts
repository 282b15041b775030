import type { BatchProblem } from './batch.ts';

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
  offset: string;
  key: string | null;
  value: string;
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

/** `bytes` stops at `MAX_SHOWN_VALUE_BYTES`; `length` is that of the whole. */
export type Payload = { bytes: Uint8Array; length: number } | null;

export interface RecordDetail {
  kind: 'record';
  place: string;
  offset: string;
  /** Milliseconds since the epoch. */
  time: number | null;
  /** Whether the broker set the time, and not the producer. */
  logAppendTime: boolean;
  /** What a control record says. */
  marker: string | null;
  key: Payload;
  value: Payload;
  headers: { key: string; value: Payload }[];
}
