// Packets from a pipe. A pipe that only holds a file must give what the file gives, so its start is kept in memory,
// unread, until `PipeWatch` says that it is live or it ends. Only in a live pipe does time pass between packets.
import { existsSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Notice } from '../../shared/api/status.ts';
import { PcapImporter } from '../../shared/pcap/importer.ts';
import { KeyLog } from '../../shared/tls/key-log.ts';
import { UserError } from '../../shared/user-error.ts';
import type { Capture } from '../capture/capture.ts';
import { refuseMisleadingName } from '../capture/file-names.ts';
import { GrowingKeyLog } from '../capture/growing-key-log.ts';
import { refuseLiveFile } from '../capture/live-lock.ts';
import { alreadyExists } from '../capture/log-writer.ts';
import { NO_TERMINAL, openPipe, packetBytes, pipeName } from '../capture/pipe.ts';
import { PipeWatch } from '../capture/pipe-watch.ts';
import { ScratchCapture, type ScratchOptions } from '../capture/scratch-capture.ts';
import type { Source, SourceStatus } from '../capture/source.ts';
import { errorCode, fileError } from '../system-error.ts';
import { LiveFile } from './live-file.ts';

const TICK_MS = 200;
/** tcpdump gets the same Ctrl+C, and has this long to write its last packets. */
const LAST_PACKETS_MS = 1000;
const MAX_HELD_BYTES = 64 * 1024 * 1024;
/** Reading waits for the disk and the index after this much. */
const STEP_BYTES = 1024 * 1024;

export interface PipeOptions extends Omit<ScratchOptions, 'keys' | 'onlyFor'> {
  keyLogs: readonly string[];
  /** Resolves when the user wants to stop. */
  interrupted: Promise<unknown>;
}

interface Input {
  name: string;
  pipe: Readable;
  keys: KeyLog;
  keyLogs: GrowingKeyLog[];
}

function release({ pipe, keyLogs }: Input): void {
  pipe.destroy();
  for (const log of keyLogs) log.close();
}

function wasCutOff(error: unknown): boolean {
  return errorCode(error) === 'ERR_STREAM_PREMATURE_CLOSE';
}

export class PipedPackets implements Source {
  readonly capture: Capture;
  /** Undefined for a temporary log. */
  readonly file: LiveFile | undefined;
  /** Why reading broke off, if it did. */
  failure: UserError | undefined;

  /** Resolves once the pipe has ended or is stopped, and all of it is in the capture. */
  private ended: Promise<void>;
  private readonly input: Input;
  private readonly scratch: ScratchCapture;
  private readonly importer: PcapImporter;
  private readonly watch: PipeWatch;
  private readonly changed: () => void;
  /** Each in its first wording, which the capture's own notice replaces at the end. */
  private readonly warnings = new Map<string, Notice>();
  private held: { chunks: Buffer[]; bytes: number } | undefined = { chunks: [], bytes: 0 };
  private state: 'reading' | 'ending' | 'ended' = 'reading';
  private interrupted = false;
  private listening = true;

  /** Resolves once the pipe has begun as a packet capture. Until then no file is created or replaced. */
  static async open(path: string, options: PipeOptions): Promise<PipedPackets> {
    const { write } = options;
    if (write) {
      refuseMisleadingName(write.path, 'kaftap');
      await refuseLiveFile(write.path);
      if (!write.replace && existsSync(write.path)) throw alreadyExists(write.path);
    }
    const input: Input = { name: pipeName(path), pipe: openPipe(path), keys: new KeyLog(), keyLogs: [] };
    const { name, pipe, keys, keyLogs } = input;
    try {
      for (const each of options.keyLogs) {
        if (pipeName(each) === name) throw new UserError(`The packets already come from ${name}`, 'keylog');
        keyLogs.push(new GrowingKeyLog(each, keys));
        await keyLogs.at(-1)?.catchUp(true);
      }
      void options.interrupted
        .then(() => sleep(LAST_PACKETS_MS, undefined, { ref: false }))
        .then(() => pipe.destroy());
      return new PipedPackets(input, await packetBytes(pipe, name), options);
    } catch (error) {
      release(input);
      if (wasCutOff(error)) throw new UserError(`Stopped before anything came from ${name}`);
      if (errorCode(error)?.startsWith('Z_')) throw new UserError(`The gzip data from ${name} is damaged`);
      throw fileError(error, 'read', name);
    }
  }

  private constructor(input: Input, chunks: AsyncIterable<Buffer>, options: PipeOptions) {
    this.input = input;
    this.changed = options.changed;
    this.scratch = new ScratchCapture(options);
    const { capture, recorder } = this.scratch;
    this.capture = capture;
    this.file = options.write && new LiveFile(options.write.path, capture);
    this.importer = new PcapImporter(recorder, recorder.identify, input.keys);
    this.watch = new PipeWatch(input.keys);
    void options.interrupted.then(() => {
      this.interrupted = true;
    });
    this.ended = this.follow(chunks);
  }

  /** Whether packets are coming as they happen. */
  get live(): boolean {
    return this.watch.live && this.state === 'reading';
  }

  get writeFailure(): string | undefined {
    return this.scratch.writer.failure;
  }

  /** `stop` and `close` wait for the action. */
  whenEnded(action: () => Promise<void>): void {
    this.ended = this.ended.then(action);
  }

