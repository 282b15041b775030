import { expect, test } from 'vitest';
import { rowsBetween } from './row-list.ts';

const ROWS = [2, 3, 7, 10, 11];
const list = {
  length: ROWS.length,
  searched: 1,
  rowAt: (position) => ROWS[position],
  positionOf: (row) => (ROWS.includes(row) ? ROWS.indexOf(row) : null),
};

test.each([
  [{}, ROWS],
  [{ from: 3 }, [3, 7, 10, 11]],
  [{ from: 4, until: 11 }, [7, 10]],
  [{ until: 0 }, []],
  [{ from: 12 }, []],
  [{ from: 8, until: 3 }, []],
])('%j leaves %j', (bounds, rows) => {
  const span = rowsBetween(list, bounds);
  expect(Array.from({ length: span.length }, (_, position) => span.rowAt(position))).toEqual(rows);
  for (const row of ROWS) expect(span.positionOf(row) ?? -1).toBe(rows.indexOf(row));
});
