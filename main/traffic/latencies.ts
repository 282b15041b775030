import type { TrafficGroup } from '../../shared/api/traffic.ts';

const SHORTEST_MS = 0.01;
/** Each bin is 2% wider than the last, so its middle is within 1% of all that it holds. */
const GROWTH = Math.log(1.02);
/** Up to a day. */
const BINS = 1160;

export function binOf(milliseconds: number): number {
  return Math.min(BINS - 1, Math.floor(Math.log(Math.max(1, milliseconds / SHORTEST_MS)) / GROWTH));
}

/** Percentiles of any number of latencies, in fixed memory. */
export class Latencies {
  private readonly bins = new Uint32Array(BINS);
  private count = 0;
  private min = Infinity;
  private max = 0;

  /** One latency goes into several of these, so the caller finds its bin once. */
  add(milliseconds: number, bin: number): void {
    this.bins[bin] = (this.bins[bin] ?? 0) + 1;
    this.count++;
    this.min = Math.min(this.min, milliseconds);
    this.max = Math.max(this.max, milliseconds);
  }

  summary(): TrafficGroup['latency'] {
    if (this.count === 0) return null;
    return { p50: this.percentile(50), p95: this.percentile(95), p99: this.percentile(99), max: this.max };
  }

  /** By nearest rank. */
  private percentile(percent: number): number {
    let left = Math.ceil((this.count * percent) / 100);
    if (left === this.count) return this.max;
    let bin = -1;
    while (left > 0) left -= this.bins[++bin] ?? left;
    return Math.min(this.max, Math.max(this.min, SHORTEST_MS * Math.exp((bin + 0.5) * GROWTH)));
  }
}
