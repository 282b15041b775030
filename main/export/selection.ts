import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ExportPart } from '../../shared/api/export.ts';
import type { CaptureEvent } from '../../shared/capture/events.ts';
import type { RecordedFrame } from '../../shared/capture/frame.ts';
import { NO_CONNECTION } from '../../shared/describe/rows.ts';
import { unsearchedClauses } from '../../shared/records/unsearched.ts';
import { UserError } from '../../shared/user-error.ts';
import type { Capture } from '../capture/capture.ts';
import { CaptureFilter } from '../capture/capture-filter.ts';
import { entryKind, entryLength, FILE_HEADER_BYTES, KIND, readEventEntry } from '../capture/format.ts';
import { mayCarryRecords } from '../capture/frame-batches.ts';
import { ROW } from '../capture/row-index.ts';

const STEPS_PER_TURN = 512;
const BYTES_PER_TURN = 4 * 1024 * 1024;

/** Lets the window's other calls through, and throws if the export is no longer wanted. */
export async function pause(signal: AbortSignal): Promise<void> {
  await nextTurn();
  signal.throwIfAborted();
}

export type Entry = RecordedFrame | CaptureEvent;

/** The rows of a capture that an export takes, fixed when it starts: a live capture goes on growing. */
export class RowSelection {
  readonly capture: Capture;
  readonly filtered: boolean;
  readonly whole: boolean;
  readonly connections = new Set<number>();
  /** 1 for each row that is taken. */
  readonly taken: Uint8Array;
  frames = 0;

  private readonly logEnd: number;

  /** Throws a `UserError` if no row is selected. */
  static async choose(capture: Capture, wanted: ExportPart, signal: AbortSignal): Promise<RowSelection> {
    const { connection, client, filter } = wanted;
    if (connection !== undefined && !capture.connections.has(connection))
      throw new UserError(`The capture has no connection ${connection}`);
    const search = new CaptureFilter(capture, { connection, client, filter });
    const selection = new RowSelection(capture, wanted);
    const rowsPerTurn = selection.filtered ? STEPS_PER_TURN : STEPS_PER_TURN ** 2;
    for (let row = 0; row < selection.taken.length; row++) {
      if (row % rowsPerTurn === 0 || (search.readsRecords && mayCarryRecords(capture, row)))
        await pause(signal);
      if (!search.passes(row)) continue;
      selection.taken[row] = 1;
      const own = capture.index.connection[row] ?? NO_CONNECTION;
      if (own !== NO_CONNECTION) selection.connections.add(own);
      if (!capture.index.has(row, ROW.event)) selection.frames++;
    }
    if (selection.filtered && selection.connections.size === 0)
      throw new UserError(
        ['No frame matches the filter', ...unsearchedClauses(search.unsearched)].join('; '),
      );
    return selection;
  }

  private constructor(capture: Capture, { connection, client, filter = '' }: ExportPart) {
    this.capture = capture;
    this.filtered = filter.trim() !== '';
    this.whole = !this.filtered && connection === undefined && client === undefined;
    this.taken = new Uint8Array(capture.index.rows);
    this.logEnd = capture.log.scanned;
    if (this.whole) for (const id of capture.connections.keys()) this.connections.add(id);
    if (connection !== undefined && !this.filtered) this.connections.add(connection);
  }

  /**
   * Visits every entry of the capture in order, until `visit` returns false. A selected connection takes all its
   * events with it. `between` runs whenever the walk yields to other work.
   */
  async walk(
    signal: AbortSignal,
    visit: (entry: Entry, taken: boolean) => unknown,
    between?: () => Promise<void>,
  ): Promise<void> {
    const { capture } = this;
    let pausedAt = 0;
    for (let offset = FILE_HEADER_BYTES, row = 0, step = 0; offset < this.logEnd; step++) {
      if (step % STEPS_PER_TURN === 0 || offset - pausedAt > BYTES_PER_TURN) {
        await between?.();
        await pause(signal);
        pausedAt = offset;
      }
      const { block, at } = capture.log.entryAt(offset);
      const ownRow = capture.index.offset[row] === offset ? row++ : -1;
      const entry = entryKind(block, at) === KIND.event ? readEventEntry(block, at) : capture.frameAt(ownRow);
      offset += entryLength(block, at);
      if (entry && visit(entry, this.takes(entry, ownRow)) === false) return;
    }
    for (const event of capture.unlogged) visit(event, true);
  }

  private takes(entry: Entry, row: number): boolean {
    if (!('type' in entry)) return this.taken[row] === 1;
    return !('connection' in entry) || this.connections.has(entry.connection);
  }
}
