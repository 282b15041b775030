// Follows a frame's layout while its bytes arrive. The result is its *outline*: the same frame with every Records
// field emptied. Its *tail* is all that follows the last top-level field with records, which is where a Fetch names
// brokers.
import { int16At, int32At, NO_BYTES } from '../bytes.ts';
import type { Field, Layout, StructLayout } from './layout.ts';
import { SIZE_PREFIX } from './reader.ts';
import { fixedWidth } from './scan.ts';

const FIRST_BYTES = 256;
const MAX_VARINT_BITS = 35;
const EMPTY_COMPACT = Uint8Array.of(1);
const EMPTY = new Uint8Array(4);

/** Each step asks for so many bytes: to keep, or if negative to pass as records. NaN says that the frame is damaged. */
type Steps<Result = void> = Generator<number, Result, undefined>;

function holdsRecords({ type, struct }: Field): boolean {
  return type === 'records' || !!struct?.fields.some(holdsRecords);
}

/** How many of a body's fields come before its tail. */
export function fieldsBeforeTail({ fields }: StructLayout): number {
  return fields.findLastIndex(holdsRecords) + 1;
}

export class Outline {
  /** Bytes of the frame so far. */
  received = 0;
  /** Known once the tail has begun, and 0 before. */
  tailSize = 0;
  /** Why the rest of the frame is not followed. */
  failure: 'malformed' | 'no-memory' | undefined;
  /** The length of each Records field. */
  readonly recordBytes: number[] = [];

  private readonly size: number;
  private readonly mayGrow: (from: number, to: number) => boolean;
  private steps: Steps | undefined;
  private buffer = new Uint8Array(FIRST_BYTES);
  private filled = 0;
  /** What the current step still lacks, with the step's sign. */
  private wanted = 0;

  /** `mayGrow` is asked before the outline takes more memory. */
  constructor(layout: Layout, size: number, mayGrow: (from: number, to: number) => boolean) {
    this.size = size;
    this.mayGrow = mayGrow;
    this.steps = this.frame(layout);
    this.advance();
  }

  /** As much of the tail as has arrived. */
  get tail(): Uint8Array {
    if (this.steps || this.failure) return NO_BYTES;
    return this.buffer.subarray(this.filled - this.tailSize + this.wanted, this.filled);
  }

  /** A frame of its own, with a size prefix that fits. */
  get bytes(): Uint8Array {
    new DataView(this.buffer.buffer).setInt32(0, this.filled - SIZE_PREFIX);
    return this.buffer.subarray(0, this.filled);
  }

  /** Takes the frame's next bytes. Returns how many of them come before its tail, or 0 after a failure. */
  feed(bytes: Uint8Array): number {
    const start = this.received;
    for (let at = 0; at < bytes.length && !this.failure; ) {
      const count = Math.min(Math.abs(this.wanted), bytes.length - at);
      if (this.wanted > 0) this.append(bytes, at, count);
      this.wanted -= Math.sign(this.wanted) * count;
      this.received += count;
      at += count;
      this.advance();
    }
    this.received = start + bytes.length;
    return this.failure ? 0 : Math.max(0, Math.min(bytes.length, this.size - this.tailSize - start));
  }

  private advance(): void {
    while (this.wanted === 0 && this.steps && !this.failure) {
      const left = this.size - this.received;
      const step = this.steps.next();
      if (step.done) {
        this.steps = undefined;
        this.tailSize = left;
      }
      this.wanted = step.done ? left : step.value;
      if (!(Math.abs(this.wanted) <= left)) this.failure = 'malformed';
      else if (this.filled + this.wanted > this.buffer.length) this.grow(this.filled + this.wanted);
    }
  }

  private grow(needed: number): void {
    const { buffer } = this;
    const length = Math.max(needed, 2 * buffer.length);
    if (this.mayGrow(buffer.length, length)) {
      this.buffer = new Uint8Array(length);
      this.buffer.set(buffer);
    } else this.failure = 'no-memory';
  }

  private append(bytes: Uint8Array, start: number, count: number): void {
    for (let at = start; at < start + count; at++) this.buffer[this.filled++] = bytes[at] ?? 0;
  }

  private *frame({ header, body }: Layout): Steps {
    yield SIZE_PREFIX;
    yield* this.struct(header);
    for (const field of body.fields.slice(0, fieldsBeforeTail(body))) yield* this.field(field);
  }

  private *struct({ fields, flexible }: StructLayout): Steps {
    for (const field of fields) {
      const width = field.array ? 0 : fixedWidth(field.type);
      if (width > 0) yield width;
      else yield* this.field(field);
    }
    for (let tags = flexible ? yield* this.varint() : 0; tags > 0; tags--) {
      yield* this.varint();
      yield yield* this.varint();
    }
  }

  /** No message with records has a struct that may be null. */
  private *field(field: Field): Steps {
    for (let count = field.array ? yield* this.length(field, false) : 1; count > 0; count--) {
      if (field.struct) yield* this.struct(field.struct);
      else if (field.type === 'records') yield* this.records(field);
      else yield fixedWidth(field.type) || (yield* this.length(field, field.type === 'string'));
    }
  }

  private *records(field: Field): Steps {
    const start = this.filled;
    const length = yield* this.length(field, false);
    this.recordBytes.push(length);
    if (length === 0) return;
    const empty = field.compact ? EMPTY_COMPACT : EMPTY;
    this.filled = start;
    this.append(empty, 0, empty.length);
    yield -length;
  }

  /** Null counts as empty. */
  private *length({ compact }: Field, short: boolean): Steps<number> {
    const start = this.filled;
    if (!compact) yield short ? 2 : 4;
    const length = compact ? (yield* this.varint()) - 1 : (short ? int16At : int32At)(this.buffer, start);
    if (length < -1) yield Number.NaN;
    return Math.max(0, length);
  }

  private *varint(): Steps<number> {
    let value = 0;
    for (let shift = 0; shift < MAX_VARINT_BITS; shift += 7) {
      yield 1;
      const byte = this.buffer[this.filled - 1] ?? 0;
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value >>> 0;
    }
    yield Number.NaN;
    return 0;
  }
}
