// The lines of the Overview's tables.
import type { Counts, TrafficGroup } from '../../shared/api/traffic.ts';
import { decodeFrame } from '../../shared/capture/decode.ts';
import { printable } from '../../shared/format.ts';
import { MAX_TRAFFIC_GROUPS } from '../../shared/limits.ts';
import { findApiNamed } from '../../shared/protocol/schemas.ts';
import { asNumber } from '../../shared/protocol/value.ts';
import type { Capture } from '../capture/capture.ts';
import { ROW } from '../capture/row-index.ts';
import { Latencies } from './latencies.ts';
import { noCounts } from './timeline.ts';

/** A broker holds these until there are records, or until the rest of the group has come. */
export const WAITING = new Set(
  ['Fetch', 'ShareFetch', 'JoinGroup', 'SyncGroup'].map((name) => findApiNamed(name)?.key),
);
const SLOW_P95_MS = 1000;

type Naming = Pick<TrafficGroup, 'name' | 'filter'> & { waits?: boolean };

export interface Group extends Naming {
  counts: Counts;
  latencies: Latencies;
  maxThrottleMs: number;
}

export class Groups<Key> {
  private readonly groups = new Map<Key | undefined, Group>();
  private readonly name: (key: Key) => Naming;

  constructor(name: (key: Key) => Naming) {
    this.name = name;
  }

  of(key: Key): Group {
    const full = this.groups.size >= MAX_TRAFFIC_GROUPS;
    const known = this.groups.get(key) ?? (full ? this.groups.get(undefined) : undefined);
    if (known) return known;
    const naming = full ? { name: 'All others', filter: null } : this.name(key);
    const group = {
      waits: false,
      ...naming,
      counts: noCounts(),
      latencies: new Latencies(),
      maxThrottleMs: 0,
    };
    this.groups.set(full ? undefined : key, group);
    return group;
  }

  list(): TrafficGroup[] {
    return [...this.groups.values()]
      .map(({ name, filter, waits, counts, latencies, maxThrottleMs }): TrafficGroup => {
        const latency = latencies.summary();
        const pace = waits ? 'waits' : latency && latency.p95 >= SLOW_P95_MS ? 'slow' : 'normal';
        return { name: printable(name, 200), filter, ...counts, latency, pace, maxThrottleMs };
      })
      .sort((one, other) => other.requests - one.requests);
  }
}

export function count(counts: Counts, flags: number, size: number): void {
  counts.bytes += size;
  if (!(flags & (ROW.response | ROW.event))) counts.requests++;
  if (flags & ROW.failed) counts.errors++;
}

/** Reads the frame only if the index says that it has a throttle time. */
export function throttleAt(capture: Capture, row: number): number {
  const frame = capture.index.has(row, ROW.throttled) ? capture.frameAt(row) : undefined;
  return frame ? (asNumber(decodeFrame(frame).body.ThrottleTimeMs) ?? 0) : 0;
}
