import type { Change } from '../capture/frame.ts';
import type { SaslFacts } from '../capture/sasl-facts.ts';
import type { EventRow, FrameRow } from './rows.ts';

export type FrameForm = 'received' | 'forwarded';

export interface FieldNode {
  /** Kafka's field name; for an array item, its key (`Produce`, `orders`) or else `[3]`. */
  name: string;
  /** Unique in the tree, and equal in both forms of a frame: `Header.ClientId`, `ApiKeys[Fetch].MaxVersion`. */
  path: string;
  type: string;
  /** The value as text; for a struct or an array, a short account such as "61 items". */
  value: string;
  /** What the value means: an error's or API's name, a time, "masked". */
  meaning?: string;
  tone?: 'ok' | 'error' | 'masked';
  /** The field's bytes in the frame, as [start, end), counted from the size prefix. */
  start: number;
  end: number;
  /** The edit that Kaftap made to this field or item. */
  change?: Change;
  children?: FieldNode[];
}

export interface FrameView {
  fields: FieldNode[];
  /** How many bytes `frameBytes` has of this form. */
  length: number;
}

export interface FrameDetail extends FrameRow {
  correlationId: number | null;
  clientId: string | null;
  /** The request that this frame answers, or the response to it. */
  partner: { id: number; row: number } | null;
  /** Why decoding stopped, with field and offset. The fields before that point are still listed. */
  problem: string | null;
  sasl: SaslFacts | null;
  /** Masked byte ranges of the received form. */
  masks: [number, number][];
  received: FrameView;
  /** Null unless Kaftap rewrote the frame. */
  forwarded: FrameView | null;
  changes: Change[];
}

export interface EventDetail extends EventRow {
  facts: { name: string; value: string }[];
}

export type RowDetail = FrameDetail | EventDetail;
