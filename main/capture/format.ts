// The .kaftap log, as docs/capture-format.md describes it. Numbers are little-endian.
import { type ByteRange, NO_BYTES } from '../../shared/bytes.ts';
import { type CaptureEvent, captureEvent } from '../../shared/capture/events.ts';
import {
  type Frame,
  type FrameNotes,
  frameNotes,
  type RecordedFrame,
  withId,
} from '../../shared/capture/frame.ts';
import { MAX_FRAME_BYTES } from '../../shared/limits.ts';
import type { Direction } from '../../shared/protocol/layout.ts';

export const FORMAT_VERSION = 1;
/** As in PNG, the first byte and the line end reveal a file that was damaged by a text-mode transfer. */
export const MAGIC = Buffer.from('\x89KAFTAP\r\n\x1a', 'latin1');
export const FILE_HEADER_BYTES = MAGIC.length + 2;

export enum KIND {
  frame = 1,
  event = 2,
  piece = 3,
}
export const ENTRY_HEADER_BYTES = 5;
export const MAX_ENTRY_BYTES = 4 * MAX_FRAME_BYTES;

enum AT {
  kind = 4,
  flags = 5,
  labels = 6,
  time = 8,
  connection = 16,
  apiKey = 20,
  version = 22,
  correlationId = 24,
  requestId = 28,
  size = 32,
  notesLength = 36,
  forwardedLength = 40,
  notes = 44,
}
enum FLAG {
  response = 1,
  correlated = 2,
}
const LAST_DATE = 8.64e15;

/** A buffer with a view of it, which is much quicker than Buffer's own checked accessors. */
export interface Block {
  bytes: Buffer;
  view: DataView;
}

/** New bytes for a frame's entry that is already in the log. They have the length of the old ones. */
export interface Amendment {
  connection: number;
  offset: number;
  bytes: Uint8Array;
}

export function newBlock(size: number): Block {
  const bytes = Buffer.allocUnsafeSlow(size);
  return { bytes, view: new DataView(bytes.buffer) };
}

export function fileHeader(): Buffer {
  return Buffer.concat([MAGIC, Uint8Array.of(FORMAT_VERSION, 0)]);
}

export function jsonBytes(value: object): Buffer {
  return Buffer.from(JSON.stringify(value));
}

export function frameEntryBytes(frame: Frame, notes: Uint8Array | undefined): number {
  return AT.notes + (notes?.length ?? 0) + (frame.forwarded?.length ?? 0) + frame.bytes.length;
}

export function writeFrameEntry(
  { bytes, view }: Block,
  at: number,
  frame: Frame,
  notes: Uint8Array | undefined,
): void {
  const notesLength = notes?.length ?? 0;
  const forwardedLength = frame.forwarded?.length ?? 0;
  const flags =
    (frame.direction === 'response' ? FLAG.response : 0) |
    (frame.correlationId === null ? 0 : FLAG.correlated);
  view.setUint32(at, frameEntryBytes(frame, notes), true);
  view.setUint8(at + AT.kind, KIND.frame);
  view.setUint8(at + AT.flags, flags);
  view.setUint16(at + AT.labels, frame.labels, true);
  view.setFloat64(at + AT.time, frame.time, true);
  view.setUint32(at + AT.connection, frame.connection, true);
  view.setInt16(at + AT.apiKey, frame.apiKey, true);
  view.setInt16(at + AT.version, frame.version, true);
  view.setInt32(at + AT.correlationId, frame.correlationId ?? 0, true);
  view.setUint32(at + AT.requestId, frame.requestId, true);
  view.setUint32(at + AT.size, frame.size, true);
  view.setUint32(at + AT.notesLength, notesLength, true);
  view.setUint32(at + AT.forwardedLength, forwardedLength, true);
  if (notes) bytes.set(notes, at + AT.notes);
  if (frame.forwarded) bytes.set(frame.forwarded, at + AT.notes + notesLength);
  bytes.set(frame.bytes, at + AT.notes + notesLength + forwardedLength);
}

