import { closeSync, openSync, rmSync, statSync, writeSync, writev } from 'node:fs';
import { UserError } from '../../shared/user-error.ts';
import { errorCode, errorReason, fileError } from '../system-error.ts';
import { type Block, fileHeader, newBlock } from './format.ts';

const BLOCK_BYTES = 2 * 1024 * 1024;
const MAX_SPARE_BLOCKS = 8;
/** A busy turn of the event loop fills several blocks, and only one write can start in it. */
const MAX_BLOCKS_PER_WRITE = 16;
/**
 * How often the log is flushed. It bounds what a killed process loses while the disk keeps up, and the window's
 * lag.
 */
const FLUSH_MS = 100;
const RETRY_MS = 1000;
const OWNER_ONLY = 0o600;

export interface LogTarget {
  path: string;
  /** The user agreed to overwrite an existing file. */
  replace: boolean;
}

/** Writes bytes at a position and reports how many it wrote, as `fs.writev` does. */
export type WriteAt = (
  parts: Buffer[],
  position: number,
  done: (error: Error | null, written: number) => void,
) => void;

/** Bytes of the log that the disk has not taken, in memory that threads share. */
export interface Unwritten {
  offset: number;
  bytes: Uint8Array;
}

function isShared({ bytes }: Block): boolean {
  return bytes.buffer instanceof SharedArrayBuffer;
}

/** Writing to shared memory is slower, so a block moves there only when the disk fails. */
function shared(block: Block, length: number): Block {
  if (isShared(block)) return block;
  const memory = new SharedArrayBuffer(block.bytes.length);
  const bytes = Buffer.from(memory);
  block.bytes.copy(bytes, 0, 0, length);
  return { bytes, view: new DataView(memory) };
}

interface Filled {
  block: Block;
  length: number;
  written: number;
}

export function alreadyExists(path: string): UserError {
  return new UserError(`${path} already exists: choose another name, or pass --force to replace it`);
}

/** Creates a file that only its owner can read, and never over another unless told to. */
export function createPrivateFile({ path, replace }: LogTarget): number {
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    // Replacing a device or a pipe, such as /dev/stdout, would delete it.
    if (existing && !existing.isFile()) {
      throw new UserError(
        `Cannot write ${path}: it is ${existing.isDirectory() ? 'a folder' : 'not a regular file'}`,
      );
    }
    if (replace) rmSync(path, { force: true });
    return openSync(path, 'wx', OWNER_ONLY);
  } catch (error) {
    throw errorCode(error) === 'EEXIST' ? alreadyExists(path) : fileError(error, 'write', path);
  }
}

/**
 * Appends entries in blocks, without ever making its caller wait. A failed write is tried again at the
 * same position, so the file always is a prefix of the log.
 */
export class LogWriter {
  /** The block to write an entry into, after `reserve`. */
  block: Block = newBlock(BLOCK_BYTES);
  /** Bytes appended, and bytes of those that are in the file. */
  appended: number;
  written: number;
  /** Why the last write failed, until one succeeds. */
  failure: string | undefined;
  /** Called after each write, good or bad. */
  onProgress: () => void = () => {};

  private used = 0;
  /** `shareUnwritten` has handed out the log up to this byte. */
  private sharedUpTo = 0;
  private readonly queue: Filled[] = [];
  /** New bytes for entries that were appended earlier, by offset. */
  private readonly overwrites = new Map<number, Buffer>();
  private readonly spare: Block[] = [];
  private timer: NodeJS.Timeout | undefined;
  private writing = false;
  private closed = false;
  /** Flushes, each with the length that the file must reach. */
  private readonly waiting: { length: number; resolve(): void }[] = [];
  private readonly file: number;
  private readonly writeAt: WriteAt;

  /** `writeAt` stands in for the disk in tests. */
  constructor(target: LogTarget, writeAt?: (file: number) => WriteAt) {
    const file = createPrivateFile(target);
    this.file = file;
    this.writeAt = writeAt?.(file) ?? ((parts, position, done) => writev(file, parts, position, done));
    const header = fileHeader();
    try {
      this.written = writeSync(file, header);
    } catch (error) {
      this.written = 0;
      this.failure = errorReason(error);
    }
    this.appended = this.written;
    const rest = header.subarray(this.written);
    if (rest.length > 0) rest.copy(this.block.bytes, this.reserve(rest.length));
  }

