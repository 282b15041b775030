import { formatBytes } from '../../format.ts';
import { MAX_BATCH_BYTES } from '../../limits.ts';
import { BatchProblem, corrupt } from '../batch.ts';

export function tooLarge(): never {
  throw new BatchProblem(
    'too-large',
    `The batch is larger than ${formatBytes(MAX_BATCH_BYTES)} uncompressed`,
  );
}

/** Decompressed bytes. It grows with what is written, never by a declared length, and stops at the limit. */
export class Output {
  /** Replaced as it grows. What lies past `length` is undefined. */
  buffer: Uint8Array;
  length = 0;

  constructor(buffer: Uint8Array = new Uint8Array(1024)) {
    this.buffer = buffer;
  }

  private reserve(count: number): void {
    const needed = this.length + count;
    if (needed > MAX_BATCH_BYTES) tooLarge();
    if (needed <= this.buffer.length) return;
    const grown = new Uint8Array(Math.min(MAX_BATCH_BYTES, Math.max(needed, this.buffer.length * 2)));
    grown.set(this.bytes());
    this.buffer = grown;
  }

  append(bytes: Uint8Array): void {
    this.reserve(bytes.length);
    this.buffer.set(bytes, this.length);
    this.length += bytes.length;
  }

  /** Repeats earlier output, from no earlier than `floor`. A match may overlap itself. */
  repeat(distance: number, count: number, floor: number): void {
    const from = this.length - distance;
    if (distance === 0 || from < floor) corrupt('The compressed data refers to bytes before its start');
    this.reserve(count);
    for (const end = this.length + count; this.length < end; ) {
      const step = Math.min(this.length - from, end - this.length);
      this.buffer.copyWithin(this.length, from, from + step);
      this.length += step;
    }
  }

  bytes(): Uint8Array {
    return this.buffer.subarray(0, this.length);
  }
}

/** Compressed bytes, whose numbers are little-endian, unlike Kafka's own. */
export class Input {
  readonly bytes: Uint8Array;
  at = 0;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }

  get done(): boolean {
    return this.at >= this.bytes.length;
  }

  take(count: number): Uint8Array {
    if (count < 0 || count > this.bytes.length - this.at) corrupt('The compressed data is cut short');
    this.at += count;
    return this.bytes.subarray(this.at - count, this.at);
  }

  unsigned(width: number): number {
    let value = 0;
    for (let index = 0, scale = 1; index < width; index++, scale *= 256)
      value += (this.bytes[this.at++] ?? corrupt('The compressed data is cut short')) * scale;
    return value;
  }
}
