import { readSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { createGunzip } from 'node:zlib';
import { type CaptureRecorder, PcapImporter } from '../../shared/pcap/importer.ts';
import type { IdentifySecret } from '../../shared/sasl/mechanism.ts';
import { UserError } from '../../shared/user-error.ts';
import { errorCode, fileError } from '../system-error.ts';
import { isGzip } from './gzip.ts';

const CHUNK_BYTES = 1024 * 1024;

/** One buffer serves every chunk. */
function* plainChunks({ fd }: FileHandle): Generator<Uint8Array> {
  const buffer = new Uint8Array(CHUNK_BYTES);
  for (let length = readSync(fd, buffer); length > 0; length = readSync(fd, buffer))
    yield buffer.subarray(0, length);
}

/**
 * Reads a file that holds packets, plain or gzipped, into `recorder`. `onProgress` gets the share read, from 0 to 1,
 * and is awaited, so that it can hold the import to the pace of the disk.
 */
export async function importPcap(
  path: string,
  recorder: CaptureRecorder & { identify: IdentifySecret },
  signal: AbortSignal | undefined,
  onProgress: (share: number) => void | Promise<void>,
): Promise<void> {
  const importer = new PcapImporter(recorder, recorder.identify);
  let file: FileHandle | undefined;
  let cutShort = false;
  try {
    file = await open(path);
    const { size } = await file.stat();
    const { buffer: head } = await file.read(new Uint8Array(2), 0, 2, 0);
    const gunzip = isGzip(head) ? createGunzip({ chunkSize: CHUNK_BYTES }) : undefined;
    if (gunzip)
      file
        .createReadStream()
        .on('error', (error) => gunzip.destroy(error))
        .pipe(gunzip);
    let read = 0;
    for await (const chunk of gunzip ?? plainChunks(file)) {
      signal?.throwIfAborted();
      importer.feed(chunk);
      if (importer.stopped) break;
      read += chunk.length;
      if (importer.started) await onProgress(Math.min(1, (gunzip?.bytesWritten ?? read) / size));
    }
  } catch (error) {
    cutShort = errorCode(error)?.startsWith('Z_') ?? false;
    if (!cutShort) throw fileError(error, 'read', path);
  } finally {
    await file?.close();
  }
  if (!importer.started) throw new UserError(`${path} is cut off or damaged before its first packet`);
  importer.finish(cutShort);
}
