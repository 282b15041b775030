import type { Traffic } from '../../../shared/api/traffic.ts';
import { allOf } from '../../../shared/filter/write.ts';

/**
 * A range on the charts, from where a drag began (`anchor`) to where it is (`head`). In milliseconds since
 * the capture began, so that it stays right when live traffic widens the intervals.
 */
export interface TimeRange {
  anchor: number;
  head: number;
}

/** The first and last interval of a range. */
export function placesOf({ startMs, intervalMs }: Traffic, { anchor, head }: TimeRange): [number, number] {
  const place = (time: number): number => Math.floor((time - startMs) / intervalMs);
  return [place(Math.min(anchor, head)), place(Math.max(anchor, head))];
}

export function secondsAt({ startMs, intervalMs }: Traffic, place: number): number {
  return (startMs + place * intervalMs) / 1000;
}

export function rangeFilter(traffic: Traffic, range: TimeRange): string {
  const [first, last] = placesOf(traffic, range);
  const from = secondsAt(traffic, first);
  return allOf(from > 0 ? `time >= ${from}` : '', `time < ${secondsAt(traffic, last + 1)}`);
}
