// The result of a query, and ways to move within it.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { RowQuery } from '../../shared/describe/rows.ts';
import type { Unsearched } from '../../shared/records/unsearched.ts';
import type { Capture } from './capture.ts';
import { ROW } from './row-index.ts';

/** The rows that match a query, as far as they have been searched. */
export interface RowList {
  length: number;
  /** The share of the capture searched so far, from 0 to 1. */
  searched: number;
  unsearched?: Unsearched;
  rowAt(position: number): number;
  positionOf(row: number): number | null;
}

/** How many of the list's rows come before `row`. */
export function countBefore(list: RowList, row: number): number {
  let low = 0;
  let high = list.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (list.rowAt(middle) < row) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The part of a list between a query's bounds, so that a pause or a clear needs no new search. */
export function rowsBetween(list: RowList, { from = 0, until = Infinity }: RowQuery): RowList {
  const start = countBefore(list, from);
  return {
    ...list,
    length: Math.max(0, countBefore(list, until) - start),
    rowAt: (position) => list.rowAt(start + position),
    positionOf(row) {
      const position = row >= from && row < until ? list.positionOf(row) : null;
      return position === null ? null : position - start;
    },
  };
}

const ROWS_PER_TURN = 16_384;

/** The nearest error after or before the row `from`. Without that row, the first or the last error. */
export async function nearestError(
  capture: Capture,
  list: RowList,
  from: number | null,
  step: 1 | -1,
): Promise<number | null> {
  const start = step > 0 ? countBefore(list, (from ?? -1) + 1) : countBefore(list, from ?? Infinity) - 1;
  for (let position = start; position >= 0 && position < list.length; position += step) {
    if (capture.index.has(list.rowAt(position), ROW.failed)) return list.rowAt(position);
    if (position % ROWS_PER_TURN === 0) await nextTurn();
  }
  return null;
}