  framesWritten(): number {
    return this.file?.framesUpTo(this.scratch.writer.written) ?? 0;
  }

  status(): SourceStatus {
    const { capture, input, file, warnings } = this;
    const recording = this.state !== 'ended';
    const passing = recording ? [...input.keyLogs.flatMap((log) => log.notices), ...warnings.values()] : [];
    return {
      recording,
      loading: null,
      maxBytes: null,
      droppedFrames: capture.droppedFrames,
      notices: [...capture.notices, ...(file?.notices ?? []), ...passing],
    };
  }

  settled(): Promise<void> {
    return this.state === 'reading' ? this.scratch.catchUp() : this.ended;
  }

  stop(): Promise<void> {
    // After an interruption the pipe gets its time for the last packets.
    if (!this.interrupted) this.input.pipe.destroy();
    this.interrupted = true;
    return this.ended;
  }

  async close(): Promise<void> {
    await this.stop();
    await this.scratch.close();
  }

  private async follow(chunks: AsyncIterable<Buffer>): Promise<void> {
    const { input, watch, importer, scratch } = this;
    const ticking = this.keepTicking().catch((error: unknown) => this.fail(error));
    let cutShort = false;
    try {
      await this.read(chunks);
    } catch (error) {
      cutShort = true;
      if (!wasCutOff(error) && !errorCode(error)?.startsWith('Z_')) this.fail(error);
    }
    this.state = 'ending';
    await ticking;
    try {
      await this.readKeys(watch.live || this.interrupted);
      await this.feedHeld();
      this.refuseMangled(!this.interrupted);
      if (!importer.started) throw new UserError(`What came from ${input.name} ends before its first packet`);
    } catch (error) {
      this.fail(error);
    }
    release(input);
    if (watch.live) importer.finish((cutShort || watch.midPacket) && !this.interrupted, watch.now);
    else importer.finish(cutShort || this.interrupted);
    await scratch.catchUp().catch((error: unknown) => this.fail(error));
    this.capture.endOfFile(this.failure && { code: 'incomplete', message: `${this.failure.message}.` });
    this.file?.look(scratch.writer.written);
    this.file?.unlock();
    this.state = 'ended';
    this.changed();
  }

  private async read(chunks: AsyncIterable<Buffer>): Promise<void> {
    const { watch, importer, capture } = this;
    let unindexed = 0;
    for await (const chunk of chunks) {
      watch.receive(chunk);
      this.refuseMangled(false);
      // After a stall on the way here, the packets show that less time has passed than it seemed.
      const { captureFacts } = capture.diagnoser;
      captureFacts.now = Math.min(captureFacts.now, watch.now);
      if (this.held) {
        this.held.chunks.push(chunk);
        this.held.bytes += chunk.length;
        if (this.held.bytes > MAX_HELD_BYTES) await this.holdUpPipe(this.feedHeld());
        continue;
      }
      importer.feed(chunk);
      if (importer.stopped) return;
      unindexed += chunk.length;
      if (unindexed < STEP_BYTES) continue;
      unindexed = 0;
      await this.holdUpPipe(this.scratch.keepUp());
    }
  }

  private async holdUpPipe(work: Promise<void>): Promise<void> {
    this.listening = false;
    await work;
    this.listening = true;
  }

  private async feedHeld(): Promise<void> {
    if (!this.watch.live) await Promise.all(this.input.keyLogs.map((log) => log.settled()));
    const chunks = this.held?.chunks ?? [];
    this.held = undefined;
    for (const chunk of chunks) this.importer.feed(chunk);
  }

  private async keepTicking(): Promise<void> {
    let last = performance.now();
    for (await sleep(TICK_MS); this.state === 'reading'; await sleep(TICK_MS)) {
      await this.readKeys(true);
      const elapsed = performance.now() - last;
      last += elapsed;
      // Time spent waiting for the disk, or stopped by Ctrl+Z, is not the pipe's silence.
      this.watch.pass(elapsed, this.listening ? Math.min(elapsed, 2 * TICK_MS) : 0);
      if (this.live) await this.advance();
    }
  }

  private async advance(): Promise<void> {
    const { input, watch, importer, scratch, warnings } = this;
    this.refuseMangled(false);
    input.keys.growing = input.keys.given;
    await this.feedHeld();
    if (importer.stopped) input.pipe.destroy();
    const { now } = watch;
    importer.advanceTo(now);
    scratch.recorder.tick(now);
    await scratch.catchUp();
    // Packets that came meanwhile are not indexed, and may hold a response.
    this.capture.diagnoser.advanceTo(Math.min(now, watch.now));
    for (const notice of importer.warnings())
      if (!warnings.has(notice.code)) warnings.set(notice.code, notice);
    this.file?.look(scratch.writer.written);
    this.changed();
  }

  private async readKeys(mayBeMissing: boolean): Promise<void> {
    for (const log of this.input.keyLogs) await log.catchUp(mayBeMissing);
  }

  private refuseMangled(ended: boolean): void {
    if (this.watch.isMangled(ended))
      throw new UserError(`The packets from ${this.input.name} went through a terminal. ${NO_TERMINAL}`);
  }

  private fail(error: unknown): void {
    const failure = fileError(error, 'read', this.input.name);
    if (!(failure instanceof UserError)) throw failure;
    this.failure ??= failure;
    this.input.pipe.destroy();
  }
}
