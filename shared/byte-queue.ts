import { NO_BYTES } from './bytes.ts';

/** Bytes that wait for more. It grows with what arrives, never with a length that they declare. */
export class ByteQueue {
  /** What is queued, valid until the next `push`. */
  bytes = NO_BYTES;

  push(more: Uint8Array): void {
    const { buffer, byteOffset, length } = this.bytes;
    const needed = length + more.length;
    if (this.bytes !== NO_BYTES && byteOffset + needed <= buffer.byteLength) {
      this.bytes = new Uint8Array(buffer, byteOffset, needed);
    } else {
      const larger = new Uint8Array(needed + length).subarray(0, needed);
      larger.set(this.bytes);
      this.bytes = larger;
    }
    this.bytes.set(more, length);
  }

  drop(count: number): void {
    this.bytes = count < this.bytes.length ? this.bytes.subarray(count) : NO_BYTES;
  }

  take(): Uint8Array {
    const { bytes } = this;
    this.bytes = NO_BYTES;
    return bytes;
  }
}
