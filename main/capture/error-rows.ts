import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Capture } from './capture.ts';
import { ROW } from './row-index.ts';
import { countBefore, type RowList } from './row-span.ts';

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
