import type { RowIndex } from '../capture/row-index.ts';

/** Counting yields to other calls after this long. */
const SLICE_MS = 30;
const ROWS_BETWEEN_CLOCK_READS = 8192;

/** Visits each row once, a slice of time for each call, so that live traffic costs only its new rows. */
export class Slices {
  readonly first: number;
  private readonly index: RowIndex;
  private next: number;

  constructor(index: RowIndex, first = 0) {
    this.index = index;
    this.first = first;
    this.next = first;
  }

  /** Returns the share of the rows visited so far. */
  advance(visit: (row: number) => void): number {
    const { rows } = this.index;
    const until = performance.now() + SLICE_MS;
    while (this.next < rows && performance.now() < until)
      for (const stop = Math.min(rows, this.next + ROWS_BETWEEN_CLOCK_READS); this.next < stop; this.next++)
        visit(this.next);
    return this.next >= rows ? 1 : (this.next - this.first) / (rows - this.first);
  }
}
