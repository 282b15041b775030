import { int32At, NO_BYTES } from '../bytes.ts';
import { LARGE_FRAME_BYTES } from '../limits.ts';
import { SIZE_PREFIX } from '../protocol/reader.ts';
import { isTlsRecord } from '../tls/observer.ts';
import type { StreamedFrame } from './streamed-frame.ts';

/** Size, API key, version and correlation id: enough to list a frame and to pair it. */
const HEAD_BYTES = 12;
const GROWTH = 4;
const MAX_SPARES = 8;
const MAX_SPARE_BYTES = 4 * 1024 * 1024;

/** Buffers that frames were gathered in, for any splitter to use again: new memory costs more than the copy. */
const spares: Uint8Array[] = [];

/** A frame past the limit, or one for which there is no memory. The splitter steps over the rest of it. */
export interface Oversize {
  kind: 'oversize';
  size: number;
  limit: number;
  head: Uint8Array;
}

/** Bytes that cannot start a frame. The splitter reads no further. */
export interface Foreign {
  kind: 'foreign';
  protocol: 'tls' | 'http' | 'unknown';
  head: Uint8Array;
}

export type Piece = Uint8Array | StreamedFrame | Oversize | Foreign;

/** Says what becomes of a large frame that straddles chunks. `head` is its own to keep. */
type PlanLarge = (head: Uint8Array, size: number) => StreamedFrame | 'gather' | 'skip';

const HTTP_STARTS = new Set(['HTTP', 'GET ', 'POST', 'PUT ', 'HEAD', 'OPTI', 'CONN', 'DELE', 'PRI ']);

function foreignProtocol(head: Uint8Array): Foreign['protocol'] | undefined {
  if (isTlsRecord(head)) return 'tls';
  if (HTTP_STARTS.has(String.fromCharCode(...head.subarray(0, SIZE_PREFIX)))) return 'http';
  return int32At(head, 0) < 0 ? 'unknown' : undefined;
}

/**
 * Cuts one direction of a connection into frames. A frame that lies whole in a chunk is a view of it;
 * one that straddles chunks is gathered in a buffer that grows with the bytes received, never with the
 * size declared. Either way, the frame is valid only until the next call of `next`.
 */
export class Splitter {
  /** How much of the current chunk is used up. */
  position = 0;
  /** Bytes of an oversize frame still to step over. */
  skipping = 0;
  /** The stream is not Kafka, or no longer. */
  abandoned = false;
  /** The frame that is arriving, if it is not gathered. */
  streamed: StreamedFrame | undefined = undefined;

  private chunk = NO_BYTES;
  /** Where `chunk` lies, once a view of it is needed. These are slow to ask for, and `subarray` is slower still. */
  private memory: ArrayBufferLike | undefined = undefined;
  private offset = 0;
  private gathered = NO_BYTES;
  /** The buffer of the frame that `next` gave last, if it was gathered. */
  private lent: Uint8Array | undefined;
  private reusable = true;
  private filled = 0;
  /** The whole size of the frame being gathered, once its prefix is known. */
  private size = 0;
  private limit = 0;
  private readonly currentLimit: () => number;
  private readonly planLarge: PlanLarge | undefined;

  constructor(currentLimit: () => number, planLarge?: PlanLarge) {
    this.currentLimit = currentLimit;
    this.planLarge = planLarge;
  }

  get isInLargeFrame(): boolean {
    return this.size > LARGE_FRAME_BYTES || this.streamed !== undefined;
  }

  /** The start of a frame whose end has not arrived. */
  get partial(): Uint8Array {
    return this.filled === 0 ? NO_BYTES : this.gathered.subarray(0, this.filled);
  }

  /** Whether `chunk`, if it were fed now, would be one whole frame. */
  isOneFrame(chunk: Uint8Array): boolean {
    const isBetweenFrames = this.filled === 0 && this.skipping === 0 && !this.streamed && !this.abandoned;
    return isBetweenFrames && int32At(chunk, 0) + SIZE_PREFIX === chunk.length;
  }

  feed(chunk: Uint8Array): void {
    this.chunk = chunk;
    this.memory = undefined;
    this.position = 0;
  }

  /** The last frame or `partial` is still needed, so its buffer must not be used again. */
  giveUpBuffer(): void {
    this.reusable = false;
  }