export function writeEventEntry({ bytes, view }: Block, at: number, json: Uint8Array): void {
  view.setUint32(at, ENTRY_HEADER_BYTES + json.length, true);
  view.setUint8(at + AT.kind, KIND.event);
  bytes.set(json, at + ENTRY_HEADER_BYTES);
}

export function writePieceEntry(
  { bytes, view }: Block,
  at: number,
  start: Uint8Array,
  rest: Uint8Array,
): void {
  view.setUint32(at, ENTRY_HEADER_BYTES + start.length + rest.length, true);
  view.setUint8(at + AT.kind, KIND.piece);
  bytes.set(start, at + ENTRY_HEADER_BYTES);
  bytes.set(rest, at + ENTRY_HEADER_BYTES + start.length);
}

export function entryLength({ view }: Block, at: number): number {
  return view.getUint32(at, true);
}

export function entryKind({ view }: Block, at: number): number {
  return view.getUint8(at + AT.kind);
}

function parseJson(bytes: Buffer, start: number, end: number): unknown {
  try {
    return JSON.parse(bytes.toString('utf8', start, end));
  } catch {
    return undefined;
  }
}

/** Stands for one entry after another, so that indexing makes no object for a frame. Its range is the frame's bytes. */
export class FrameEntry implements RecordedFrame, ByteRange {
  id = 0;
  connection = 0;
  time = Number.NaN;
  direction: Direction = 'request';
  apiKey = 0;
  version = 0;
  correlationId: number | null = null;
  requestId = 0;
  size = 0;
  labels = 0;
  notes: FrameNotes | undefined = undefined;
  source = NO_BYTES;
  start = 0;
  end = 0;
  private forwardedAt = 0;

  get bytes(): Uint8Array {
    return new Uint8Array(this.source.buffer, this.start, this.end - this.start);
  }

  get forwarded(): Uint8Array | undefined {
    const { source, forwardedAt, start } = this;
    return start > forwardedAt ? new Uint8Array(source.buffer, forwardedAt, start - forwardedAt) : undefined;
  }

  /** False if the entry is damaged. */
  read({ bytes, view }: Block, at: number, id: number): boolean {
    const end = at + view.getUint32(at, true);
    const notesAt = at + AT.notes;
    if (end < notesAt) return false;
    const forwardedAt = notesAt + view.getUint32(at + AT.notesLength, true);
    const start = forwardedAt + view.getUint32(at + AT.forwardedLength, true);
    const time = view.getFloat64(at + AT.time, true);
    if (start > end || !(time >= 0 && time <= LAST_DATE)) return false;
    const hasNotes = forwardedAt > notesAt;
    this.notes = hasNotes ? frameNotes.safeParse(parseJson(bytes, notesAt, forwardedAt)).data : undefined;
    if (hasNotes && !this.notes) return false;
    const flags = view.getUint8(at + AT.flags);
    this.id = id;
    this.connection = view.getUint32(at + AT.connection, true);
    this.time = time;
    this.direction = flags & FLAG.response ? 'response' : 'request';
    this.apiKey = view.getInt16(at + AT.apiKey, true);
    this.version = view.getInt16(at + AT.version, true);
    this.correlationId = flags & FLAG.correlated ? view.getInt32(at + AT.correlationId, true) : null;
    this.requestId = view.getUint32(at + AT.requestId, true);
    this.size = view.getUint32(at + AT.size, true);
    this.labels = view.getUint16(at + AT.labels, true);
    this.source = bytes;
    this.start = start;
    this.end = end;
    this.forwardedAt = forwardedAt;
    return true;
  }
}

/** A frame that may be kept, or undefined if the entry is damaged. Its bytes are views of the block. */
export function readFrameEntry(block: Block, at: number, id: number): RecordedFrame | undefined {
  const entry = new FrameEntry();
  return entry.read(block, at, id) ? withId(entry, id) : undefined;
}

/** Undefined for an event that this version does not know, which a reader passes over. */
export function readEventEntry(block: Block, at: number): CaptureEvent | undefined {
  return captureEvent.safeParse(parseJson(block.bytes, at + ENTRY_HEADER_BYTES, at + entryLength(block, at)))
    .data;
}
