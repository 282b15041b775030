import { closeSync, openSync, readSync, statSync } from 'node:fs';
import type { Notice } from '../../shared/api/status.ts';
import { counted, formatBytes } from '../../shared/format.ts';
import { isPacketCapture } from '../../shared/pcap/container.ts';
import { holdsKeys } from '../../shared/tls/key-log.ts';
import { UserError } from '../../shared/user-error.ts';
import { Capture } from '../capture/capture.ts';
import { contentHead, isGzip } from '../capture/gzip.ts';
import { Indexer } from '../capture/indexer.ts';
import { LogReader, startsLikeLog } from '../capture/log-reader.ts';
import { PacketFile } from '../capture/packet-file.ts';
import { seldom } from '../capture/slices.ts';
import type { Source, SourceOptions, SourceStatus } from '../capture/source.ts';
import { fileError } from '../system-error.ts';
import { ImportedPcap } from './imported-pcap.ts';
import { type OpenLog, unpackLog } from './unpack-log.ts';

/** Enough to get past a gzip header with a long file name. */
const HEAD_BYTES = 4096;

/** A `.kaftap` file, read as far as it went when it was opened. */
class OpenedLog implements Source {
  readonly capture: Capture;

  private readonly indexer: Indexer;
  private readonly loaded: Promise<void>;
  private done = false;

  constructor({ log, damage }: OpenLog, { changed, ...needs }: SourceOptions) {
    this.capture = new Capture(log, needs);
    this.indexer = new Indexer(this.capture, seldom(changed));
    this.loaded = this.indexer.catchUp(this.capture.log.fileSize).then(() => {
      this.capture.endOfFile(damage ?? this.damage());
      this.done = true;
      changed();
    });
  }

  status(): SourceStatus {
    const { log, droppedFrames, notices } = this.capture;
    return {
      recording: false,
      loading: this.done ? null : Math.min(1, log.scanned / this.indexer.end),
      maxBytes: null,
      droppedFrames,
      notices: [...notices],
    };
  }

  settled(): Promise<void> {
    return this.loaded;
  }

  async stop(): Promise<void> {}

  async close(): Promise<void> {
    this.indexer.stop();
    this.capture.log.close();
  }

  private damage(): Notice | undefined {
    const { log, index } = this.capture;
    const unread = this.indexer.end - log.scanned;
    if (this.indexer.failure || unread === 0) return this.indexer.failure;
    const frames = counted(index.frames, 'frame');
    return this.indexer.damaged
      ? {
          code: 'damaged',
          message: `The file is damaged after ${frames}. The last ${formatBytes(unread)} cannot be read.`,
        }
      : { code: 'truncated', message: `The file is cut short. It was read up to the cut: ${frames}.` };
  }
}

function readHead(path: string): Buffer {
  try {
    // Opening a pipe would wait for its writer.
    const stats = statSync(path);
    if (!stats.isFile() && !stats.isDirectory())
      throw new UserError(
        `${path} is a pipe or a device. To follow a pipe, name it to kaftap diagnose, show or web`,
      );
    const file = openSync(path, 'r');
    try {
      const head = Buffer.alloc(HEAD_BYTES);
      return head.subarray(0, readSync(file, head));
    } finally {
      closeSync(file);
    }
  } catch (error) {
    throw fileError(error, 'read', path);
  }
}

/** Tells a file's kind by its content. Resolves once it is recognised; `settled` waits for the rest. */
export async function openFile(path: string, options: SourceOptions): Promise<Source> {
  const head = readHead(path);
  if (head.length === 0) throw new UserError(`${path} is empty`);
  const content = contentHead(head);
  if (startsLikeLog(content)) {
    const opened = isGzip(head) ? await unpackLog(path, options.scratch) : { log: new LogReader(path) };
    return new OpenedLog(opened, options);
  }
  if (isPacketCapture(content)) return ImportedPcap.open(new PacketFile(path), options);
  if (holdsKeys(head))
    throw new UserError(`${path} is a key log: open the pcap that it belongs to, and add it to that`);
  throw new UserError(`${path} is not a Kaftap capture, a pcap or a pcapng`);
}