  /** Forgets the current frame, so that the next chunk starts one. */
  reset(): void {
    this.gathered = NO_BYTES;
    this.filled = 0;
    this.size = 0;
    this.streamed?.abandon();
    this.streamed = undefined;
  }

  /** The next whole frame with its prefix, or undefined once the chunk is used up. */
  next(): Piece | undefined {
    if (this.lent) this.takeBack(this.lent);
    const piece = this.abandoned || this.position === this.chunk.length ? undefined : this.split();
    if (piece) return piece;
    this.chunk = NO_BYTES;
    this.memory = undefined;
    return undefined;
  }

  private takeBack(buffer: Uint8Array): void {
    if (this.reusable && buffer.length <= MAX_SPARE_BYTES && spares.length < MAX_SPARES) spares.push(buffer);
    this.lent = undefined;
    this.reusable = true;
  }

  private split(): Piece | undefined {
    const { chunk } = this;
    if (this.streamed) return this.stream(this.streamed);
    if (this.skipping > 0) {
      const skipped = Math.min(this.skipping, chunk.length - this.position);
      this.skipping -= skipped;
      this.position += skipped;
    }
    const start = this.position;
    if (start === chunk.length) return undefined;
    if (this.filled === 0 && chunk.length - start >= SIZE_PREFIX) {
      const size = int32At(chunk, start) + SIZE_PREFIX;
      if (size >= SIZE_PREFIX && size <= chunk.length - start && size <= this.currentLimit()) {
        // A chunk is often one frame. A Buffer will not do, as its `slice` does not copy.
        if (size < chunk.length || chunk.constructor !== Uint8Array) return this.take(size);
        this.position = size;
        return chunk;
      }
    }
    return this.assemble();
  }

  /** A view of the chunk's next bytes. */
  private take(count: number): Uint8Array {
    if (!this.memory) {
      this.memory = this.chunk.buffer;
      this.offset = this.chunk.byteOffset;
    }
    this.position += count;
    return new Uint8Array(this.memory, this.offset + this.position - count, count);
  }

  private assemble(): Piece | undefined {
    if (this.size === 0) {
      if (!this.gather(SIZE_PREFIX)) return undefined;
      const protocol = foreignProtocol(this.gathered);
      if (protocol) {
        this.abandoned = true;
        return { kind: 'foreign', protocol, head: this.finish() };
      }
      this.size = int32At(this.gathered, 0) + SIZE_PREFIX;
      this.limit = this.currentLimit();
    }
    const { size, limit } = this;
    let skip = size > limit;
    if (!skip && size > LARGE_FRAME_BYTES && this.planLarge && this.filled < HEAD_BYTES) {
      if (!this.gather(HEAD_BYTES)) return undefined;
      const plan = this.planLarge(this.partial.slice(), size);
      skip = plan === 'skip';
      if (typeof plan !== 'string') {
        this.takeBack(this.gathered);
        this.reset();
        return this.stream(plan);
      }
    }
    if (!skip) {
      if (!this.gather(size)) return undefined;
      this.lent = this.gathered;
      return this.finish();
    }
    if (!this.gather(HEAD_BYTES)) return undefined;
    this.skipping = size - HEAD_BYTES;
    return { kind: 'oversize', size, limit, head: this.finish() };
  }

  private stream(frame: StreamedFrame): StreamedFrame | undefined {
    frame.feed(this.take(Math.min(frame.missing, this.chunk.length - this.position)));
    this.streamed = frame.missing > 0 ? frame : undefined;
    return this.streamed ? undefined : frame;
  }

  private gather(target: number): boolean {
    const count = Math.min(target - this.filled, this.chunk.length - this.position);
    const needed = this.filled + count;
    if (this.filled === 0) this.gathered = spares.pop() ?? NO_BYTES;
    if (needed > this.gathered.length) {
      const larger = new Uint8Array(Math.min(target, needed * GROWTH));
      larger.set(this.partial);
      this.gathered = larger;
    }
    this.gathered.set(this.take(count), this.filled);
    this.filled = needed;
    return needed === target;
  }

  private finish(): Uint8Array {
    const bytes = this.partial;
    this.reset();
    return bytes;
  }
}
