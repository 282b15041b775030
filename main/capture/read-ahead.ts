import { read } from 'node:fs';
import { type Block, newBlock } from './format.ts';

const BLOCK_BYTES = 512 * 1024;
/** Reads are collected only between slices of indexing, so this is room for two of those. */
const MAX_BLOCKS = 12;

export interface ReadBlock {
  block: Block;
  /** Where the block starts in the file. */
  offset: number;
  /** Undefined while it is being read. A read that failed has 0, and is left to the caller to repeat. */
  filled?: number;
}

/** Reads a file in order on another thread, ahead of its reader. The bytes before `end` must not change. */
export class ReadAhead {
  private readonly file: number;
  private readonly end: number;
  private blocks: ReadBlock[] = [];
  private next = 0;

  constructor(file: number, end: number) {
    this.file = file;
    this.end = end;
  }

  /** The block that holds this range, if it has arrived. It stays good until a later offset is asked for. */
  find(offset: number, length: number): Required<ReadBlock> | undefined {
    this.refill(offset);
    for (const { block, offset: start, filled = 0 } of this.blocks)
      if (start <= offset && offset + length <= start + filled) return { block, offset: start, filled };
    return undefined;
  }

  private refill(offset: number): void {
    this.next = Math.max(this.next, offset);
    const passed = this.blocks.filter(
      (each) => each.filled !== undefined && each.offset + BLOCK_BYTES <= offset,
    );
    this.blocks = this.blocks.filter((each) => !passed.includes(each));
    for (; this.blocks.length < MAX_BLOCKS && this.next < this.end; this.next += BLOCK_BYTES) {
      const ahead: ReadBlock = { block: passed.pop()?.block ?? newBlock(BLOCK_BYTES), offset: this.next };
      this.blocks.push(ahead);
      const length = Math.min(BLOCK_BYTES, this.end - this.next);
      read(this.file, ahead.block.bytes, 0, length, this.next, (error, filled) => {
        ahead.filled = error ? 0 : filled;
      });
    }
  }
}
