import type { RecordPart } from '../payloads/decoder.ts';
import type { Direction } from '../protocol/layout.ts';
import type { Struct } from '../protocol/value.ts';
import type { RecordCursor } from '../records/batch.ts';

/** What a filter may ask about a row. A number that the row lacks is NaN, which no comparison passes. */
export interface FilterSource {
  frameId(row: number): number;
  /** Seconds since the capture's first row. */
  time(row: number): number;
  apiKey(row: number): number;
  version(row: number): number;
  direction(row: number): Direction | undefined;
  connection(row: number): number;
  /** Each name that the row's broker goes by: its node id or `bootstrap`, its address and its host. */
  broker(row: number): readonly string[];
  client(row: number): string | undefined;
  user(row: number): string | undefined;
  labels(row: number): number;
  size(row: number): number;
  /** In milliseconds. */
  latency(row: number): number;
  hasError(row: number): boolean;
  /** It has an error code, or is a refused login, a malformed frame, or a failed dial, TLS step or close. */
  failed(row: number): boolean;
  errorCodes(row: number): readonly number[];

  // These read and decode the row, where those above look it up in the index.
  correlationId(row: number): number;
  topics(row: number): readonly string[];
  groups(row: number): readonly string[];
  body(row: number): Struct;
  summary(row: number): string;
}

export type RowTest = (row: number) => boolean;

/** What a filter may ask about a record. The object moves on to the next record after each test. */
export interface RecordSource {
  readonly topic: string;
  readonly partition: number;
  readonly cursor: RecordCursor;
  /** In the partition's log. Undefined for a produced record that the broker gave none. */
  offset(): bigint | undefined;
  /** Whether no schema or format reads it as anything but its bytes. */
  isPlain(part: RecordPart): boolean;
  /** As a list shows it, but whole. */
  text(part: RecordPart): string | null;
  /** Undefined unless it is JSON or is decoded. */
  json(part: RecordPart): unknown;
}

export type RecordTest = (record: RecordSource) => boolean;

/** What remains of a term once the row is known: its result, or the test that each of the row's records gets. */
export type Narrow = (row: number) => boolean | RecordTest;

/** A checked part of a filter. */
export interface Term {
  /** It needs the row's bytes, so it is tried after terms that do not. */
  decodes: boolean;
  /** If known, the only APIs whose frames can pass. */
  apis?: ReadonlySet<number>;
  /** If known, a frame can pass only if it is about one of these topics. */
  topics?: readonly string[];
  /** Only a frame with an error code can pass. */
  needsError?: boolean;
  /** It names a record field, so a frame with records passes if one of them does. */
  readsRecords?: boolean;
  /**
   * Judges a row as if it had no records. No condition on a record can then help it pass, even under `!`, so each
   * gives `negated`: whether an odd number of `!` stand above it.
   */
  bind(source: FilterSource, negated?: boolean): RowTest;
  /** Absent if all records of a row have the row's own result. */
  narrow?(source: FilterSource): Narrow;
}
