import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { formatBytes } from '../../shared/format.ts';
import { MAX_KEY_LOG_BYTES } from '../../shared/limits.ts';
import { isPacketCapture } from '../../shared/pcap/container.ts';
import { holdsKeys, KeyLog } from '../../shared/tls/key-log.ts';
import { UserError } from '../../shared/user-error.ts';
import { fileError } from '../system-error.ts';
import { startsLikeLog } from './log-reader.ts';

const HEAD_BYTES = 64 * 1024;

/** Tells a dropped key log from a capture. False for a file that cannot be read, which opening it then explains. */
export async function isKeyLog(path: string): Promise<boolean> {
  try {
    if (!(await stat(path)).isFile()) return false;
    const head = await buffer(createReadStream(path, { end: HEAD_BYTES }));
    return !isPacketCapture(head) && !startsLikeLog(head) && holdsKeys(head);
  } catch {
    return false;
  }
}

/** Passes a key log's bytes to `feed`. `start` is how many were passed before. */
export async function feedKeyLog(
  chunks: AsyncIterable<Uint8Array>,
  path: string,
  feed: (chunk: Uint8Array) => void,
  start = 0,
): Promise<void> {
  let bytes = start;
  try {
    for await (const chunk of chunks) {
      bytes += chunk.length;
      if (bytes > MAX_KEY_LOG_BYTES)
        throw new UserError(`${path} is larger than a key log may be: ${formatBytes(MAX_KEY_LOG_BYTES)}`);
      feed(chunk);
    }
  } catch (error) {
    throw fileError(error, 'read', path);
  }
}

/** Reads key log files as far as they go now, and adds them to `keys`. */
export async function readKeyLogs(paths: readonly string[], keys = new KeyLog()): Promise<KeyLog> {
  for (const path of paths)
    await feedKeyLog(createReadStream(path, { highWaterMark: 1024 * 1024 }), path, keys.add());
  return keys;
}
