import type { Direction } from '../protocol/layout.ts';
import type { Struct } from '../protocol/value.ts';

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

/** A checked part of a filter. */
export interface Term {
  /** It needs the row's bytes, so it is tried after terms that do not. */
  decodes: boolean;
  /** If known, the only APIs whose frames can pass. */
  apis?: ReadonlySet<number>;
  bind(source: FilterSource): RowTest;
}
