import type { Direction } from '../protocol/layout.ts';
import type { SaslFacts } from '../sasl/facts.ts';

export type Side = 'client' | 'broker';

/** Labels as bits. The values are part of the capture format. */
export const LABEL = {
  'raw-sasl': 1,
  reauth: 2,
  'versions-rewritten': 4,
  'addresses-rewritten': 8,
  masked: 16,
  malformed: 32,
  'unknown-api': 64,
  'no-response-expected': 128,
  'not-kept': 256,
  'records-dropped': 512,
} as const;

export type Label = keyof typeof LABEL;

function isLabel(name: string): name is Label {
  return name in LABEL;
}

export const ALL_LABELS: readonly Label[] = Object.keys(LABEL).filter(isLabel);

export function labelNames(bits: number): Label[] {
  return ALL_LABELS.filter((label) => bits & LABEL[label]);
}

/** One edit that Kaftap made to a response. `to` is null for a removed item. */
export interface Change {
  path: string;
  from: string | number;
  to: string | number | null;
  reason: string;
}

/** What few frames have, and what cannot be read again from their masked bytes. */
export interface FrameNotes {
  sasl?: SaslFacts;
  /** Set on the frame that settles a login. */
  login?: 'accepted' | 'refused';
  changes?: Change[];
  /** Why the frame could not be decoded or kept. */
  problem?: string;
  /** Byte ranges that were masked, as [start, end). */
  masks?: [number, number][];
  /** Kept here when the header that held it is masked or absent. */
  clientId?: string;
}

export const NO_API = -1;

/** A frame after masking. Its byte arrays hold the size prefix, and are only lent to a sink. */
export interface Frame {
  connection: number;
  /** Milliseconds since the epoch, when the last byte arrived. */
  time: number;
  direction: Direction;
  /** A response has its request's key. `NO_API` when there is no telling. */
  apiKey: number;
  /** The version whose layout the bytes have. */
  version: number;
  correlationId: number | null;
  /** The id of the frame that this one answers, or 0. */
  requestId: number;
  /** On the wire, prefix included. `bytes` is shorter under `not-kept` and `records-dropped`. */
  size: number;
  labels: number;
  bytes: Uint8Array;
  /** What was sent on in place of `bytes`, for a rewritten frame. */
  forwarded: Uint8Array | undefined;
  notes: FrameNotes | undefined;
}
