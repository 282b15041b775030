import { constants, gunzipSync } from 'node:zlib';

export function isGzip(head: Uint8Array): boolean {
  return head[0] === 0x1f && head[1] === 0x8b;
}

/** The start of a file's content, plain or gzipped, given its first kilobytes. Empty if it does not unpack. */
export function contentHead(head: Buffer): Buffer {
  try {
    return isGzip(head) ? gunzipSync(head, { finishFlush: constants.Z_SYNC_FLUSH }) : head;
  } catch {
    return Buffer.alloc(0);
  }
}
