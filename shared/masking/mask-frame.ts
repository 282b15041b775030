// Each function here turns a frame's bytes into what may be kept of them.
import { toBinaryText } from '../bytes.ts';
import { type Frame, type FrameNotes, LABEL } from '../capture/frame.ts';
import { MAX_LOGIN_FRAME_BYTES } from '../limits.ts';
import type { Layout } from '../protocol/layout.ts';
import {
  type Message,
  type Problem,
  readMessage,
  SIZE_PREFIX,
  type Span,
  type Spans,
} from '../protocol/reader.ts';
import { FOUND, scanMessage } from '../protocol/scan.ts';
import { asBytes } from '../protocol/value.ts';
import { findEchoes, findTokenText, maskedCopy, type Range, secretsAt, shifted } from './mask.ts';
import { findFields } from './secret-fields.ts';
import { findQuotedSecrets, piecesOf } from './settings-text.ts';

/** librdkafka leaves a few spare bytes after some requests. More than this could be the next frame, taken in by a damaged size. */
const MAX_PUBLIC_TRAILING = 8;
/** Masking a password such as "password" in this fixed text would give it away. */
const STOCK_REFUSAL = 'Authentication failed: Invalid username or password';

export function note(frame: Frame, notes: FrameNotes): void {
  frame.notes = { ...frame.notes, ...notes };
}

export function mask(frame: Frame, ranges: Range[]): void {
  if (ranges.length === 0) return;
  frame.bytes = maskedCopy(frame.bytes, ranges);
  frame.labels |= LABEL.masked;
  note(frame, { masks: [...(frame.notes?.masks ?? []), ...ranges] });
}

/** Discards the frame's bytes. The capture still lists it, with its size and `problem`. */
export function keepNothing(frame: Frame, problem: string): void {
  frame.bytes = frame.bytes.subarray(0, 0);
  frame.labels |= LABEL['not-kept'];
  note(frame, { problem, readable: 0 });
}

/** Masks all from `start` on, since bytes that do not parse could be anything. */
export function maskRest(frame: Frame, start: number, label: number, problem: string): void {
  frame.labels |= label;
  if (frame.bytes.length - start > MAX_LOGIN_FRAME_BYTES) {
    frame.bytes = frame.bytes.subarray(0, start);
    frame.labels |= LABEL['not-kept'];
  }
  note(frame, { problem, readable: start });
  if (start < frame.bytes.length) mask(frame, [[start, frame.bytes.length]]);
}

export function maskWhole(frame: Frame, problem: string): void {
  maskRest(frame, SIZE_PREFIX, LABEL.malformed, problem);
}

/** The reader's own message quotes a bad length, which may be the first bytes of a secret. */
function placeOf({ path, offset }: Problem): string {
  return `${path} at byte ${offset} cannot be read`;
}

function maskTrailing(frame: Frame, message: Message, allowed: number): void {
  const { length } = frame.bytes;
  if (message.trailing.length > allowed) mask(frame, [[length - message.trailing.length, length]]);
}

/** For a frame near a login: masks whatever its layout does not account for, or with `whole`, all of a damaged frame. */
export function maskUnexplained(frame: Frame, layout: Layout, whole: boolean): void {
  if (!(scanMessage(frame.bytes, layout) & (FOUND.malformed | FOUND.trailing))) return;
  const message = readMessage(frame.bytes, layout);
  const { problem } = message;
  if (!problem) maskTrailing(frame, message, MAX_PUBLIC_TRAILING);
  else if (whole) maskWhole(frame, placeOf(problem));
  else maskRest(frame, problem.offset, LABEL.malformed, problem.message);
}

/** Reads a frame that may hold a secret. One that does not parse is masked whole, and gives undefined. */
export function readCarrier(frame: Frame, layout: Layout): { message: Message; spans: Span[] } | undefined {
  const spans: Spans = { header: [], body: [] };
  const message = readMessage(frame.bytes, layout, spans);
  if (message.problem) {
    maskWhole(frame, placeOf(message.problem));
    return undefined;
  }
  maskTrailing(frame, message, 0);
  return { message, spans: spans.body };
}

/** Masks the named fields, and returns the secrets that they held, whole and in pieces. */
export function maskFields(frame: Frame, spans: Span[], names: readonly string[]): string[] {
  const { bytes } = frame;
  const ranges = findFields(spans, names);
  mask(frame, ranges);
  if (frame.direction === 'response') return [];
  const pieces = ranges.flatMap(([start, end]) => piecesOf(toBinaryText(bytes.subarray(start, end))));
  return [...new Set([...secretsAt(bytes, ranges), ...pieces])];
}

function maskInErrors(frame: Frame, spans: Span[], find: (text: Uint8Array) => Range[]): void {
  for (const span of spans) {
    maskInErrors(frame, span.children, find);
    if (span.field.name !== 'ErrorMessage' || span.value === STOCK_REFUSAL) continue;
    const text = frame.bytes.subarray(span.contentStart, span.end);
    mask(frame, shifted(find(text), span.contentStart));
  }
}

/** Masks these secrets where an error message quotes them. */
export function maskQuoted(frame: Frame, spans: Span[], secrets: readonly string[]): void {
  maskInErrors(frame, spans, (text) => findEchoes(text, secrets));
}

/** Masks the request's secrets, any token and any part of a JAAS value, where an error message quotes them. */
export function maskEchoes(frame: Frame, spans: Span[], secrets: readonly string[]): void {
  maskInErrors(frame, spans, (text) => [
    ...findEchoes(text, secrets),
    ...findTokenText(text),
    ...findQuotedSecrets(text),
  ]);
}

/** The token in a SaslAuthenticate message, and where it starts in the frame. */
export function findToken(spans: Span[]): { token: Uint8Array; start: number } {
  const span = spans.find((candidate) => candidate.field.name === 'AuthBytes');
  return { token: asBytes(span?.value) ?? new Uint8Array(0), start: span?.contentStart ?? 0 };
}
