import { closeSync, createReadStream, writeFileSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { constants, createGunzip } from 'node:zlib';
import type { Notice } from '../../shared/api/status.ts';
import { LogReader } from '../capture/log-reader.ts';
import { createPrivateFile } from '../capture/log-writer.ts';
import { removeTemporaryLog, temporaryLogPath } from '../capture/temporary-log.ts';
import { errorCode, fileError } from '../system-error.ts';

const CHUNK_BYTES = 256 * 1024;

export interface OpenLog {
  log: LogReader;
  /** Damage that the log's own entries may not show. */
  damage?: Notice;
}

/**
 * A log is read by offsets, so a gzipped one is unpacked to a temporary file, which is unlinked as soon as it is
 * open.
 */
export async function unpackLog(path: string, scratch: string | undefined): Promise<OpenLog> {
  const temporary = temporaryLogPath(scratch);
  const file = createPrivateFile({ path: temporary, replace: false });
  let log: LogReader | undefined;
  try {
    const gunzip = createGunzip({ chunkSize: CHUNK_BYTES, finishFlush: constants.Z_SYNC_FLUSH });
    await pipeline(createReadStream(path), gunzip, async (chunks: AsyncIterable<Buffer>) => {
      for await (const chunk of chunks) {
        writeFileSync(file, chunk);
        log ??= new LogReader(temporary, path);
        removeTemporaryLog(temporary);
      }
    });
    return { log: log ?? new LogReader(temporary, path) };
  } catch (error) {
    const message = "The file's gzip data is damaged, so frames may be missing or wrong.";
    if (log && errorCode(error)?.startsWith('Z_')) return { log, damage: { code: 'damaged', message } };
    log?.close();
    throw fileError(error, 'unpack', path);
  } finally {
    closeSync(file);
    removeTemporaryLog(temporary);
  }
}
