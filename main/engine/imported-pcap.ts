import type { Notice } from '../../shared/api/status.ts';
import { KeyLog } from '../../shared/tls/key-log.ts';
import { UserError } from '../../shared/user-error.ts';
import { BufferedLog } from '../capture/buffered-log.ts';
import type { Capture } from '../capture/capture.ts';
import { importPcap } from '../capture/import-pcap.ts';
import { readKeyLogs } from '../capture/key-logs.ts';
import type { PacketFile } from '../capture/packet-file.ts';
import { ScratchCapture } from '../capture/scratch-capture.ts';
import { SiftedCapture } from '../capture/sifted-capture.ts';
import { seldom } from '../capture/slices.ts';
import type { Source, SourceOptions, SourceStatus } from '../capture/source.ts';

/** A pcap or pcapng. Its rows appear as it is read. */
export class ImportedPcap implements Source {
  private readonly file: PacketFile;
  private readonly keys: KeyLog;
  private readonly progressed: () => void;
  private scratch: ScratchCapture | SiftedCapture;
  private readonly cancelled = new AbortController();
  private loaded: Promise<void> = Promise.resolve();
  private loading: number | null = 0;

  /** Resolves once the first part is read. What goes wrong after that is a notice. */
  static async open(file: PacketFile, options: SourceOptions): Promise<ImportedPcap> {
    const source = new ImportedPcap(file, options);
    try {
      await new Promise<void>((begun, refuse) => {
        source.loaded = source.load(options, begun, refuse);
      });
    } catch (error) {
      await source.close();
      throw error;
    }
    return source;
  }

  private constructor(file: PacketFile, options: SourceOptions) {
    this.file = file;
    this.keys = options.keys ?? new KeyLog();
    this.progressed = seldom(options.changed);
    const { onlyFor, scratch } = options;
    this.scratch = onlyFor
      ? new SiftedCapture(onlyFor, new BufferedLog(scratch))
      : new ScratchCapture({ ...options, changed: this.progressed });
  }

  get capture(): Capture {
    return this.scratch.capture;
  }

  /** Reads the same packets again, as a new source, with the keys of one more key log. */
  async withKeyLog(path: string, options: SourceOptions): Promise<ImportedPcap> {
    const keys = await readKeyLogs([path]);
    if (keys.entries === 0) throw new UserError(`${path} holds no TLS keys in the SSLKEYLOGFILE format`);
    keys.inherit(this.keys);
    return ImportedPcap.open(this.file.share(), { ...options, keys });
  }

  status(): SourceStatus {
    const { droppedFrames, notices } = this.capture;
    return {
      recording: false,
      takesKeyLog: true,
      loading: this.loading,
      maxBytes: null,
      droppedFrames,
      notices: [...notices],
    };
  }

  settled(): Promise<void> {
    return this.loaded;
  }

  async stop(): Promise<void> {
    this.cancelled.abort(new UserError('Reading was cancelled'));
    await this.loaded;
  }

  async close(): Promise<void> {
    await this.stop();
    this.file.close();
    await this.scratch.close();
  }

  private async load(
    options: SourceOptions,
    begun: () => void,
    refuse: (error: unknown) => void,
  ): Promise<void> {
    let failure: Notice | undefined;
    try {
      await this.read(options, (share) => {
        this.loading = share;
        begun();
        this.progressed();
      });
    } catch (error) {
      refuse(error);
      const cause = error instanceof Error ? error.message : String(error);
      failure = { code: 'incomplete', message: `${cause}. Only the start of the file is shown.` };
    }
    this.capture.endOfFile(failure);
    this.loading = null;
    begun();
    options.changed();
  }

  private async read(options: SourceOptions, onProgress: (share: number) => void): Promise<void> {
    const { scratch } = this;
    const mustReread = (): boolean => scratch instanceof SiftedCapture && scratch.mustReread;
    await importPcap(this.file, this.keys, scratch.recorder, this.cancelled.signal, async (share) => {
      await scratch.keepUp();
      onProgress(share);
      return !mustReread();
    });
    if (!options.onlyFor || !mustReread()) return scratch.catchUp();
    await scratch.close();
    this.scratch = new SiftedCapture(options.onlyFor, new BufferedLog(options.scratch), true);
    return this.read(options, onProgress);
  }
}
