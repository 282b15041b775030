import type { RowQuery } from '../../shared/api/rows.ts';
import type { Capture } from './capture.ts';

/** A search yields to other calls after this long. */
const SLICE_MS = 30;
const ROWS_BETWEEN_CLOCK_READS = 4096;
const MAX_KEPT_SEARCHES = 8;

/** The rows that match a query, as far as they have been searched. */
export interface RowList {
  length: number;
  /** The share of the capture searched so far, from 0 to 1. */
  searched: number;
  rowAt(position: number): number;
  positionOf(row: number): number | null;
}

type RowTest = (row: number) => boolean;

function testsOf({ index, connections }: Capture, { connection, client, from, until }: RowQuery): RowTest[] {
  const tests: RowTest[] = [];
  if (connection !== undefined) tests.push((row) => index.connection[row] === connection);
  if (client !== undefined)
    tests.push((row) => connections.get(index.connection[row] ?? 0)?.clientKey === client);
  if (from !== undefined) tests.push((row) => row >= from);
  if (until !== undefined) tests.push((row) => row < until);
  return tests;
}

class Search implements RowList {
  searched = 0;

  private readonly matches: number[] = [];
  private readonly tests: RowTest[];
  private next = 0;

  constructor(tests: RowTest[]) {
    this.tests = tests;
  }

  get length(): number {
    return this.matches.length;
  }

  advance(rows: number): void {
    const until = performance.now() + SLICE_MS;
    while (this.next < rows && performance.now() < until) {
      const end = Math.min(rows, this.next + ROWS_BETWEEN_CLOCK_READS);
      for (let row = this.next; row < end; row++)
        if (this.tests.every((test) => test(row))) this.matches.push(row);
      this.next = end;
    }
    this.searched = rows === 0 ? 1 : this.next / rows;
  }

  rowAt(position: number): number {
    return this.matches[position] ?? -1;
  }

  positionOf(row: number): number | null {
    const position = this.matches.indexOf(row);
    return position < 0 ? null : position;
  }
}

/** Answers queries a slice at a time, going on where the last call for the same query stopped. */
export class RowQueries {
  private readonly capture: Capture;
  private readonly searches = new Map<string, Search>();

  constructor(capture: Capture) {
    this.capture = capture;
  }

  list(query: RowQuery): RowList {
    const { rows } = this.capture.index;
    const key = JSON.stringify([query.connection, query.client, query.from, query.until]);
    const tests = testsOf(this.capture, query);
    if (tests.length === 0)
      return {
        length: rows,
        searched: 1,
        rowAt: (position) => position,
        positionOf: (row) => (row < rows ? row : null),
      };
    const search = this.searches.get(key) ?? new Search(tests);
    this.searches.delete(key);
    this.searches.set(key, search);
    for (const oldest of [...this.searches.keys()].slice(0, -MAX_KEPT_SEARCHES)) this.searches.delete(oldest);
    search.advance(rows);
    return search;
  }
}
