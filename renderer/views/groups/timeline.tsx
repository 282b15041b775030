import { LogIn, LogOut, Unplug, X, ZoomIn, ZoomOut } from 'lucide-react';
import { type CSSProperties, type KeyboardEvent, type ReactNode, useState } from 'react';
import type { GroupTimeline, Lane, LaneItem } from '../../../shared/diagnosis/diagnoser/group-timeline.ts';
import { formatDuration } from '../../../shared/format.ts';
import { showFrame } from '../../state/findings.ts';
import { Button } from '../../ui/button.tsx';
import { formatClock } from '../../ui/text.ts';

const MAX_ZOOM = 64;
const TICKS_PER_SCREEN = 8;
const TICK_STEPS_MS = [
  1, 2, 5, 10, 20, 50, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 3e4, 6e4, 12e4, 3e5, 6e5, 18e5, 36e5,
];

const ICONS: Partial<Record<LaneItem['kind'], ReactNode>> = {
  join: <LogIn />,
  leave: <LogOut />,
  evicted: <X />,
  refused: <X />,
  disconnected: <Unplug />,
};

const LEGEND: [LaneItem['kind'], string][] = [
  ['holding', 'partitions held'],
  ['idle', 'none held'],
  ['joining', 'joining'],
  ['silence', 'no heartbeat'],
  ['commit', 'commit'],
  ['join', 'join'],
  ['leave', 'leave'],
  ['evicted', 'evicted or refused'],
  ['disconnected', 'closed'],
];

type Place = (start: number, end?: number) => CSSProperties;

/** A track is one stop for Tab, and the arrow keys move along it. */
function moveFocus({ key, target }: KeyboardEvent): void {
  if (!(target instanceof HTMLElement) || (key !== 'ArrowLeft' && key !== 'ArrowRight')) return;
  const next = key === 'ArrowLeft' ? target.previousElementSibling : target.nextElementSibling;
  if (next instanceof HTMLElement) next.focus();
}

interface MarkProps {
  className: string;
  style: CSSProperties;
  text: string;
  time: number;
  frame: number;
  isFirst: boolean;
  onPoint(text: string | null): void;
  children?: ReactNode;
}

function Mark({ className, style, text, time, frame, isFirst, onPoint, children }: MarkProps): ReactNode {
  const words = `${formatClock(time)} · ${text} · frame ${frame}`;
  return (
    <button
      type="button"
      className={className}
      style={style}
      aria-label={words}
      tabIndex={isFirst ? 0 : -1}
      onClick={() => showFrame(frame)}
      onKeyDown={moveFocus}
      onFocus={() => onPoint(words)}
      onBlur={() => onPoint(null)}
      onPointerEnter={() => onPoint(words)}
      onPointerLeave={() => onPoint(null)}
    >
      {children}
    </button>
  );
}

function MemberLane({
  lane,
  place,
  onPoint,
}: {
  lane: Lane;
  place: Place;
  onPoint: MarkProps['onPoint'];
}): ReactNode {
  const { name, software, instanceId, memberId, items } = lane;
  return (
    <li className="timeline-row timeline-lane" aria-label={name}>
      <p className="timeline-name" title={memberId ? `${name}\nMember id: ${memberId}` : name}>
        <strong>{name}</strong>
        <span className="muted">{[instanceId, software].filter(Boolean).join(' · ')}</span>
      </p>
      <div className="timeline-track">
        {items.map(({ kind, start, end, frame, text, label, generation }, index) => (
          <Mark
            key={`${kind} ${frame} ${start}`}
            className={`timeline-item timeline-${kind}`}
            style={place(start, ICONS[kind] || kind === 'commit' ? undefined : end)}
            text={`${name}: ${text}`}
            time={start}
            frame={frame}
            isFirst={index === 0}
            onPoint={onPoint}
          >
            {ICONS[kind] ??
              (label && (
                <span className="timeline-label">
                  {generation !== undefined && <b>{generation}</b>}
                  {label}
                </span>
              ))}
          </Mark>
        ))}
      </div>
    </li>
  );
}

function ticksOf(duration: number, zoom: number): number[] {
  const least = duration / (TICKS_PER_SCREEN * zoom);
  const step = TICK_STEPS_MS.find((each) => each >= least) ?? Math.ceil(least / 36e5) * 36e5;
  return Array.from({ length: Math.ceil((duration - step / 3) / step) }, (_, index) => index * step);
}

/** Such as "2:30.5", which stays exact where "2.5 min" would not. */
function tickText(time: number): string {
  if (time < 60_000) return `${time / 1000} s`;
  const seconds = (time % 60_000) / 1000;
  return `${Math.floor(time / 60_000)}:${seconds < 10 ? '0' : ''}${seconds}`;
}

export function Timeline({ timeline }: { timeline: GroupTimeline }): ReactNode {
  const { start, end, lanes, rebalances, generationWord } = timeline;
  const [zoom, setZoom] = useState(1);
  const [pointed, setPointed] = useState<string | null>(null);
  const percent = (time: number): string => `${(100 * time) / (end - start)}%`;
  const place: Place = (from, to) => ({
    left: percent(from - start),
    width: to === undefined ? undefined : percent(to - from),
  });
  const drawn = rebalances.filter((rebalance) => rebalance.start >= start && rebalance.start <= end);
  return (
    <section className="timeline" aria-label="Timeline">
      <header className="timeline-header">
        <h2 className="section-title">Timeline</h2>
        <span className="timeline-pointed clipped">
          {pointed ?? (
            <span className="muted">
              {formatDuration(end - start)} from {formatClock(start)}. Point at a mark to read it; click for
              its frame.
            </span>
          )}
        </span>
        <Button look="quiet" aria-label="Zoom out" disabled={zoom === 1} onClick={() => setZoom(zoom / 2)}>
          <ZoomOut />
        </Button>
        <Button
          look="quiet"
          aria-label="Zoom in"
          disabled={zoom === MAX_ZOOM}
          onClick={() => setZoom(zoom * 2)}
        >
          <ZoomIn />
        </Button>
      </header>
      <div className="timeline-scroller">
        <div className="timeline-chart" style={{ width: `${100 * zoom}%` }}>
          <div className="timeline-backdrop" aria-hidden>
            {ticksOf(end - start, zoom).map((time) => (
              <span key={time} className="timeline-tick" style={place(start + time)}>
                {tickText(time)}
              </span>
            ))}
            {drawn.map((each) => (
              <span key={each.number} className="timeline-band" style={place(each.start, each.end ?? end)} />
            ))}
          </div>
          <div className="timeline-row timeline-rebalances">
            <p className="timeline-name muted">Rebalances</p>
            <div className="timeline-track">
              {drawn.map(({ number, cause, frame, start: time }, index) => (
                <Mark
                  key={number}
                  className="timeline-item rebalance-number"
                  style={place(time)}
                  text={`Rebalance ${number}: ${cause}`}
                  time={time}
                  frame={frame}
                  isFirst={index === 0}
                  onPoint={setPointed}
                >
                  {number}
                </Mark>
              ))}
            </div>
          </div>
          <ul>
            {lanes.map((lane) => (
              <MemberLane key={lane.name} lane={lane} place={place} onPoint={setPointed} />
            ))}
          </ul>
        </div>
      </div>
      <ul className="timeline-legend muted" aria-label="Legend">
        {LEGEND.map(([kind, text]) => (
          <li key={kind}>
            <span className={`timeline-${kind}`}>{ICONS[kind]}</span>
            {kind === 'holding' ? `${generationWord.toLowerCase()} and ${text}` : text}
          </li>
        ))}
      </ul>
    </section>
  );
}
