// Long work on a capture is done a slice at a time, so that the window's other calls get their turn.

import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = 30;
/** For rows that are judged from the index alone, which is quicker than reading the clock. */
const INDEXED_ROWS_PER_STEP = 4096;

/** Starts a time slice. The returned function is true until the slice is over. */
export function timeSlice(milliseconds: number = SLICE_MS): () => boolean {
  const until = performance.now() + milliseconds;
  return () => performance.now() < until;
}

/** Runs work that yields wherever it may be paused. Undefined if it is no longer `wanted` after a pause. */
export async function inSlices<Result>(
  work: Generator<void, Result>,
  wanted: () => boolean = () => true,
): Promise<Result | undefined> {
  for (; wanted(); await nextTurn()) {
    for (const lasts = timeSlice(); lasts(); ) {
      const step = work.next();
      if (step.done) return step.value;
    }
  }
  return undefined;
}

/** From a visit that has paused inside its row, and is to be called for that row again. */
export const UNFINISHED = Symbol('unfinished');

/** Visits each row once, a slice of time for each call, so that live traffic costs only its new rows. */
export class Slices {
  readonly first: number;
  next: number;

  private readonly step: number;

  /** `decodes`: a visit may read its row from the log. */
  constructor(first = 0, decodes = false) {
    this.first = first;
    this.next = first;
    this.step = decodes ? 1 : INDEXED_ROWS_PER_STEP;
  }

  /** Goes on towards the row `end`, and returns the share of the way that is done. */
  advance(end: number, visit: (row: number) => unknown): number {
    const lasts = timeSlice();
    while (this.next < end && lasts())
      for (const stop = Math.min(end, this.next + this.step); this.next < stop; this.next++)
        if (visit(this.next) === UNFINISHED) break;
    return this.next >= end ? 1 : (this.next - this.first) / (end - this.first);
  }
}

/** Each report makes the window redraw, on cores that the reading of a file needs. */
const PROGRESS_MS = 400;

/** Passes on the first call, and then one now and then. The end of the work must be reported by itself. */
export function seldom(report: () => void): () => void {
  let next = 0;
  return () => {
    if (performance.now() < next) return;
    next = performance.now() + PROGRESS_MS;
    report();
  };
}
