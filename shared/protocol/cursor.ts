import { int16At, int32At } from '../bytes.ts';

/**
 * Thrown on malformed bytes, and always caught in this folder. It is no `Error`, whose stack trace would be slow to
 * build.
 */
export class BadBytes {
  readonly reason: string;
  readonly offset: number;

  constructor(reason: string, offset: number) {
    this.reason = reason;
    this.offset = offset;
  }
}

/** Reads Kafka's primitives. Every length is checked against what remains before it is used. */
export class Cursor {
  bytes: Uint8Array;
  at: number;
  end: number;

  constructor(bytes: Uint8Array, at: number, end: number = bytes.length) {
    this.bytes = bytes;
    this.at = at;
    this.end = end;
  }

  /** Steps over `count` bytes and returns where they start. */
  skip(count: number): number {
    const start = this.at;
    if (count > this.end - start) throw this.cutShort(count);
    this.at = start + count;
    return start;
  }

  take(count: number): Uint8Array {
    return this.bytes.subarray(this.skip(count), this.at);
  }

  int8(): number {
    return ((this.bytes[this.skip(1)] ?? 0) << 24) >> 24;
  }

  int16(): number {
    return int16At(this.bytes, this.skip(2));
  }

  int32(): number {
    return int32At(this.bytes, this.skip(4));
  }

  int64(): bigint {
    const high = this.int32();
    return (BigInt(high) << 32n) | BigInt(this.int32() >>> 0);
  }

  float64(): number {
    return new DataView(this.bytes.buffer, this.bytes.byteOffset + this.skip(8), 8).getFloat64(0);
  }

  unsignedVarint(): number {
    const start = this.at;
    let value = 0;
    for (let shift = 0; shift < 35; shift += 7) {
      const byte = this.bytes[this.skip(1)] ?? 0;
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value >>> 0;
    }
    throw new BadBytes('has a varint of more than 5 bytes', start);
  }

  /** The length before a string, bytes or array; -1 for null. No item takes less than a byte. */
  length(compact: boolean, short: boolean): number {
    const start = this.at;
    const length = compact ? this.unsignedVarint() - 1 : short ? this.int16() : this.int32();
    if (length < -1 || length > this.end - this.at) throw this.badLength(length, start);
    return length;
  }

  // The messages are built apart, which keeps their callers small enough for V8 to inline.
  private cutShort(count: number): BadBytes {
    return new BadBytes(`needs ${count} bytes but ${Math.max(0, this.end - this.at)} remain`, this.at);
  }

  private badLength(length: number, start: number): BadBytes {
    if (length < 0) return new BadBytes(`has the negative length ${length}`, start);
    return new BadBytes(`has length ${length} but ${this.end - this.at} bytes remain`, start);
  }
}
