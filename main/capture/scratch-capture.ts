import { UserError } from '../../shared/user-error.ts';
import { Capture } from './capture.ts';
import { Indexer } from './indexer.ts';
import { LogReader } from './log-reader.ts';
import { DEFAULT_RECORDING, LogRecorder } from './log-recorder.ts';
import { type LogTarget, LogWriter } from './log-writer.ts';
import type { SourceOptions } from './source.ts';
import { removeTemporaryLog, temporaryLogPath } from './temporary-log.ts';

/** This much may stay in memory while the disk takes nothing, so that a report needs no disk. */
const MAX_MEMORY_BYTES = 64 * 1024 * 1024;

export interface ScratchOptions extends SourceOptions {
  /** Keeps the log in this file. */
  write?: LogTarget;
}

/**
 * A capture that is made on this thread, from packets or another capture. Without `write`, its log is unlinked while
 * open, so even a crash leaves no file.
 */
export class ScratchCapture {
  readonly recorder: LogRecorder;
  readonly capture: Capture;
  readonly writer: LogWriter;

  private readonly indexer: Indexer;

  constructor(
    { scratch, changed, write, ...needs }: ScratchOptions,
    maxRecordBytes: number = DEFAULT_RECORDING.maxBytes,
  ) {
    const path = write?.path ?? temporaryLogPath(scratch);
    this.writer = new LogWriter({ path, replace: write?.replace ?? false });
    this.recorder = new LogRecorder(this.writer, {
      ...DEFAULT_RECORDING,
      maxBytes: Infinity,
      maxRecordBytes,
    });
    this.capture = new Capture(new LogReader(path), needs);
    this.indexer = new Indexer(this.capture, changed);
    removeTemporaryLog(path);
  }

  /** Indexes what is written while the rest is being written, and so stays one step behind. */
  async keepUp(): Promise<void> {
    this.capture.amend(this.recorder.takeAmendments());
    await Promise.all([this.indexer.catchUp(this.readable()), this.write()]);
  }

  /** Writes and indexes all that was recorded. */
  async catchUp(): Promise<void> {
    await this.write();
    this.capture.amend(this.recorder.takeAmendments());
    await this.indexer.catchUp(this.readable());
    if (this.indexer.failure) throw new UserError(this.indexer.failure.message);
  }

  async close(): Promise<void> {
    this.indexer.stop();
    await this.writer.close();
    this.capture.log.close();
  }

  private readable(): number {
    const { writer } = this;
    return this.capture.log.extend(writer.written, writer.failure ? writer.shareUnwritten() : []);
  }

  private async write(): Promise<void> {
    const { writer } = this;
    await writer.flush();
    if (writer.failure && writer.appended - writer.written > MAX_MEMORY_BYTES)
      throw new UserError(`Cannot write a temporary file: ${writer.failure}`);
  }
}
