import type { Label, Side } from '../capture/frame.ts';
import type { Direction } from '../protocol/layout.ts';
import type { Unsearched } from '../records/unsearched.ts';

/** Which rows to list. The empty query lists all of them. */
export interface RowQuery {
  connection?: number;
  /** A `ClientGroup.key`. */
  client?: string;
  /** In the language of docs/filters.md. A bad one is refused. */
  filter?: string;
  /** The first `Row.row` to list, and the one to stop before. */
  from?: number;
  until?: number;
}

/** The `connection` of a row that belongs to none, such as a change of options. Connections count from 1. */
export const NO_CONNECTION = 0;

export function connectionLabel({ connection }: Pick<Row, 'connection'>): string {
  return connection === NO_CONNECTION ? '' : `#${connection}`;
}

interface RowBase {
  /** The row's place among all rows of the capture, from 0. It is the same under every query. */
  row: number;
  /** Milliseconds since the epoch. */
  time: number;
  connection: number;
  /** For a response, milliseconds since its request; for a close, since the request left unanswered. */
  latency: number | null;
  summary: string;
}

export interface FrameRow extends RowBase {
  kind: 'frame';
  /** Frames count from 1. */
  id: number;
  direction: Direction;
  api: string;
  version: number | null;
  size: number;
  labels: Label[];
  /** The names of all non-zero error codes. */
  errors: string[];
  /** False if its error codes are all routine. It turns false when success follows one that needs it. */
  failed: boolean;
  /** How many APIs' ranges, or how many addresses, were rewritten. */
  rewritten: number;
  login: 'accepted' | 'refused' | null;
}

/** A close, a failed dial, a TLS step or a change of options. */
export interface EventRow extends RowBase {
  kind: 'event';
  from: Side | 'kaftap';
  /** Such as "Broker closed". */
  title: string;
  /** Whether it cut something short, such as a request that had no reply yet. */
  failed: boolean;
}

export type Row = FrameRow | EventRow;

export interface RowPage {
  /** Rows that match the query so far. */
  total: number;
  /** The share of the capture searched so far, from 0 to 1. Ask again while it is below 1. */
  searched: number;
  /** Only under a filter on record fields. */
  unsearched?: Unsearched;
  start: number;
  rows: Row[];
}

/** A filter that some row passes, on one of its fields. */
export interface FilterTerm {
  field: string;
  filter: string;
}
