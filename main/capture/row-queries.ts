import { setImmediate as nextTurn } from 'node:timers/promises';
import type { RowQuery } from '../../shared/describe/rows.ts';
import type { Capture } from './capture.ts';
import { CaptureFilter } from './capture-filter.ts';
import { countBefore, type RowList, rowsBetween } from './row-list.ts';
import { Slices, UNFINISHED } from './slices.ts';

const MAX_KEPT_SEARCHES = 8;

class Search {
  private readonly filter: CaptureFilter;
  private readonly slices: Slices;
  private matches = new Uint32Array(1024);
  private length = 0;
  /** The rest of the next row, if a slice of time ended inside it. */
  private unfinished: Generator<void, boolean> | undefined;

  constructor(capture: Capture, query: RowQuery) {
    this.filter = new CaptureFilter(capture, query);
    this.slices = new Slices(query.from, this.filter.decodes);
  }

  /** Searches for one slice of time, towards the row `end`. */
  advance(end: number): RowList {
    const { filter, slices } = this;
    const changed = filter.takeFirstChanged();
    if (changed <= slices.next) {
      this.unfinished = undefined;
      this.length = countBefore(this.list(0), changed);
      slices.next = Math.max(slices.first, changed);
    }
    const searched = slices.advance(end, (row) => this.visit(row));
    return this.list(searched);
  }

  private visit(row: number): typeof UNFINISHED | undefined {
    const passes = this.filter.opens(row) ? this.judgeOn(row) : this.filter.passes(row);
    if (passes === UNFINISHED) return passes;
    if (passes) this.add(row);
    return undefined;
  }

  private judgeOn(row: number): boolean | typeof UNFINISHED {
    this.unfinished ??= this.filter.judgeRecords(row);
    const step = this.unfinished.next();
    if (!step.done) return UNFINISHED;
    this.unfinished = undefined;
    return step.value;
  }

  private add(row: number): void {
    if (this.length === this.matches.length) {
      const grown = new Uint32Array(this.length * 2);
      grown.set(this.matches);
      this.matches = grown;
    }
    this.matches[this.length++] = row;
  }

  private list(searched: number): RowList {
    const { matches, length } = this;
    const list: RowList = {
      length,
      searched,
      unsearched: this.filter.readsRecords ? this.filter.unsearched : undefined,
      rowAt: (position) => (position < length ? (matches[position] ?? -1) : -1),
      positionOf(row) {
        const position = countBefore(list, row);
        return list.rowAt(position) === row ? position : null;
      },
    };
    return list;
  }
}

/**
 * Runs filters in short time slices. Each call resumes where the last call for the same query stopped, so an
 * abandoned search costs nothing, and live traffic costs only its new rows.
 */
export class RowQueries {
  private readonly capture: Capture;
  private readonly searches = new Map<string, Search>();
  /** The filter on screen; null once the capture is closed. */
  private shown: string | undefined | null;

  constructor(capture: Capture) {
    this.capture = capture;
  }

  list(query: RowQuery): RowList {
    const { connection, client, filter = '', from, until = Infinity } = query;
    const { rows } = this.capture.index;
    if (connection === undefined && client === undefined && filter.trim() === '') {
      const positionOf = (row: number): number | null => (row < rows ? row : null);
      return rowsBetween({ length: rows, searched: 1, rowAt: (position) => position, positionOf }, query);
    }
    const key = JSON.stringify([connection, client, filter, from]);
    const search = this.searches.get(key) ?? new Search(this.capture, query);
    this.searches.delete(key);
    this.searches.set(key, search);
    for (const oldest of [...this.searches.keys()].slice(0, -MAX_KEPT_SEARCHES)) this.searches.delete(oldest);
    return rowsBetween(search.advance(Math.min(rows, until)), query);
  }

  /** The list on screen. A new filter there cancels what `search` does for an older one. */
  show(query: RowQuery): RowList {
    this.shown = query.filter;
    return this.list(query);
  }

  close(): void {
    this.shown = null;
  }

  /** Searches on until `enough` or the end. Undefined if it was cancelled. */
  async search(query: RowQuery, enough: (list: RowList) => boolean): Promise<RowList | undefined> {
    const before = this.shown;
    for (; this.shown === before || this.shown === query.filter; await nextTurn()) {
      const list = this.list(query);
      if (list.searched === 1 || enough(list)) return list;
    }
    return undefined;
  }
}
