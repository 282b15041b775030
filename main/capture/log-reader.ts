import { type BigIntStats, closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { UserError } from '../../shared/user-error.ts';
import { fileError } from '../system-error.ts';
import {
  type Amendment,
  type Block,
  ENTRY_HEADER_BYTES,
  entryKind,
  entryLength,
  FILE_HEADER_BYTES,
  FORMAT_VERSION,
  KIND,
  MAGIC,
  MAX_ENTRY_BYTES,
  newBlock,
} from './format.ts';
import type { Unwritten } from './log-writer.ts';

const SCAN_BYTES = 256 * 1024;
/** A piece of a large frame is stepped over unread, and another is likely to follow. */
const SCAN_BYTES_AFTER_PIECE = 2048;
/**
 * An entry that crosses the end of a scanned block is read into a buffer of its own, which is reused up to this
 * size.
 */
const MAX_KEPT_BYTES = 16 * 1024 * 1024;
const LOOKUP_BYTES = 64 * 1024;

/** Returns false for a damaged entry. The block is reused after the call, so copy what you keep. */
export type VisitEntry = (block: Block, at: number, offset: number) => boolean;

/** `waiting`: the next entry is not whole before the given end. */
export type ScanResult = 'more' | 'waiting' | 'damaged';

/** Whether a file's first bytes are those of a capture, however early it was cut. */
export function startsLikeLog(head: Buffer): boolean {
  return head.length > 0 && head.subarray(0, MAGIC.length).equals(MAGIC.subarray(0, head.length));
}

function* pagesOf(offset: number, length: number): Generator<number> {
  for (let page = Math.floor(offset / LOOKUP_BYTES); page * LOOKUP_BYTES < offset + length; page++)
    yield page;
}

/** Reads a log's entries: in order while it grows, and again by their offsets. */
export class LogReader {
  /** The log has been read in order up to this byte. */
  scanned = FILE_HEADER_BYTES;

  private readonly file: number;
  private closed = false;
  /** The end of a live log, in order, for as long as the disk does not take it. */
  private unwritten: Unwritten[] = [];
  private readonly scanBlock = newBlock(SCAN_BYTES);
  private scanBytes = SCAN_BYTES;
  private cutBlock = newBlock(0);
  private cached = { block: newBlock(0), offset: 0, length: 0 };
  /**
   * Keyed by each `LOOKUP_BYTES` section of the log that they overlap, then by offset. The file may not have them
   * yet.
   */
  private readonly amendments = new Map<number, Map<number, Uint8Array>>();

  /** `name` is what the user knows a temporary file by. */
  constructor(path: string, name: string = path) {
    try {
      this.file = openSync(path, 'r');
    } catch (error) {
      throw fileError(error, 'read', path);
    }
    const header = newBlock(FILE_HEADER_BYTES);
    const whole = this.read(header, 0, FILE_HEADER_BYTES) === FILE_HEADER_BYTES;
    const version = header.view.getUint16(MAGIC.length, true);
    if (whole && version > FORMAT_VERSION) {
      this.close();
      throw new UserError(`${name} has capture format ${version}, from a newer Kaftap: upgrade to open it`);
    }
  }

  get fileSize(): number {
    return fstatSync(this.file).size;
  }

  stats(): BigIntStats {
    return fstatSync(this.file, { bigint: true });
  }

  /** Reads `parts` from memory until the file holds them. Returns how far the log can now be read. */
  extend(written: number, parts: Unwritten[]): number {
    const from = parts[0]?.offset ?? Infinity;
    this.unwritten = [...this.unwritten.filter(({ offset }) => offset < from), ...parts].filter(
      ({ offset, bytes }) => offset + bytes.length > written,
    );
    const last = this.unwritten.at(-1);
    return last ? last.offset + last.bytes.length : written;
  }

  /** Visits about a block of further entries that end by `end`. */
  scan(end: number, visit: VisitEntry): ScanResult {
    const start = this.scanned;
    const { scanBlock: block, scanBytes } = this;
    const filled = this.read(block, start, Math.max(0, Math.min(scanBytes, end - start)));
    this.scanBytes = Math.min(SCAN_BYTES, 4 * scanBytes);
    let at = 0;
    while (at + ENTRY_HEADER_BYTES <= filled) {
      const length = entryLength(block, at);
      if (length < ENTRY_HEADER_BYTES || length > MAX_ENTRY_BYTES) return 'damaged';
      if (start + at + length > end) return 'waiting';
      if (at + length > filled && entryKind(block, at) === KIND.piece) {
        this.scanned += length;
        this.scanBytes = SCAN_BYTES_AFTER_PIECE;
        return 'more';
      }
      if (at + length > filled) return this.scanCut(block.bytes.subarray(at, filled), length, visit);
      if (!visit(block, at, start + at)) return 'damaged';
      at += length;
      this.scanned = start + at;
    }
    return filled === scanBytes ? 'more' : 'waiting';
  }

  /** An entry that was scanned. Its block is never written again, so views of it stay good. */
  entryAt(offset: number): { block: Block; at: number } {
    const holds = (length: number): boolean =>
      offset >= this.cached.offset && offset + length <= this.cached.offset + this.cached.length;
    if (!holds(ENTRY_HEADER_BYTES)) this.load(offset, LOOKUP_BYTES);
    const length = entryLength(this.cached.block, offset - this.cached.offset);
    if (!holds(length)) this.load(offset, Math.max(length, LOOKUP_BYTES));
    return { block: this.cached.block, at: offset - this.cached.offset };
  }

  /** Fills `bytes` from the log, even if its file has been renamed or deleted. */
  copyInto(bytes: Uint8Array, offset: number): number {
    // Work that yields may outlast its capture, and by then the descriptor may be another file's.
    if (this.closed) throw new UserError('The capture was closed');
    const inFile = Math.min(bytes.length, (this.unwritten[0]?.offset ?? Infinity) - offset);
    let filled = inFile > 0 ? readSync(this.file, bytes, 0, inFile, offset) : 0;
    for (const part of this.unwritten) {
      const start = offset + filled - part.offset;
      if (start < 0) break;
      const piece = part.bytes.subarray(start, start + bytes.length - filled);
      bytes.set(piece, filled);
      filled += piece.length;
    }
    if (this.amendments.size > 0) this.applyAmendments(bytes.subarray(0, filled), offset);
    return filled;
  }

  /** From now on, every read gives these bytes. */
  amend({ offset, bytes }: Amendment): void {
    for (const page of pagesOf(offset, bytes.length))
      this.amendments.set(page, (this.amendments.get(page) ?? new Map()).set(offset, bytes));
    this.cached = { block: newBlock(0), offset: 0, length: 0 };
  }

  close(): void {
    if (!this.closed) closeSync(this.file);
    this.closed = true;
    this.unwritten = [];
  }

  private applyAmendments(read: Uint8Array, start: number): void {
    for (const page of pagesOf(start, read.length)) {
      for (const [offset, bytes] of this.amendments.get(page) ?? []) {
        const [from, to] = [Math.max(offset, start), Math.min(offset + bytes.length, start + read.length)];
        if (from < to) read.set(bytes.subarray(from - offset, to - offset), from - start);
      }
    }
  }

  /** Reads the rest of the entry that begins with `head`. */
  private scanCut(head: Buffer, length: number, visit: VisitEntry): ScanResult {
    const block = length > this.cutBlock.bytes.length ? newBlock(length) : this.cutBlock;
    if (length <= MAX_KEPT_BYTES) this.cutBlock = block;
    block.bytes.set(head);
    const rest = block.bytes.subarray(head.length, length);
    if (this.copyInto(rest, this.scanned + head.length) < rest.length) return 'waiting';
    if (!visit(block, 0, this.scanned)) return 'damaged';
    this.scanned += length;
    return 'more';
  }

  private load(offset: number, wanted: number): void {
    const size = Math.min(wanted, MAX_ENTRY_BYTES);
    const block = newBlock(size);
    const length = this.read(block, offset, size);
    if (length < ENTRY_HEADER_BYTES)
      throw new UserError('The capture file was changed while it was open: open it again');
    this.cached = { block, offset, length };
  }

  private read({ bytes }: Block, offset: number, length: number): number {
    return this.copyInto(bytes.subarray(0, length), offset);
  }
}
