// Pages through the records of one frame. A *line* is an item of the Records tab: a batch, or one of its records.
// `shared/records` parses them, and this folder adds access to the capture.

import { setImmediate as nextTurn } from 'node:timers/promises';
import type { RecordPlace } from '../../shared/api/record-list.ts';
import { MAX_ROWS_PER_CALL } from '../../shared/limits.ts';
import type { KafkaRecord } from '../../shared/records/batch.ts';
import { batchLine, payloadText, recordDetail, recordLine } from '../../shared/records/describe.ts';
import type {
  BatchLine,
  PayloadPlace,
  PayloadText,
  RecordDetail,
  RecordPage,
} from '../../shared/records/record-lines.ts';
import type { Capture } from '../capture/capture.ts';
import {
  assignedOffset,
  type BatchPlace,
  type CarriedBatch,
  FrameBatches,
} from '../capture/frame-batches.ts';
import { timeSlice } from '../capture/slices.ts';
import type { CarriedRecord } from './listed-record.ts';
import { fatesIn } from './record-fate.ts';

interface Line {
  carried: CarriedBatch;
  /** Missing in a batch's own line. */
  record?: KafkaRecord;
  /** The record's place in its batch. */
  index: number;
}

/** The lines of one frame's records. Only one batch is held decompressed at a time. */
class RecordLines {
  readonly frame: FrameBatches;

  private readonly places: BatchPlace[] = [];
  private readonly unread: Iterator<CarriedBatch, void>;
  private readonly read = { lines: 0, bytes: 0, all: false };
  private held: CarriedBatch | undefined;

  constructor(capture: Capture, row: number) {
    this.frame = new FrameBatches(capture, row);
    this.unread = this.frame.batches();
  }

  page(start: number, count: number): RecordPage {
    this.readOn();
    const { frame, read } = this;
    const lines: RecordPage['lines'] = [];
    for (const { carried, record, index } of this.lines(start, Math.min(count, MAX_ROWS_PER_CALL))) {
      const { set, batch } = carried;
      const line = record ? recordLine(set, batch, record, frame.capture.payloads) : batchLine(set, batch);
      if (line.kind === 'record' && frame.produced) {
        const base = assignedOffset(carried);
        line.offset = base === undefined ? '' : String(base + BigInt(index));
      }
      lines.push(line);
    }
    const bytes = frame.sets.reduce((sum, set) => sum + set.bytes.length, 0);
    return { total: read.lines, searched: read.all || bytes === 0 ? 1 : read.bytes / bytes, start, lines };
  }

  /** A large frame takes several slices of time. */
  async lineAt(line: number): Promise<Line | undefined> {
    for (; !this.read.all && this.read.lines <= line; await nextTurn()) this.readOn();
    const [found] = this.lines(line, 1);
    return found;
  }

  private readOn(): void {
    const { read } = this;
    for (const lasts = timeSlice(); !read.all && lasts(); ) {
      const step = this.unread.next();
      read.all = step.done === true;
      if (step.done) return;
      const { setIndex, start, line, before, batch } = step.value;
      this.held = step.value;
      this.places.push({ setIndex, start, line, before });
      read.lines += 1 + batch.count;
      read.bytes += batch.end - start;
    }
  }

  private *lines(start: number, count: number): Generator<Line> {
    const end = start + count;
    for (let at = this.places.findLastIndex(({ line }) => line <= start); ; at++) {
      const place = this.places[at];
      if (!place || place.line >= end) return;
      const carried = this.held?.line === place.line ? this.held : this.frame.open(place);
      this.held = carried;
      let { line } = place;
      if (line >= start) yield { carried, index: -1 };
      for (const record of carried.batch.records()) {
        if (++line >= end) return;
        if (line >= start) yield { carried, record, index: line - place.line - 1 };
      }
    }
  }
}

/** A transaction's marker is no record. */
function carriedRecord({ carried, record, index }: Line): CarriedRecord | undefined {
  if (!record || carried.batch.header?.control) return undefined;
  return { carried, record, index, fate: fatesIn(carried)(record, index) };
}

/** Keeps what was read of the frame that the window last asked about. */
export class FrameRecords {
  private readonly capture: Capture;
  private last: RecordLines | undefined;

  constructor(capture: Capture) {
    this.capture = capture;
  }

  page(row: number, start: number, count: number): RecordPage {
    return this.linesOf(row).page(start, count);
  }

  async recordAt({ row, line }: RecordPlace): Promise<CarriedRecord | undefined> {
    const found = await this.linesOf(row).lineAt(line);
    return found && carriedRecord(found);
  }

  async detail(row: number, line: number): Promise<RecordDetail | BatchLine | null> {
    const found = await this.linesOf(row).lineAt(line);
    if (!found) return null;
    const { set, batch } = found.carried;
    if (!found.record) return batchLine(set, batch);
    return {
      ...recordDetail(set, batch, found.record, this.capture.payloads),
      fate: carriedRecord(found)?.fate,
    };
  }

  async payloadText(
    row: number,
    line: number,
    place: PayloadPlace,
    format: string,
  ): Promise<PayloadText | null> {
    const found = await this.linesOf(row).lineAt(line);
    return found?.record
      ? payloadText(found.carried.set, found.record, place, format, this.capture.payloads)
      : null;
  }

  private linesOf(row: number): RecordLines {
    if (this.last?.frame.row !== row) this.last = new RecordLines(this.capture, row);
    return this.last;
  }
}
