import { LABEL } from '../../shared/capture/frame.ts';
import { API } from '../../shared/protocol/api-keys.ts';
import type { Unsearched } from '../../shared/records/unsearched.ts';
import type { Capture } from '../capture/capture.ts';
import { CaptureFilter } from '../capture/capture-filter.ts';
import { ROW } from '../capture/row-index.ts';
import type { Line } from './output.ts';
import type { recordLines } from './record-lines.ts';
import { headerLine, openingLines, rowLines } from './row-lines.ts';

/** How long produced records wait for the response that gives their offsets. */
const OFFSETS_WAIT_MS = 2000;

interface RowFormat {
  json?: boolean;
  filter?: string;
  records: typeof recordLines | undefined;
}

/** The rows that `show` prints, each once, from a capture that may still grow. */
export class ShownRows {
  count = 0;

  private readonly search: CaptureFilter;
  private readonly format: RowFormat;
  private withoutRecords = 0;
  private nextRow = 0;
  private printed = new Uint8Array(0);

  constructor(capture: Capture, format: RowFormat) {
    this.search = new CaptureFilter(capture, { filter: format.filter });
    this.format = format;
  }

  get unsearched(): Unsearched {
    const { unsearched } = this.search;
    return { ...unsearched, notKept: unsearched.notKept + this.withoutRecords };
  }

  /** How many rows of a live capture are ready to be printed. */
  settledEnd(): number {
    const { index, diagnoser } = this.search.capture;
    for (let row = this.nextRow; this.format.records && row < index.rows; row++) {
      const answerable = !((index.labels[row] ?? 0) & LABEL['no-response-expected']);
      const waits = index.apiKey[row] === API.Produce && answerable && (index.partner[row] ?? -1) < 0;
      if (waits && diagnoser.captureFacts.now - (index.time[row] ?? 0) < OFFSETS_WAIT_MS) return row;
    }
    return index.rows;
  }

  /** Those before `end` that pass the filter. A row may pass only later, as when a login names its user. */
  *lines(end: number): Generator<Line> {
    const { search } = this;
    const { capture } = search;
    const { json = false, filter = '', records } = this.format;
    if (this.printed.length < end) {
      const longer = new Uint8Array(2 * end);
      longer.set(this.printed);
      this.printed = longer;
    }
    const unfiltered = filter.trim() === '';
    const start = Math.min(this.nextRow, search.takeFirstChanged());
    this.nextRow = end;
    for (let row = capture.index.nextPossible(start); row < end; row = capture.index.nextPossible(row + 1)) {
      if (this.printed[row] || !(capture.index.has(row, ROW.ruledIn) || search.passes(row))) continue;
      this.printed[row] = 1;
      if (this.count++ === 0 && !json) yield headerLine(capture);
      if (unfiltered) yield* openingLines(capture, row, json);
      yield* rowLines(capture, row, json);
      if (!records) continue;
      yield* records(search, row, json);
      if ((capture.index.labels[row] ?? 0) & LABEL['records-dropped']) this.withoutRecords++;
    }
  }
}
