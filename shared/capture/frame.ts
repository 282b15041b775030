// The types of what a capture stores; docs/capture-format.md describes the file. A *frame* is one size-prefixed
// request, response or SASL token, and anything else is an *event* (`events.ts`). A frame's *labels* are flags such
// as `masked`. Its *notes* hold what cannot be read from its masked bytes.
import * as z from 'zod/mini';
import type { Direction } from '../protocol/layout.ts';
import { batchFacts } from './batch-facts.ts';
import { fault } from './fault.ts';
import { saslFacts } from './sasl-facts.ts';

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
  shortened: 1024,
  injected: 2048,
  decrypted: 4096,
  'hint-hidden': 8192,
} as const;

export type Label = keyof typeof LABEL;

function isLabel(name: string): name is Label {
  return name in LABEL;
}

export const ALL_LABELS: readonly Label[] = Object.keys(LABEL).filter(isLabel);

export function labelNames(bits: number): Label[] {
  return ALL_LABELS.filter((label) => bits & LABEL[label]);
}

const change = z.object({
  path: z.string(),
  from: z.union([z.string(), z.number()]),
  to: z.union([z.string(), z.number(), z.null()]),
  reason: z.string(),
});

/** One edit that Kaftap made to a response. `to` is null for a removed item. */
export type Change = z.infer<typeof change>;

export const frameNotes = z.object({
  sasl: z.optional(saslFacts),
  /** Set on the frame that settles a login. */
  login: z.optional(z.enum(['accepted', 'refused'])),
  changes: z.optional(z.array(change)),
  /** Set on each frame with the label `injected`. */
  fault: z.optional(fault),
  /** Why the frame could not be decoded or kept. */
  problem: z.optional(z.string()),
  /** With a problem: how many leading bytes may still be decoded. The rest is masked or gone. */
  readable: z.optional(z.number()),
  /** The bytes belong to another protocol. */
  foreign: z.optional(z.enum(['http', 'unknown'])),
  /** Byte ranges that were masked, as [start, end). */
  masks: z.optional(z.array(z.tuple([z.number(), z.number()]))),
  /** In an export without records: the batches of each `Records` field, in the frame's order. */
  batches: z.optional(z.array(z.array(batchFacts))),
  /** For a large frame that was recorded without its records: the length of each `Records` field. */
  recordBytes: z.optional(z.array(z.uint32())),
  /** Where in the same log that frame's bytes lie, as [offset, length]. The end of its own entry follows them. */
  pieces: z.optional(z.array(z.tuple([z.int().check(z.nonnegative()), z.uint32()]))),
  /** An export has replaced the user name in `sasl`, so a later one leaves it as it is. */
  renamed: z.optional(z.enum(['shortened', 'stand-in'])),
});

/** What few frames have, and what cannot be read again from their masked bytes. */
export type FrameNotes = z.infer<typeof frameNotes>;

export const NO_API = -1;

/**
 * A frame after masking. Its byte arrays include the size prefix. They may be reused, so a `Recorder` copies what
 * it keeps.
 */
export interface Frame {
  connection: number;
  /** Milliseconds since the epoch, when the last byte arrived. */
  time: number;
  direction: Direction;
  /** A response has its request's key. `NO_API` when it is unknown. */
  apiKey: number;
  /** The version whose layout the bytes have. */
  version: number;
  correlationId: number | null;
  /** The id of the frame that this one answers, or 0. */
  requestId: number;
  /** On the wire, prefix included. `bytes` is shorter under `not-kept`, `records-dropped` and `shortened`. */
  size: number;
  labels: number;
  bytes: Uint8Array;
  /** What was sent on in place of `bytes`, for a rewritten frame. */
  forwarded: Uint8Array | undefined;
  notes: FrameNotes | undefined;
}

export interface RecordedFrame extends Frame {
  /** Frames count from 1 in each capture. */
  id: number;
}

export function senderOf(frame: Pick<Frame, 'direction'>): Side {
  return frame.direction === 'request' ? 'client' : 'broker';
}

/** A frame of which nothing is known yet but its bytes. */
export function newFrame(connection: number, from: Side, bytes: Uint8Array, time: number): Frame {
  return {
    connection,
    time,
    direction: from === 'client' ? 'request' : 'response',
    apiKey: NO_API,
    version: 0,
    correlationId: null,
    requestId: 0,
    size: bytes.length,
    labels: 0,
    bytes,
    forwarded: undefined,
    notes: undefined,
  };
}

/** Much quicker than a spread, and gives every recorded frame the same shape. */
export function withId(frame: Frame, id: number): RecordedFrame {
  const { connection, time, direction, apiKey, version, correlationId, requestId, size, labels } = frame;
  const { bytes, forwarded, notes } = frame;
  return {
    id,
    connection,
    time,
    direction,
    apiKey,
    version,
    correlationId,
    requestId,
    size,
    labels,
    bytes,
    forwarded,
    notes,
  };
}