  /** Makes room for an entry in `block` and returns where it starts. */
  reserve(length: number): number {
    if (this.used + length > this.block.bytes.length) {
      this.seal(length);
      if (!this.failure) this.pump();
    }
    this.timer ??= setTimeout(() => this.tick(), FLUSH_MS);
    this.appended += length;
    this.used += length;
    return this.used - length;
  }

  /** The blocks that wait for the disk and are new or longer since the last call, for a reader in another thread. */
  shareUnwritten(): Unwritten[] {
    const parts: Unwritten[] = [];
    let offset = this.written - (this.queue[0]?.written ?? 0);
    const share = (block: Block, length: number): Block => {
      const start = offset;
      offset += length;
      if (length === 0 || offset <= this.sharedUpTo) return block;
      const moved = shared(block, length);
      parts.push({ offset: start, bytes: new Uint8Array(moved.bytes.buffer, 0, length) });
      return moved;
    };
    for (const filled of this.queue) filled.block = share(filled.block, filled.length);
    this.block = share(this.block, this.used);
    this.sharedUpTo = this.appended;
    return parts;
  }

  /** Replaces bytes that were appended earlier. The file gets them as soon as it has the old ones. */
  overwrite(offset: number, bytes: Buffer): void {
    this.overwrites.set(offset, bytes);
    this.writeOverwrites();
  }

  /** Resolves when all that was appended before the call is in the file, or when a write fails. */
  flush(): Promise<void> {
    if (this.written === this.appended) return Promise.resolve();
    const flushed = new Promise<void>((resolve) => this.waiting.push({ length: this.appended, resolve }));
    this.tick();
    return flushed;
  }

  async close(): Promise<void> {
    // A flush that ends with no write in flight leaves none to land on a descriptor that is reused.
    do await this.flush();
    while (this.writing);
    this.writeOverwrites();
    this.closed = true;
    clearTimeout(this.timer);
    closeSync(this.file);
  }

  private tick(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    // While the disk is behind, a block is sealed only when full, so that the queue holds no empty space.
    if (this.queue.length === 0 && this.used > 0) this.seal(0);
    this.pump();
  }

  private seal(needed: number): void {
    if (this.used > 0) this.queue.push({ block: this.block, length: this.used, written: 0 });
    this.block = needed > BLOCK_BYTES ? newBlock(needed) : (this.spare.pop() ?? newBlock(BLOCK_BYTES));
    this.used = 0;
  }

  private pump(): void {
    if (this.writing || this.closed || this.queue.length === 0) return;
    this.writing = true;
    const parts = this.queue
      .slice(0, MAX_BLOCKS_PER_WRITE)
      .map(({ block, written, length }) => block.bytes.subarray(written, length));
    this.writeAt(parts, this.written, (error, count) => {
      this.writing = false;
      this.failure = error ? errorReason(error) : undefined;
      if (!error) this.advance(count);
      this.writeOverwrites();
      while (this.waiting[0] && (error || this.waiting[0].length <= this.written))
        this.waiting.shift()?.resolve();
      if (!error && this.waiting.length > 0) this.tick();
      else if (!error) this.pump();
      if (this.written < this.appended)
        this.timer ??= setTimeout(() => this.tick(), error ? RETRY_MS : FLUSH_MS);
      this.onProgress();
    });
  }

  /** They are few, small and in the page cache, so they are written at once. One that fails is tried again later. */
  private writeOverwrites(): void {
    for (const [offset, bytes] of this.closed ? [] : this.overwrites) {
      if (offset + bytes.length > this.written) continue;
      try {
        if (writeSync(this.file, bytes, 0, bytes.length, offset) === bytes.length)
          this.overwrites.delete(offset);
      } catch (error) {
        this.failure = errorReason(error);
        return;
      }
    }
  }

  private advance(count: number): void {
    this.written += count;
    let rest = count;
    for (let filled = this.queue[0]; filled; filled = this.queue[0]) {
      filled.written += rest;
      rest = filled.written - filled.length;
      if (rest < 0) return;
      this.queue.shift();
      const reusable = filled.block.bytes.length === BLOCK_BYTES && !isShared(filled.block);
      if (reusable && this.spare.length < MAX_SPARE_BLOCKS) this.spare.push(filled.block);
    }
  }
}
