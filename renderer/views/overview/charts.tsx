import { type KeyboardEvent, type PointerEvent, type ReactNode, useState } from 'react';
import type { Counts, Traffic } from '../../../shared/api/traffic.ts';
import { counted, formatBytes, formatDuration } from '../../../shared/format.ts';
import { showFrames } from '../../state/filter.ts';
import { placesOf, rangeFilter, secondsAt, type TimeRange } from './time-range.ts';

/** A short capture does not get bars as wide as the window. */
const MIN_SLOTS = 30;
const TICKS = 5;
/** Of the chart's height, so that one error beside thousands still shows. */
const MIN_BAR = 0.04;

interface Series {
  measure: keyof Counts;
  title: string;
  text(amount: number): string;
}

const SERIES: Series[] = [
  { measure: 'requests', title: 'Requests', text: (amount) => counted(amount, 'request') },
  { measure: 'bytes', title: 'Bytes', text: formatBytes },
  { measure: 'errors', title: 'Errors', text: (amount) => counted(amount, 'error') },
];

function sum(intervals: Counts[], measure: keyof Counts): number {
  return intervals.reduce((total, counts) => total + counts[measure], 0);
}

function Chart(props: {
  series: Series;
  traffic: Traffic;
  slots: number;
  places: [number, number] | null;
}): ReactNode {
  const { series, traffic, slots, places } = props;
  const { measure, title, text } = series;
  const amounts = traffic.intervals.map((counts) => counts[measure]);
  const peak = Math.max(0, ...amounts);
  const bars = amounts.map((amount, place) =>
    amount > 0 ? `M${place + 0.08} 1v-${Math.max(MIN_BAR, amount / peak)}h.84V1z` : '',
  );
  return (
    <div className={`chart chart-${measure}`}>
      <p>
        <strong>{title}</strong>
        <span className="muted">{text(sum(traffic.intervals, measure))} in all</span>
        {peak > 0 && (
          <span className="chart-peak muted">
            peak {text(peak)} in {formatDuration(traffic.intervalMs)}
          </span>
        )}
      </p>
      <svg viewBox={`0 0 ${slots} 1`} preserveAspectRatio="none" aria-hidden="true">
        {places && <rect x={places[0]} width={places[1] - places[0] + 1} height={1} />}
        <path d={bars.join('')} />
      </svg>
    </div>
  );
}

function rangeText(traffic: Traffic, [first, last]: [number, number]): string {
  const within = traffic.intervals.slice(first, last + 1);
  const amounts = SERIES.map(({ measure, text }) => text(sum(within, measure)));
  return `${secondsAt(traffic, first)} s to ${secondsAt(traffic, last + 1)} s: ${amounts.join(', ')}`;
}

export function Charts({ traffic }: { traffic: Traffic }): ReactNode {
  const [range, setRange] = useState<TimeRange | null>(null);
  const { startMs, intervalMs, intervals } = traffic;
  const slots = Math.max(MIN_SLOTS, intervals.length);
  const places = range && placesOf(traffic, range);
  const headPlace = range ? Math.floor((range.head - startMs) / intervalMs) : -1;

  const moveTo = (place: number, extend: boolean): void => {
    const head = startMs + Math.max(0, Math.min(intervals.length - 1, place)) * intervalMs;
    setRange((before) => ({ anchor: extend && before ? before.anchor : head, head }));
  };
  const point = (event: PointerEvent<HTMLElement>, extend: boolean): void => {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    moveTo(Math.floor(((event.clientX - left) / width) * slots), extend);
  };
  const dragging = (event: PointerEvent<HTMLElement>): boolean =>
    event.currentTarget.hasPointerCapture(event.pointerId);
  const select = (): void => {
    if (range) showFrames(rangeFilter(traffic, range));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const moves: Record<string, number> = {
      ArrowLeft: headPlace - 1,
      ArrowRight: headPlace + 1,
      Home: 0,
      End: slots,
    };
    const place = moves[event.key];
    if (place !== undefined) moveTo(place, event.shiftKey);
    else if (event.key === 'Enter') select();
    else if (event.key === 'Escape') setRange(null);
    else return;
    event.preventDefault();
  };

  const tickEvery = Math.ceil(slots / TICKS / 5) * 5;
  const ticks = Array.from({ length: Math.ceil((slots * 0.95) / tickEvery) }, (_, tick) => tick * tickEvery);
  return (
    <div className="charts">
      <div
        className="charts-plot"
        role="slider"
        tabIndex={0}
        aria-label="Traffic over time"
        aria-valuemin={0}
        aria-valuemax={intervals.length - 1}
        aria-valuenow={Math.max(0, headPlace)}
        aria-valuetext={places ? rangeText(traffic, places) : 'No span selected'}
        onKeyDown={onKeyDown}
        onPointerDown={(event) => {
          if (event.button !== 0) return;
          event.currentTarget.setPointerCapture(event.pointerId);
          point(event, false);
        }}
        onPointerMove={(event) => point(event, dragging(event))}
        onPointerUp={(event) => dragging(event) && select()}
        onPointerLeave={() => setRange(null)}
      >
        {SERIES.map((series) => (
          <Chart key={series.measure} series={series} traffic={traffic} slots={slots} places={places} />
        ))}
        <div className="chart-axis muted">
          {ticks.map((place) => (
            <span key={place} style={{ left: `${(place / slots) * 100}%` }}>
              {secondsAt(traffic, place)} s
            </span>
          ))}
        </div>
      </div>
      <p className="field-note">
        {places
          ? rangeText(traffic, places)
          : 'Drag over a span to list its frames. By keyboard: the arrows, Shift to extend, then Enter.'}
      </p>
    </div>
  );
}
