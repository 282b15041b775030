// The Overview's table by topic. It has to read every frame, so it is counted only while someone asks for it.
import type { TopicTraffic } from '../../shared/api/traffic.ts';
import { equals } from '../../shared/filter/write.ts';
import type { Capture } from '../capture/capture.ts';
import { CaptureSource } from '../capture/filter-source.ts';
import { ROW } from '../capture/row-index.ts';
import { Slices } from '../capture/slices.ts';
import { count, type Group, Groups, throttleAt, WAITING } from './groups.ts';
import { binOf } from './latencies.ts';

export class TopicTally {
  readonly slices: Slices;

  private readonly capture: Capture;
  /** The filter's own source, so that a line counts just the frames that `topic == NAME` lists. */
  private readonly source: CaptureSource;
  private readonly topics = new Groups<string>((name) => ({ name, filter: equals('topic', name) }));
  private recoveredSeen = 0;

  constructor(capture: Capture, from: number) {
    this.capture = capture;
    this.source = new CaptureSource(capture);
    this.slices = new Slices(from, true);
  }

  /** Whether a topic that was counted under its id has since been named. Ask before each `traffic`. */
  isOutdated(): boolean {
    return this.source.takeFirstChanged() < this.slices.next;
  }

  /** Continues counting for one time slice. */
  traffic(): TopicTraffic {
    const { recoveredRows } = this.capture.diagnoser.errors;
    for (const row of recoveredRows.slice(this.recoveredSeen))
      if (row >= this.slices.first && row < this.slices.next)
        for (const { counts } of this.groupsOf(row)) counts.errors--;
    this.recoveredSeen = recoveredRows.length;
    const counted = this.slices.advance(this.capture.index.rows, (row) => this.add(row));
    return { counted, topics: this.topics.list() };
  }

  /** The topics past the limit share a line, which counts the frame once. */
  private groupsOf(row: number): Set<Group> {
    return new Set(this.source.topics(row).map((topic) => this.topics.of(topic)));
  }

  private add(row: number): void {
    const { index } = this.capture;
    if (index.has(row, ROW.event)) return;
    const latency = WAITING.has(index.apiKey[row]) ? Number.NaN : (index.latency[row] ?? Number.NaN);
    const throttleMs = throttleAt(this.capture, row);
    for (const group of this.groupsOf(row)) {
      count(group.counts, index.flags[row] ?? 0, index.size[row] ?? 0);
      group.maxThrottleMs = Math.max(group.maxThrottleMs, throttleMs);
      if (!Number.isNaN(latency)) group.latencies.add(latency, binOf(latency));
    }
  }
}
