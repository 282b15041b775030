import { brokerNames } from '../../shared/filter/broker-names.ts';
import type { SeenValues } from '../../shared/filter/complete.ts';
import { API } from '../../shared/protocol/api-keys.ts';
import type { Capture } from './capture.ts';
import { CaptureSource } from './filter-source.ts';
import { FrameBatches, mayCarryRecords } from './frame-batches.ts';
import { pathsOf } from './record-paths.ts';
import { timeSlice } from './slices.ts';

const MAX_VALUES = 2000;
const MAX_PATH_LENGTH = 200;
/** Of the frames that may carry records, those whose header names and paths are suggested. */
const SAMPLE = { first: 500, thenEvery: 101 };

/**
 * The values that the filter bar suggests. Topics and groups are taken from the frames by which clients look them
 * up.
 */
export class SeenValuesIndex {
  private readonly capture: Capture;
  private readonly topics = new Set<string>();
  private readonly groups = new Set<string>();
  private readonly recordPaths = new Set<string>();
  private next = 0;
  private recordFrames = 0;

  constructor(capture: Capture) {
    this.capture = capture;
  }

  /** Reads on for one slice of time. */
  values(): { seen: SeenValues; complete: boolean } {
    const { index, clientIds, connections } = this.capture;
    const source = new CaptureSource(this.capture);
    const lasts = timeSlice();
    while (this.next < index.rows) {
      const row = this.next++;
      const apiKey = index.apiKey[row];
      if (apiKey === API.Metadata) add(this.topics, source.topics(row));
      else if (apiKey === API.FindCoordinator) add(this.groups, source.groups(row));
      else if (this.isSample(row)) this.addRecordPaths(row);
      else continue;
      if (!lasts()) break;
    }
    const [clients, users, brokers] = [new Set<string>(), new Set<string>(), new Set<string>()];
    add(clients, clientIds.names);
    for (const record of connections.values()) {
      add(users, [record.user]);
      if (!brokers.has(record.broker) || !brokers.has(String(record.nodeId ?? 'bootstrap')))
        add(brokers, brokerNames(record).slice(0, 2));
    }
    const sorted = (values: Set<string>): string[] => [...values].sort();
    return {
      seen: {
        topic: sorted(this.topics),
        group: sorted(this.groups),
        client: sorted(clients),
        user: sorted(users),
        broker: sorted(brokers),
        recordPaths: sorted(this.recordPaths),
      },
      complete: this.next === index.rows,
    };
  }

  private isSample(row: number): boolean {
    if (!mayCarryRecords(this.capture, row)) return false;
    return ++this.recordFrames <= SAMPLE.first || this.recordFrames % SAMPLE.thenEvery === 0;
  }

  /** From the first record of each topic in the frame. */
  private addRecordPaths(row: number): void {
    const frame = new FrameBatches(this.capture, row);
    for (const setIndex of new Map(frame.sets.map(({ topic }, at) => [topic, at])).values()) {
      const { set, batch } = frame.open({ setIndex, start: 0, line: 0, before: 0 });
      const [record] = batch.header?.control ? [] : batch.records();
      if (!record) continue;
      const headers = record.headers.map(({ key }) => key && `header.${key}`);
      const paths = [...headers, ...pathsOf(this.capture, set.topic, record).keys()];
      add(
        this.recordPaths,
        paths.filter(({ length }) => length <= MAX_PATH_LENGTH),
      );
    }
  }
}

function add(set: Set<string>, values: readonly (string | null | undefined)[]): void {
  for (const value of values) if (value && set.size < MAX_VALUES) set.add(value);
}
