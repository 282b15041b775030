import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { errorCode, fileError } from '../system-error.ts';
import { isGzip } from './gzip.ts';

const CHUNK_BYTES = 1024 * 1024;

/** A pcap or pcapng, plain or gzipped. It stays open, so that it can be read again after an upload's copy is removed. */
export class PacketFile {
  readonly path: string;
  private readonly descriptor: number;
  private readers = 1;

  constructor(path: string) {
    this.path = path;
    try {
      this.descriptor = openSync(path, 'r');
    } catch (error) {
      throw fileError(error, 'read', path);
    }
  }

  /**
   * Passes the content to `take`, with the share read from 0 to 1, until that returns false. A chunk is valid only
   * during the call. Returns whether a gzip stream broke off.
   */
  async read(take: (chunk: Uint8Array, share: number) => boolean | Promise<boolean>): Promise<boolean> {
    try {
      const { size } = fstatSync(this.descriptor);
      const [head] = this.chunks(() => new Uint8Array(2));
      const gunzip = head && isGzip(head) ? createGunzip({ chunkSize: CHUNK_BYTES }) : undefined;
      const buffer = new Uint8Array(CHUNK_BYTES);
      const chunks = this.chunks(() => (gunzip ? new Uint8Array(CHUNK_BYTES) : buffer));
      let read = 0;
      for await (const chunk of gunzip ? pipeline(chunks, gunzip, () => {}) : chunks) {
        read += chunk.length;
        if (!(await take(chunk, Math.min(1, (gunzip?.bytesWritten ?? read) / size)))) break;
      }
      return false;
    } catch (error) {
      if (errorCode(error)?.startsWith('Z_')) return true;
      throw fileError(error, 'read', this.path);
    }
  }

  /** Keeps it open for one more call of `close`. */
  share(): this {
    this.readers++;
    return this;
  }

  close(): void {
    if (--this.readers === 0) closeSync(this.descriptor);
  }

  private *chunks(nextBuffer: () => Uint8Array): Generator<Uint8Array> {
    for (let position = 0; ; ) {
      const buffer = nextBuffer();
      const length = readSync(this.descriptor, buffer, 0, buffer.length, position);
      if (length === 0) return;
      position += length;
      yield buffer.subarray(0, length);
    }
  }
}
