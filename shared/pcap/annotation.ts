// What Kaftap writes into the packet comments of a pcapng: all that the masked bytes no longer say.

import * as z from 'zod/mini';
import { captureEvent } from '../capture/events.ts';
import { frameNotes } from '../capture/frame.ts';
import { unicodeEscape } from '../format.ts';

const PREFIX = 'kaftap: ';
/** A pcapng option holds 65,535 bytes, so a longer annotation takes several comments. */
const COMMENT_CHARACTERS = 60_000;

const int16 = z.int().check(z.gte(-0x8000), z.lte(0x7fff));
const base64 = z.optional(z.string());

const frameAnnotation = z.object({
  type: z.literal('frame'),
  connection: z.uint32(),
  direction: z.enum(['request', 'response']),
  apiKey: int16,
  version: int16,
  correlationId: z.nullable(z.int32()),
  size: z.uint32(),
  labels: z.array(z.string()),
  notes: z.optional(frameNotes),
  forwarded: base64,
  /** Present when the frame is not whole, and so is not in the TCP stream. */
  bytes: base64,
});

const annotation = z.union([frameAnnotation, captureEvent]);

export type FrameAnnotation = z.infer<typeof frameAnnotation>;
export type Annotation = z.infer<typeof annotation>;

/** The comments are ASCII, so that they can be cut anywhere and text from the wire stays inert. */
export function toComments(value: Annotation): string[] {
  const json = JSON.stringify(value).replace(/[^ -~]/g, unicodeEscape);
  return Array.from(
    { length: Math.ceil(json.length / COMMENT_CHARACTERS) },
    (_, index) => PREFIX + json.slice(index * COMMENT_CHARACTERS, (index + 1) * COMMENT_CHARACTERS),
  );
}

/** Undefined when the comments are someone else's, or were edited out of shape. */
export function fromComments(comments: readonly string[]): Annotation | undefined {
  const parts = comments.filter((comment) => comment.startsWith(PREFIX));
  if (parts.length === 0) return undefined;
  try {
    return annotation.safeParse(JSON.parse(parts.map((part) => part.slice(PREFIX.length)).join(''))).data;
  } catch {
    return undefined;
  }
}
