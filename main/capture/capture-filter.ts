// A query, bound to one capture: which rows pass it, which of their records do, and what it could not look into.
import { LABEL } from '../../shared/capture/frame.ts';
import type { RowQuery } from '../../shared/describe/rows.ts';
import { narrowOf } from '../../shared/filter/logic.ts';
import { requireFilter } from '../../shared/filter/parse.ts';
import type { Narrow, RecordTest, RowTest } from '../../shared/filter/source.ts';
import type { Unsearched } from '../../shared/records/unsearched.ts';
import type { Capture } from './capture.ts';
import { decompressBriefly } from './decompress.ts';
import { CaptureSource } from './filter-source.ts';
import { type BatchPlace, type CarriedBatch, FrameBatches, mayCarryRecords } from './frame-batches.ts';
import { ROW } from './row-index.ts';
import { SearchedRecord } from './searched-record.ts';

/** `true` passes every record. */
export type RecordChoice = true | RecordTest;

interface SearchedBatch extends BatchPlace {
  hasRecords: boolean;
  matches: number;
}

/** Leaves `from` and `until` to the caller. */
export class CaptureFilter {
  readonly capture: Capture;
  readonly decodes: boolean;
  readonly readsRecords: boolean;

  private readonly query: RowQuery;
  private readonly source: CaptureSource;
  private readonly passesBare: RowTest;
  private readonly narrow: Narrow;
  /** By row, why not all of its records were searched. */
  private readonly doubts = new Map<number, keyof Unsearched>();
  private readonly counts: Unsearched = { notKept: 0, unreadable: 0, undecoded: 0 };
  /** Produce requests that were judged before their response gave the offsets. */
  private readonly awaited = new Set<number>();
  private payloadRevision: number;

  /** Throws a `UserError` for a bad filter. */
  constructor(capture: Capture, query: RowQuery) {
    const term = requireFilter(query.filter ?? '');
    this.capture = capture;
    this.query = query;
    this.source = new CaptureSource(capture);
    this.decodes = term.decodes;
    this.readsRecords = term.readsRecords ?? false;
    this.passesBare = term.bind(this.source);
    this.narrow = narrowOf(term, this.source);
    this.payloadRevision = capture.payloads.revision;
  }

  /** Of the rows that were judged so far. */
  get unsearched(): Unsearched {
    return { ...this.counts };
  }

  passes(row: number): boolean {
    if (!this.opens(row)) return this.inScope(row) && this.passesBare(row);
    for (const work = this.judgeRecords(row); ; ) {
      const step = work.next();
      if (step.done) return step.value;
    }
  }

  /** Whether the row is judged by its records. */
  opens(row: number): boolean {
    return this.readsRecords && mayCarryRecords(this.capture, row);
  }

  /** `passes` for a row that it `opens`. It yields after each batch, as one frame may take long. */
  *judgeRecords(row: number): Generator<void, boolean> {
    const choice = this.recordsOf(row);
    if (typeof choice === 'boolean') return choice;
    let hasRecords = false;
    for (const searched of this.searchBatches(row, choice, 1)) {
      if (searched.matches > 0) {
        this.clearDoubt(row);
        return true;
      }
      hasRecords ||= searched.hasRecords;
      yield;
    }
    return !hasRecords && !this.doubts.has(row) && this.passesBare(row);
  }

  /** False if none of the row's records can pass. */
  recordsOf(row: number): RecordChoice | false {
    return mayCarryRecords(this.capture, row) && this.inScope(row) && this.narrow(row);
  }

  /** For a row whose records are to be searched. */
  open(row: number): FrameBatches {
    const frame = new FrameBatches(this.capture, row);
    if (frame.missing) this.doubt(row, frame.missing);
    return frame;
  }

  /** Counts up to `most` matches in each batch. It gives no records, as each batch is unpacked over the last. */
  *searchBatches(row: number, choice: RecordChoice, most?: number): Generator<SearchedBatch> {
    for (const carried of this.open(row).batches(undefined, decompressBriefly)) {
      const { setIndex, start, line, before, batch } = carried;
      const matches = this.countIn(carried, choice, most);
      // This also settles `count` while the bytes are still there.
      const hasRecords = batch.count > 0 && !batch.header?.control;
      yield { setIndex, start, line, before, hasRecords, matches };
    }
  }

  /** Counts up to `most` records that pass. Transaction markers are no records. */
  countIn(carried: CarriedBatch, choice: RecordChoice, most = Infinity): number {
    if (choice === true) {
      this.noteProblem(carried);
      return carried.batch.header?.control ? 0 : Math.min(carried.batch.count, most);
    }
    let found = 0;
    for (const _ of this.matchesIn(carried, choice)) if (++found === most) break;
    return found;
  }

  /** Each step gives the same object, at the next record that passes. */
  *matchesIn(carried: CarriedBatch, choice: RecordChoice): Generator<SearchedRecord> {
    const { batch, frame } = carried;
    const walk = batch.header?.control ? undefined : batch.walk();
    const record = walk && new SearchedRecord(carried, walk);
    try {
      while (record && nextMatch(record, choice)) yield record;
    } finally {
      this.noteProblem(carried);
      if (record?.metUndecoded) this.doubt(frame.row, 'undecoded');
      const answerable = !((this.capture.index.labels[frame.row] ?? 0) & LABEL['no-response-expected']);
      if (record?.awaitsOffset && answerable) this.awaited.add(frame.row);
    }
  }

  /** The first row whose result may have changed since the last call; else Infinity. Judge all again from there. */
  takeFirstChanged(): number {
    const { payloads, index } = this.capture;
    let first = this.source.takeFirstChanged();
    if (this.readsRecords && this.payloadRevision !== payloads.revision) first = 0;
    this.payloadRevision = payloads.revision;
    for (const row of this.awaited) {
      if ((index.partner[row] ?? -1) < 0) continue;
      first = Math.min(first, row);
      this.awaited.delete(row);
    }
    if (first < Infinity) for (const row of this.doubts.keys()) if (row >= first) this.clearDoubt(row);
    return first;
  }

  private inScope(row: number): boolean {
    const { connection, client } = this.query;
    return (
      !this.capture.index.has(row, ROW.ruledOut) &&
      (connection === undefined || this.source.connection(row) === connection) &&
      (client === undefined || this.source.clientKey(row) === client)
    );
  }

  /** A Fetch may end inside a batch, which the client then fetches again. */
  private noteProblem({ batch: { problem }, frame }: CarriedBatch): void {
    if (problem && (problem.kind !== 'partial' || frame.produced)) this.doubt(frame.row, 'unreadable');
  }

  private doubt(row: number, reason: keyof Unsearched): void {
    if (this.doubts.has(row)) return;
    this.doubts.set(row, reason);
    this.counts[reason]++;
  }

  private clearDoubt(row: number): void {
    const reason = this.doubts.get(row);
    if (reason) this.counts[reason]--;
    this.doubts.delete(row);
  }
}

/** The loop of a search, kept out of the generator, where it would run more slowly. */
function nextMatch(record: SearchedRecord, choice: RecordChoice): boolean {
  while (record.next()) if (choice === true || choice(record)) return true;
  return false;
}
