// The Overview's numbers. They come from the index: only a throttled response is read.
import type { Counts, Traffic } from '../../shared/api/traffic.ts';
import { equals } from '../../shared/filter/write.ts';
import { apiName, findApi } from '../../shared/protocol/schemas.ts';
import type { Capture } from '../capture/capture.ts';
import { ROW } from '../capture/row-index.ts';
import { Slices } from '../capture/slices.ts';
import { count, type Group, Groups, throttleAt, WAITING } from './groups.ts';
import { binOf } from './latencies.ts';
import { Timeline } from './timeline.ts';

export class Tally {
  readonly slices: Slices;

  private readonly capture: Capture;
  private recoveredSeen = 0;
  private readonly timeline = new Timeline();
  private readonly apis = new Groups<number | null>((key) =>
    key === null
      ? { name: 'Dials, TLS and closes', filter: null }
      : {
          name: apiName(key),
          filter: key < 0 ? null : equals('api', findApi(key)?.name ?? key),
          waits: WAITING.has(key),
        },
  );
  private readonly clients = new Groups<number>((place) => {
    const name = this.capture.clientIds.names[place];
    return { name: name ?? 'No client id', filter: equals('client', name ?? '') };
  });
  private readonly brokers = new Groups<number | string>((key) => ({
    name: typeof key === 'number' ? `broker ${key}` : key,
    filter: equals('broker', key),
  }));

  constructor(capture: Capture, from: number) {
    this.capture = capture;
    this.slices = new Slices(from);
  }

  /** Continues counting for one time slice, and returns the totals so far. */
  traffic(): Traffic {
    this.takeBackRecovered();
    const counted = this.slices.advance(this.capture.index.rows, (row) => this.add(row));
    const { start, width, intervals } = this.timeline;
    return {
      counted,
      startMs: start,
      intervalMs: width,
      intervals: intervals.map((counts) => ({ ...counts })),
      groups: { api: this.apis.list(), client: this.clients.list(), broker: this.brokers.list() },
    };
  }

  /** Some rows were counted as errors before success followed them. */
  private takeBackRecovered(): void {
    const { recoveredRows } = this.capture.diagnoser.errors;
    for (const row of recoveredRows.slice(this.recoveredSeen)) {
      if (row < this.slices.first || row >= this.slices.next) continue;
      this.intervalOf(row).errors--;
      for (const { counts } of [this.apiOf(row), this.clientOf(row), this.brokerOf(row)]) counts.errors--;
    }
    this.recoveredSeen = recoveredRows.length;
  }

  /** Rounded as the filter's `time` is, so that a selected span lists just what was counted in it. */
  private intervalOf(row: number): Counts {
    const { time } = this.capture.index;
    return this.timeline.at(Math.round((time[row] ?? 0) - (time[0] ?? 0)));
  }

  private apiOf(row: number): Group {
    const { index } = this.capture;
    return this.apis.of(index.has(row, ROW.event) ? null : (index.apiKey[row] ?? null));
  }

  private clientOf(row: number): Group {
    return this.clients.of(this.capture.index.client[row] ?? 0);
  }

  private brokerOf(row: number): Group {
    const connection = this.capture.index.connection[row] ?? 0;
    const record = this.capture.connections.get(connection);
    // Only a proxy knows which address was the bootstrap.
    return this.brokers.of(
      record?.nodeId ?? (this.capture.proxyOf(connection) ? 'bootstrap' : (record?.broker ?? '')),
    );
  }

  private add(row: number): void {
    const { index } = this.capture;
    const flags = index.flags[row] ?? 0;
    if (flags & ROW.event && !(flags & ROW.failed)) return;
    const size = index.size[row] ?? 0;
    const api = this.apiOf(row);
    const client = this.clientOf(row);
    const broker = this.brokerOf(row);
    count(this.intervalOf(row), flags, size);
    count(api.counts, flags, size);
    count(client.counts, flags, size);
    count(broker.counts, flags, size);
    const throttleMs = throttleAt(this.capture, row);
    if (throttleMs > 0)
      for (const group of [api, client, broker])
        group.maxThrottleMs = Math.max(group.maxThrottleMs, throttleMs);

    const latency = index.latency[row] ?? Number.NaN;
    if (flags & ROW.event || Number.isNaN(latency)) return;
    const bin = binOf(latency);
    api.latencies.add(latency, bin);
    if (api.waits) return;
    client.latencies.add(latency, bin);
    broker.latencies.add(latency, bin);
  }
}
