import { int32At, NO_BYTES } from '../bytes.ts';
import { SIZE_PREFIX } from '../protocol/reader.ts';

/** Size, API key, version and correlation id: enough to list a frame and to pair it. */
const HEAD_BYTES = 12;
const GROWTH = 4;

/** A frame past the limit. The splitter steps over the rest of it. */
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

const HTTP_STARTS = new Set(['HTTP', 'GET ', 'POST', 'PUT ', 'HEAD', 'OPTI', 'CONN', 'DELE', 'PRI ']);

function foreignProtocol(head: Uint8Array): Foreign['protocol'] | undefined {
  const [type = 0, major, minor = 0] = head;
  if (type >= 0x14 && type <= 0x17 && major === 3 && minor <= 4) return 'tls';
  if (HTTP_STARTS.has(String.fromCharCode(...head.subarray(0, SIZE_PREFIX)))) return 'http';
  return type >= 0x80 ? 'unknown' : undefined;
}

/**
 * Cuts one direction of a connection into frames. A frame that lies whole in a chunk is a view of it;
 * one that straddles chunks is gathered in a buffer that grows with the bytes received, never with the
 * size declared.
 */
export class Splitter {
  /** How much of the current chunk is used up. */
  position = 0;
  /** Bytes of an oversize frame still to step over. */
  skipping = 0;
  /** The stream is not Kafka, or no longer. */
  abandoned = false;

  private chunk = NO_BYTES;
  private gathered = NO_BYTES;
  private filled = 0;
  /** The whole size of the frame being gathered, once its prefix is known. */
  private size = 0;
  private limit = 0;
  private readonly currentLimit: () => number;

  constructor(currentLimit: () => number) {
    this.currentLimit = currentLimit;
  }

  /** The start of a frame whose end has not arrived. */
  get partial(): Uint8Array {
    return this.filled === 0 ? NO_BYTES : this.gathered.subarray(0, this.filled);
  }

  feed(chunk: Uint8Array): void {
    this.chunk = chunk;
    this.position = 0;
  }

  /** Forgets the current frame, so that the next chunk starts one. */
  reset(): void {
    this.gathered = NO_BYTES;
    this.filled = 0;
    this.size = 0;
  }

  /** The next whole frame with its prefix, or undefined once the chunk is used up. */
  next(): Uint8Array | Oversize | Foreign | undefined {
    const piece = this.abandoned ? undefined : this.split();
    if (!piece) this.chunk = NO_BYTES;
    return piece;
  }

  private split(): Uint8Array | Oversize | Foreign | undefined {
    const { chunk } = this;
    if (this.skipping > 0) {
      const skipped = Math.min(this.skipping, chunk.length - this.position);
      this.skipping -= skipped;
      this.position += skipped;
    }
    const start = this.position;
    if (this.filled === 0 && chunk.length - start >= SIZE_PREFIX) {
      const size = int32At(chunk, start) + SIZE_PREFIX;
      if (size >= SIZE_PREFIX && size <= chunk.length - start && size <= this.currentLimit()) {
        this.position += size;
        return chunk.subarray(start, this.position);
      }
    }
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
    if (size <= limit) return this.gather(size) ? this.finish() : undefined;
    if (!this.gather(HEAD_BYTES)) return undefined;
    this.skipping = size - HEAD_BYTES;
    return { kind: 'oversize', size, limit, head: this.finish() };
  }

  private gather(target: number): boolean {
    const count = Math.min(target - this.filled, this.chunk.length - this.position);
    const needed = this.filled + count;
    if (needed > this.gathered.length) {
      const larger = new Uint8Array(Math.min(target, needed * GROWTH));
      larger.set(this.partial);
      this.gathered = larger;
    }
    if (count > 0) this.gathered.set(this.chunk.subarray(this.position, this.position + count), this.filled);
    this.position += count;
    this.filled = needed;
    return needed === target;
  }

  private finish(): Uint8Array {
    const bytes = this.partial;
    this.reset();
    return bytes;
  }
}
