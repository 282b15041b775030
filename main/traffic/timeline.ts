import type { Counts } from '../../shared/api/traffic.ts';

const MAX_INTERVALS = 150;
const [SECOND, MINUTE] = [1000, 60_000];
/**
 * Interval widths. Each divides the next, so intervals merge without reading the rows again. Past the last, they
 * double.
 */
const WIDTHS = [
  10,
  20,
  100,
  200,
  SECOND,
  2 * SECOND,
  10 * SECOND,
  30 * SECOND,
  MINUTE,
  2 * MINUTE,
  10 * MINUTE,
  30 * MINUTE,
];

export function noCounts(): Counts {
  return { requests: 0, bytes: 0, errors: 0 };
}

/** Counts over time, in intervals that widen as the capture grows. Times are from the capture's start. */
export class Timeline {
  width = WIDTHS[0] ?? 1;
  intervals: Counts[] = [];
  /** Where the first interval starts: a multiple of `width`. */
  start = 0;

  /** An earlier time than the first, which a packet capture may hold, counts in the first interval. */
  at(time: number): Counts {
    if (this.intervals.length === 0) this.start = Math.floor(Math.max(0, time) / this.width) * this.width;
    while (time - this.start >= MAX_INTERVALS * this.width) this.widen();
    const place = Math.max(0, Math.floor((time - this.start) / this.width));
    while (this.intervals.length <= place) this.intervals.push(noCounts());
    return this.intervals[place] ?? noCounts();
  }

  private widen(): void {
    const { width, start, intervals } = this;
    this.width = WIDTHS.find((wider) => wider > width) ?? width * 2;
    this.intervals = [];
    for (const [place, { requests, bytes, errors }] of intervals.entries()) {
      const merged = this.at(start + place * width);
      merged.requests += requests;
      merged.bytes += bytes;
      merged.errors += errors;
    }
  }
}
