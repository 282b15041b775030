import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Capture } from '../capture/capture.ts';
import { timeSlice } from '../capture/slices.ts';

/** Indexing yields to the window's calls after this long. */
const SLICE_MS = 12;

/** Keeps a capture's index up with its log, a slice at a time. */
export class Follower {
  /** The log is known to be written up to this byte. */
  end = 0;
  /** An entry did not parse, so nothing after it can be found. */
  damaged = false;

  private readonly capture: Capture;
  private readonly changed: () => void;
  private running: Promise<void> | undefined;
  private stopped = false;

  constructor(capture: Capture, changed: () => void) {
    this.capture = capture;
    this.changed = changed;
  }

  /** Resolves once the index has caught up. */
  follow(end: number = this.end): Promise<void> {
    this.end = Math.max(this.end, end);
    this.running ??= this.run();
    return this.running;
  }

  stop(): void {
    this.stopped = true;
  }

  private async run(): Promise<void> {
    for (let more = true; more; ) {
      await nextTurn();
      const lasts = timeSlice(SLICE_MS);
      do {
        const result = this.stopped || this.damaged ? 'waiting' : this.capture.readOn(this.end);
        this.damaged ||= result === 'damaged';
        more = result === 'more';
      } while (more && lasts());
      if (!more) this.running = undefined;
      if (!this.stopped) this.changed();
    }
  }
}
