// Pages through the records of one frame. A *line* is an item of the Records tab: a batch, or one of its records.
// `shared/records` parses them, and this folder adds access to the capture.

import { MAX_ROWS_PER_CALL } from '../../shared/limits.ts';
import type { PayloadDecoder } from '../../shared/payloads/decoder.ts';
import type { KafkaRecord } from '../../shared/records/batch.ts';
import { batchLine, payloadText, recordDetail, recordLine } from '../../shared/records/describe.ts';
import { type Batch, readBatch } from '../../shared/records/read-batch.ts';
import type {
  BatchLine,
  PayloadPlace,
  PayloadText,
  RecordDetail,
  RecordPage,
} from '../../shared/records/record-lines.ts';
import type { RecordSet } from '../../shared/records/record-sets.ts';
import type { Capture } from '../capture/capture.ts';
import { decompress } from '../capture/decompress.ts';
import { FrameBatches } from '../capture/frame-batches.ts';
import { timeSlice } from '../capture/slices.ts';

interface BatchPlace {
  set: RecordSet;
  start: number;
  /** The batch's line. The lines of its records follow. */
  line: number;
}

/** The lines of one frame's records. Only one batch is held decompressed at a time. */
class RecordLines {
  readonly row: number;

  private readonly payloads: PayloadDecoder;
  private readonly sets: RecordSet[];
  private readonly places: BatchPlace[] = [];
  private readonly next = { set: 0, start: 0, line: 0, bytes: 0 };
  private held: { place: BatchPlace; batch: Batch } | undefined;

  constructor(capture: Capture, row: number) {
    this.row = row;
    this.payloads = capture.payloads;
    this.sets = new FrameBatches(capture, row).sets;
  }

  page(start: number, count: number): RecordPage {
    this.readOn();
    const lines: RecordPage['lines'] = [];
    for (const { set, batch, record } of this.lines(start, Math.min(count, MAX_ROWS_PER_CALL)))
      lines.push(record ? recordLine(set, batch, record, this.payloads) : batchLine(set, batch));
    const bytes = this.sets.reduce((sum, set) => sum + set.bytes.length, 0);
    return { total: this.next.line, searched: bytes === 0 ? 1 : this.next.bytes / bytes, start, lines };
  }

  detail(line: number): RecordDetail | BatchLine | null {
    const [found] = this.lines(line, 1);
    if (!found) return null;
    const { set, batch, record } = found;
    return record ? recordDetail(set, batch, record, this.payloads) : batchLine(set, batch);
  }

  payloadText(line: number, place: PayloadPlace, format: string): PayloadText | null {
    const [found] = this.lines(line, 1);
    return found?.record ? payloadText(found.set, found.record, place, format, this.payloads) : null;
  }

  private readOn(): void {
    const { next } = this;
    const lasts = timeSlice();
    for (let set = this.sets[next.set]; set && lasts(); set = this.sets[next.set]) {
      const place = { set, start: next.start, line: next.line };
      const { count, end } = this.batchAt(place);
      this.places.push(place);
      next.line += 1 + count;
      next.bytes += end - place.start;
      next.start = end < set.bytes.length ? end : 0;
      if (next.start === 0) next.set++;
    }
  }

  private batchAt(place: BatchPlace): Batch {
    if (this.held?.place !== place)
      this.held = { place, batch: readBatch(place.set.bytes, place.start, decompress) };
    return this.held.batch;
  }

  private *lines(
    start: number,
    count: number,
  ): Generator<{ set: RecordSet; batch: Batch; record?: KafkaRecord }> {
    const end = start + count;
    for (let index = this.places.findLastIndex(({ line }) => line <= start); ; index++) {
      const place = this.places[index];
      if (!place || place.line >= end) return;
      const [set, batch] = [place.set, this.batchAt(place)];
      let { line } = place;
      if (line >= start) yield { set, batch };
      for (const record of batch.records()) {
        if (++line >= end) return;
        if (line >= start) yield { set, batch, record };
      }
    }
  }
}

/** Keeps what was read of the frame that the window last asked about. */
export class FrameRecords {
  private readonly capture: Capture;
  private last: RecordLines | undefined;

  constructor(capture: Capture) {
    this.capture = capture;
  }

  page(row: number, start: number, count: number): RecordPage {
    if (this.last?.row !== row) this.last = new RecordLines(this.capture, row);
    return this.last.page(start, count);
  }

  detail(row: number, line: number): RecordDetail | BatchLine | null {
    return this.readUpTo(row, line)?.detail(line) ?? null;
  }

  payloadText(row: number, line: number, place: PayloadPlace, format: string): PayloadText | null {
    return this.readUpTo(row, line)?.payloadText(line, place, format) ?? null;
  }

  private readUpTo(row: number, line: number): RecordLines | undefined {
    let page = this.page(row, line, 0);
    while (page.total <= line && page.searched < 1) page = this.page(row, line, 0);
    return this.last;
  }
}
