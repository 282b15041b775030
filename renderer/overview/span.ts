import type { Traffic } from '../../shared/api/traffic.ts';
import { allOf } from '../../shared/filter/write.ts';

/** Milliseconds since the capture began. They stay true when live traffic widens the intervals. */
export interface Span {
  anchor: number;
  head: number;
}

/** The first and last interval of a span. */
export function placesOf({ startMs, intervalMs }: Traffic, { anchor, head }: Span): [number, number] {
  const place = (time: number): number => Math.floor((time - startMs) / intervalMs);
  return [place(Math.min(anchor, head)), place(Math.max(anchor, head))];
}

export function secondsAt({ startMs, intervalMs }: Traffic, place: number): number {
  return (startMs + place * intervalMs) / 1000;
}

export function spanFilter(traffic: Traffic, span: Span): string {
  const [first, last] = placesOf(traffic, span);
  const from = secondsAt(traffic, first);
  return allOf(from > 0 ? `time >= ${from}` : '', `time < ${secondsAt(traffic, last + 1)}`);
}
