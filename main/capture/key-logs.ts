import { createReadStream } from 'node:fs';
import { formatBytes } from '../../shared/format.ts';
import { KeyLog } from '../../shared/tls/key-log.ts';
import { MAX_KEY_LOG_BYTES } from '../../shared/tls/limits.ts';
import { UserError } from '../../shared/user-error.ts';
import { fileError } from '../system-error.ts';

/** Reads key log files as far as they go now, and adds them to `keys`. */
export async function readKeyLogs(paths: readonly string[], keys = new KeyLog()): Promise<KeyLog> {
  for (const path of paths) {
    const feed = keys.add();
    const stream = createReadStream(path, { highWaterMark: 1024 * 1024 });
    try {
      for await (const chunk of stream) {
        if (stream.bytesRead > MAX_KEY_LOG_BYTES)
          throw new UserError(`${path} is larger than a key log may be: ${formatBytes(MAX_KEY_LOG_BYTES)}`);
        feed(chunk);
      }
    } catch (error) {
      throw fileError(error, 'read', path);
    }
  }
  return keys;
}
