// What the Overview and Versions views show.

import type { VersionMode } from '../options/proxy-options.ts';
import type { VersionRange } from '../protocol/definition.ts';
import type { Outcome } from './engine.ts';
import type { NamedCapture } from './named-capture.ts';

export interface Counts {
  requests: number;
  /** In both directions. */
  bytes: number;
  /** Rows that the filter `status == failed` lists. */
  errors: number;
}

export interface TrafficGroup extends Counts {
  name: string;
  /** Selects the group's frames. Null where no filter can, as for the line that gathers the groups past the limit. */
  filter: string | null;
  /** Milliseconds; the percentiles are within 1%. Null when no answer was timed. */
  latency: { p50: number; p95: number; p99: number; max: number } | null;
  /** `waits`: the broker holds such requests on purpose, so their latency says nothing of its speed. */
  pace: 'normal' | 'slow' | 'waits';
  /** The longest wait that a quota imposed after a response, or 0. Latency leaves it out. */
  maxThrottleMs: number;
}

export type Grouping = 'api' | 'client' | 'broker';

export interface Traffic {
  /** The share of the capture counted so far, from 0 to 1. Ask again while it is below 1. */
  counted: number;
  /** Where the first interval starts, in milliseconds since the capture began. */
  startMs: number;
  intervalMs: number;
  intervals: Counts[];
  /** Busiest first. */
  groups: Record<Grouping, TrafficGroup[]>;
}

export interface TopicTraffic {
  /** As in `Traffic`. */
  counted: number;
  /** Busiest first. A frame about several topics counts in full for each. */
  topics: TrafficGroup[];
}

export interface ApiVersionsRow {
  key: number;
  name: string;
  /** Null when the broker does not list the API. */
  offered: VersionRange | null;
  /** What the last client to ask was told. Null when the API was not listed to it. */
  shown: VersionRange | null;
  reasons: string[];
  /** What the next connection will be told, if that is something else. */
  next?: VersionRange | null;
  /** As it would be typed, such as `3..9`; empty for none. */
  cap: string;
  /** The versions that Kafka 4 no longer accepts. */
  removed: VersionRange | null;
  /** `filter` selects the client's frames. */
  used: { client: string; filter: string; version: number; requests: number; removed: boolean }[];
}

export interface VersionTable {
  counted: number;
  /** Those that answered ApiVersions, each with the last connection on which it did. */
  brokers: { address: string; title: string; connection: number }[];
  /** The address of the one whose ranges these are. */
  broker: string | null;
  /** Null for traffic that did not pass through Kaftap. */
  mode: VersionMode | null;
  apis: ApiVersionsRow[];
}

export interface TrafficApi {
  /** Counts the rows from `from` on. */
  traffic(from: number): Promise<Traffic>;
  topicTraffic(from: number): Promise<TopicTraffic>;
  /** Without an address, for the broker that answered last. */
  versions(broker: string | null): Promise<VersionTable>;
  /** For new connections of the running proxy. `range` is as after the `=` of `--cap`; empty removes the cap. */
  setCap(apiKey: number, range: string, capture: NamedCapture): Promise<Outcome>;
}
