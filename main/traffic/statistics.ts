// The numbers behind two tabs: `tally.ts` counts requests, bytes, errors and latencies for Overview, and
// `version-use.ts` the API versions for Versions. Each call counts for one time slice, and the next resumes there.
import type { TopicTraffic, Traffic } from '../../shared/api/traffic.ts';
import type { Capture } from '../capture/capture.ts';
import { Tally } from './tally.ts';
import { TopicTally } from './topic-tally.ts';
import { VersionUse } from './version-use.ts';

/** The counts of one capture. Counting starts when a view first asks. */
export class Statistics {
  readonly versions: VersionUse;

  private readonly capture: Capture;
  private tally: Tally | undefined;
  private topicTally: TopicTally | undefined;

  constructor(capture: Capture) {
    this.capture = capture;
    this.versions = new VersionUse(capture);
  }

  traffic(from: number): Traffic {
    if (this.tally?.slices.first !== from) this.tally = new Tally(this.capture, from);
    return this.tally.traffic();
  }

  topicTraffic(from: number): TopicTraffic {
    if (this.topicTally?.slices.first !== from || this.topicTally.isOutdated())
      this.topicTally = new TopicTally(this.capture, from);
    return this.topicTally.traffic();
  }
}
