import { ContainerReader, isPcapng } from '../../shared/pcap/container.ts';
import { type CaptureRecorder, PcapImporter } from '../../shared/pcap/importer.ts';
import type { IdentifySecret } from '../../shared/sasl/mechanism.ts';
import type { KeyLog } from '../../shared/tls/key-log.ts';
import { UserError } from '../../shared/user-error.ts';
import type { PacketFile } from './packet-file.ts';

/** A pcapng's own keys may stand after the packets that they open, so they are read first. */
async function readEmbeddedKeys(file: PacketFile, keys: KeyLog): Promise<void> {
  const container = new ContainerReader(
    () => {},
    (text) => keys.add()(text),
  );
  await file.read((chunk) => {
    if (container.offset === 0 && !isPcapng(chunk)) return false;
    container.feed(chunk);
    return !container.damaged;
  });
}

/**
 * Reads a file's packets into `recorder`, and decrypts those that `keys` or its own keys open. `onProgress` gets the
 * share read, from 0 to 1, and is awaited, so that it can hold the import to the pace of the disk, or end it with false.
 */
export async function importPcap(
  file: PacketFile,
  keys: KeyLog,
  recorder: CaptureRecorder & { identify: IdentifySecret },
  signal: AbortSignal | undefined,
  onProgress: (share: number) => Promise<boolean>,
): Promise<void> {
  await readEmbeddedKeys(file, keys);
  const importer = new PcapImporter(recorder, recorder.identify, keys);
  const cutShort = await file.read(async (chunk, share) => {
    signal?.throwIfAborted();
    importer.feed(chunk);
    return !importer.stopped && (!importer.started || (await onProgress(share)));
  });
  if (!importer.started) throw new UserError(`${file.path} is cut off or damaged before its first packet`);
  importer.finish(cutShort);
}
