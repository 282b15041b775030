import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Notice } from '../../shared/api/status.ts';
import { errorCode, errorReason } from '../system-error.ts';
import type { Capture } from './capture.ts';
import type { ScanResult } from './log-reader.ts';
import { timeSlice } from './slices.ts';

/** Indexing yields to the window's calls after this long. */
const SLICE_MS = 12;
/** While traffic needs the processor, indexing rests this long between slices. */
const REST_MS = 3 * SLICE_MS;
const GIVE_WAY_MS = 200;
/** Further behind than this, it no longer gives way, so that findings still come during a long flood. */
const MAX_LAG_BYTES = 128 * 1024 * 1024;

/** Indexes the entries of a log as it grows, in short time slices. */
export class Indexer {
  /** The log is known to be written up to this byte. */
  end = 0;
  /** An entry did not parse, so nothing after it can be found. */
  damaged = false;
  /** The disk failed, which ends the indexing too. */
  failure: Notice | undefined;

  private readonly capture: Capture;
  private readonly changed: () => void;
  private running: Promise<void> | undefined;
  private stopped = false;
  private givesWayUntil = 0;

  constructor(capture: Capture, changed: () => void) {
    this.capture = capture;
    this.changed = changed;
  }

  /** Resolves once the index has caught up. */
  catchUp(end: number = this.end): Promise<void> {
    this.end = Math.max(this.end, end);
    this.running ??= this.run();
    return this.running;
  }

  /** Indexes more slowly for a moment. */
  giveWay(): void {
    this.givesWayUntil = performance.now() + GIVE_WAY_MS;
  }

  stop(): void {
    this.stopped = true;
  }

  private readOn(): ScanResult {
    if (this.stopped || this.damaged || this.failure) return 'waiting';
    try {
      return this.capture.readOn(this.end);
    } catch (error) {
      if (!errorCode(error)) throw error;
      const message = `The capture cannot be read any further: ${errorReason(error)}`;
      this.failure = { code: 'damaged', message };
      return 'waiting';
    }
  }

  private async run(): Promise<void> {
    for (let more = true; more; ) {
      const lag = this.end - this.capture.log.scanned;
      await (lag < MAX_LAG_BYTES && performance.now() < this.givesWayUntil ? sleep(REST_MS) : nextTurn());
      const lasts = timeSlice(SLICE_MS);
      do {
        const result = this.readOn();
        this.damaged ||= result === 'damaged';
        more = result === 'more';
      } while (more && lasts());
      if (!more) this.running = undefined;
      if (!this.stopped) this.changed();
    }
  }
}
