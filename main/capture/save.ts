import { setImmediate as nextTurn } from 'node:timers/promises';
import type { LogReader } from './log-reader.ts';
import type { LogTarget } from './log-writer.ts';
import { writeWholeFile } from './whole-file.ts';

const CHUNK_BYTES = 4 * 1024 * 1024;

/** Copies the whole entries that have been read so far. The log may go on growing meanwhile. */
export function saveLog(log: LogReader, target: LogTarget, signal?: AbortSignal): Promise<void> {
  const end = log.scanned;
  return writeWholeFile(target, async (write) => {
    const chunk = Buffer.allocUnsafeSlow(CHUNK_BYTES);
    for (let offset = 0; offset < end; offset += CHUNK_BYTES) {
      write(chunk.subarray(0, log.copyInto(chunk.subarray(0, end - offset), offset)));
      await nextTurn();
      signal?.throwIfAborted();
    }
  });
}
