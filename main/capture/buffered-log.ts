import { closeSync, writeFileSync } from 'node:fs';
import { UserError } from '../../shared/user-error.ts';
import { errorReason } from '../system-error.ts';
import { type Amendment, type Block, FILE_HEADER_BYTES, fileHeader, newBlock } from './format.ts';
import { LogReader } from './log-reader.ts';
import type { LogSink } from './log-recorder.ts';
import { createPrivateFile } from './log-writer.ts';
import { removeTemporaryLog, temporaryLogPath } from './temporary-log.ts';

const FIRST_BUFFER_BYTES = 4 * 1024 * 1024;
const MAX_BUFFER_BYTES = 64 * 1024 * 1024;
const GROWTH = 4;

/** A temporary log whose end is in memory, so that an entry can be read as soon as it is appended. */
export class BufferedLog extends LogReader implements LogSink {
  block: Block;
  appended = FILE_HEADER_BYTES;
  /** Where `block` starts in the log. The file holds all before it. */
  written = 0;

  private output: number | undefined;
  private readonly maxBufferBytes: number;

  constructor(folder: string | undefined, maxBufferBytes: number = MAX_BUFFER_BYTES) {
    const path = temporaryLogPath(folder);
    const output = createPrivateFile({ path, replace: false });
    super(path);
    removeTemporaryLog(path);
    this.output = output;
    this.maxBufferBytes = maxBufferBytes;
    this.block = newBlock(Math.min(FIRST_BUFFER_BYTES, maxBufferBytes));
    this.block.bytes.set(fileHeader());
  }

  reserve(length: number): number {
    if (this.appended + length > this.written + this.block.bytes.length) this.makeRoom(length);
    this.appended += length;
    return this.appended - length - this.written;
  }

  /** Only this object reads the file, so `amend` is enough. */
  overwrite(): void {}

  override amend(amendment: Amendment): void {
    if (amendment.offset < this.written) super.amend(amendment);
    else this.block.bytes.set(amendment.bytes, amendment.offset - this.written);
  }

  override entryAt(offset: number): { block: Block; at: number } {
    return offset < this.written ? super.entryAt(offset) : { block: this.block, at: offset - this.written };
  }

  override close(): void {
    if (this.output !== undefined) closeSync(this.output);
    this.output = undefined;
    super.close();
  }

  private makeRoom(needed: number): void {
    const held = this.block.bytes.subarray(0, this.appended - this.written);
    const wanted = held.length + needed;
    const block = newBlock(Math.max(needed, Math.min(wanted * GROWTH, this.maxBufferBytes)));
    if (wanted <= this.maxBufferBytes) block.bytes.set(held);
    else this.write(held);
    this.block = block;
  }

  private write(bytes: Buffer): void {
    try {
      if (this.output !== undefined) writeFileSync(this.output, bytes);
    } catch (error) {
      throw new UserError(`Cannot write a temporary file: ${errorReason(error)}`);
    }
    this.written += bytes.length;
  }
}
