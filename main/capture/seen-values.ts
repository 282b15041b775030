import type { SeenValues } from '../../shared/filter/complete.ts';
import { API } from '../../shared/protocol/api-keys.ts';
import type { Capture } from './capture.ts';
import { brokerNames, CaptureSource } from './filter-source.ts';
import { timeSlice } from './slices.ts';

const MAX_VALUES = 2000;

/**
 * The values that the filter bar suggests. Topics and groups are taken from the frames by which clients look them
 * up.
 */
export class SeenValuesIndex {
  private readonly capture: Capture;
  private readonly topics = new Set<string>();
  private readonly groups = new Set<string>();
  private next = 0;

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
      },
      complete: this.next === index.rows,
    };
  }
}

function add(set: Set<string>, values: readonly (string | null | undefined)[]): void {
  for (const value of values) if (value && set.size < MAX_VALUES) set.add(value);
}
