// The records that match one query, in the capture's order. It keeps a few numbers for each batch that holds a
// match, and nothing for each record: a page reads its batches again.
import type { ListedRecord, RecordListPage } from '../../shared/api/record-list.ts';
import type { RowQuery } from '../../shared/describe/rows.ts';
import { MAX_ROWS_PER_CALL } from '../../shared/limits.ts';
import type { Capture } from '../capture/capture.ts';
import { CaptureFilter } from '../capture/capture-filter.ts';
import { FrameBatches, mayCarryRecords } from '../capture/frame-batches.ts';
import { timeSlice } from '../capture/slices.ts';
import { listedRecord, passingRecords } from './listed-record.ts';

/** The numbers of one entry. `total` counts the matches up to the end of its batch. */
const COLUMN = { row: 0, setIndex: 1, start: 2, line: 3, before: 4, total: 5 } as const;
const WIDTH = Object.keys(COLUMN).length;

export class RecordIndex {
  private readonly capture: Capture;
  private readonly filter: CaptureFilter;
  private readonly firstRow: number;
  private entries = new Uint32Array(256 * WIDTH);
  private length = 0;
  private nextRow: number;
  /** The rest of `nextRow`, if a slice of time ended inside it. */
  private unfinished: Iterator<void> | undefined;

  constructor(capture: Capture, query: RowQuery) {
    this.capture = capture;
    this.filter = new CaptureFilter(capture, query);
    this.firstRow = query.from ?? 0;
    this.nextRow = this.firstRow;
  }

  /** Searches on for one slice of time, towards the row `until`. */
  page(start: number, count: number, until = Infinity): RecordListPage {
    const end = Math.min(until, this.capture.index.rows);
    this.advance(end);
    const total = this.totalBefore(this.firstWith('row', end));
    const most = Math.min(count, MAX_ROWS_PER_CALL);
    const first = start < 0 ? Math.max(0, total - most) : start;
    return {
      total,
      searched: this.nextRow >= end ? 1 : (this.nextRow - this.firstRow) / (end - this.firstRow),
      unsearched: this.filter.unsearched,
      start: first,
      records: this.records(first, Math.min(most, total - first)),
    };
  }

  private advance(end: number): void {
    const changed = this.filter.takeFirstChanged();
    if (changed <= this.nextRow) {
      this.nextRow = Math.max(this.firstRow, changed);
      this.length = this.firstWith('row', changed);
      this.unfinished = undefined;
    }
    for (const lasts = timeSlice(); this.nextRow < end; ) {
      if (!mayCarryRecords(this.capture, this.nextRow)) {
        this.nextRow++;
        continue;
      }
      this.unfinished ??= this.addRow(this.nextRow);
      if (this.unfinished.next().done) {
        this.unfinished = undefined;
        this.nextRow++;
      }
      if (!lasts()) return;
    }
  }

  /** Yields after each batch, as one frame may take long. */
  private *addRow(row: number): Generator<void> {
    const choice = this.filter.recordsOf(row);
    if (!choice) return;
    for (const { setIndex, start, line, before, matches } of this.filter.searchBatches(row, choice)) {
      if (matches > 0)
        this.add([row, setIndex, start, line, before, this.totalBefore(this.length) + matches]);
      yield;
    }
  }

  private add(entry: number[]): void {
    if (this.length * WIDTH === this.entries.length) {
      const grown = new Uint32Array(this.entries.length * 2);
      grown.set(this.entries);
      this.entries = grown;
    }
    this.entries.set(entry, this.length++ * WIDTH);
  }

  private records(first: number, count: number): ListedRecord[] {
    const records: ListedRecord[] = [];
    let frame: FrameBatches | undefined;
    for (
      let entry = this.firstWith('total', first + 1);
      entry < this.length && records.length < count;
      entry++
    ) {
      const read = (column: keyof typeof COLUMN): number => this.read(entry, column);
      const choice = this.filter.recordsOf(read('row'));
      if (!choice) break;
      if (frame?.row !== read('row')) frame = new FrameBatches(this.capture, read('row'));
      const place = {
        setIndex: read('setIndex'),
        start: read('start'),
        line: read('line'),
        before: read('before'),
      };
      for (const found of passingRecords(
        this.filter,
        frame.open(place),
        choice,
        first - this.totalBefore(entry),
      ))
        if (records.push(listedRecord(found)) === count) break;
    }
    return records;
  }

  private read(entry: number, column: keyof typeof COLUMN): number {
    return this.entries[entry * WIDTH + COLUMN[column]] ?? 0;
  }

  private totalBefore(entry: number): number {
    return entry > 0 ? this.read(entry - 1, 'total') : 0;
  }

  /** The first entry with at least this value in a sorted column. */
  private firstWith(column: 'row' | 'total', least: number): number {
    let [low, high] = [0, this.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.read(middle, column) < least) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
