import type { Traffic } from '../../shared/api/traffic.ts';
import type { Capture } from '../capture/capture.ts';
import { Tally } from './tally.ts';
import { VersionUse } from './version-use.ts';

/** What has been counted of one capture. Nothing is, until someone asks. */
export class Statistics {
  readonly versions: VersionUse;

  private readonly capture: Capture;
  private tally: Tally | undefined;

  constructor(capture: Capture) {
    this.capture = capture;
    this.versions = new VersionUse(capture);
  }

  traffic(from: number): Traffic {
    if (this.tally?.slices.first !== from) this.tally = new Tally(this.capture, from);
    return this.tally.traffic();
  }
}
