import { setImmediate as nextTurn } from 'node:timers/promises';
import { LABEL } from '../../shared/conversation/frame.ts';
import type { Capture } from './capture.ts';
import { ROW } from './row-index.ts';
import { countBefore, type RowList } from './row-span.ts';
import { rowAt } from './rows.ts';

const ROWS_PER_TURN = 16_384;

/** Whether the frame list shows the row in red. */
function isError(capture: Capture, row: number): boolean {
  const { index } = capture;
  if (index.has(row, ROW.error) || (index.labels[row] ?? 0) & LABEL.malformed) return true;
  const read = index.has(row, ROW.login | ROW.event) ? rowAt(capture, row) : undefined;
  return read?.kind === 'event' ? read.failed : read?.login === 'refused';
}

/** The nearest error after or before the row `from`. Without that row, the first or the last error. */
export async function nearestError(
  capture: Capture,
  list: RowList,
  from: number | null,
  step: 1 | -1,
): Promise<number | null> {
  const start = step > 0 ? countBefore(list, (from ?? -1) + 1) : countBefore(list, from ?? Infinity) - 1;
  for (let position = start; position >= 0 && position < list.length; position += step) {
    if (isError(capture, list.rowAt(position))) return list.rowAt(position);
    if (position % ROWS_PER_TURN === 0) await nextTurn();
  }
  return null;
}
