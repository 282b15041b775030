// A group's timeline in a report: its blocks, and the picture in each form.
import type { GroupTimeline, LaneItem } from '../diagnosis/diagnoser/group-timeline.ts';
import { formatDuration } from '../format.ts';
import { MAX_REPORT_GROUP_LINES } from '../limits.ts';
import type { Block } from './blocks.ts';

const SIGNS: Partial<Record<LaneItem['kind'], string>> = {
  leave: '■',
  evicted: '✕',
  refused: '✕',
  disconnected: '○',
};

export const TIMELINE_STYLE = `
.lane { display: grid; grid-template-columns: 11rem 1fr; gap: .6em; align-items: center; font-size: .8em; overflow-wrap: anywhere }
.track { position: relative; height: 1.8em; margin: .2em 0; border-bottom: 1px solid var(--line) }
.track span { position: absolute; top: 0; min-width: 2px; height: 1.6em; overflow: hidden; white-space: nowrap; text-indent: .4em }
.track .holding { background: color-mix(in srgb, var(--ok) 20%, transparent); box-shadow: inset 2px 0 var(--ok) }
.track .idle { background: var(--side) } .track .joining { background: var(--warning) }
.track .silence { top: 1.3em; height: .3em; background: var(--error) }
.track .leave, .track .evicted, .track .refused, .track .disconnected { z-index: 1; margin-left: -.45em; text-indent: 0 }
.track .evicted, .track .refused { color: var(--error); font-weight: 700 }
`;

function isDrawn({ kind }: LaneItem): boolean {
  return kind !== 'commit' && kind !== 'join';
}

export function groupBlocks(timeline: GroupTimeline): Block[] {
  const { name, description, generationWord, start, lanes, notes } = timeline;
  const rebalances = timeline.rebalances
    .slice(-MAX_REPORT_GROUP_LINES)
    .map((line) => [
      String(line.number),
      `+${formatDuration(Math.max(0, line.start - start))}`,
      line.cause,
      String(line.generation ?? ''),
      line.end === null ? 'did not end' : formatDuration(line.end - line.start),
      line.stoppedMs === null ? '' : formatDuration(line.stoppedMs),
      String(line.frame),
    ]);
  const columns = ['Rebalance', 'At', 'Started because', generationWord, 'Took', 'Work stopped', 'Frame'];
  const drawn = lanes
    .slice(-MAX_REPORT_GROUP_LINES)
    .map((lane) => ({ ...lane, items: lane.items.filter(isDrawn).slice(-4 * MAX_REPORT_GROUP_LINES) }));
  const isCut =
    drawn.flatMap(({ items }) => items).length < lanes.flatMap(({ items }) => items).filter(isDrawn).length;
  return [
    { kind: 'heading', level: 3, text: `Group ${name}` },
    {
      kind: 'sentence',
      text: [
        `${description.replaceAll('`', "'")}.`,
        ...notes,
        ...(isCut ? ['Only the latest members and events are drawn.'] : []),
      ].join(' '),
    },
    { kind: 'timeline', start, end: timeline.end, lanes: drawn },
    ...(rebalances.length > 0 ? [{ kind: 'table' as const, columns, rows: rebalances }] : []),
  ];
}

type Timeline = Extract<Block, { kind: 'timeline' }>;

export function timelineMarkup({ start, end, lanes }: Timeline, escaped: (text: string) => string): string {
  const percent = (time: number): string => `${((100 * time) / (end - start)).toFixed(2)}%`;
  const item = (each: LaneItem): string => {
    const sign = SIGNS[each.kind];
    const place = `left:${percent(each.start - start)}${sign ? '' : `;width:${percent(each.end - each.start)}`}`;
    const label = each.kind === 'joining' ? '' : (each.label ?? '');
    return `<span class="${each.kind}" style="${place}" title="${escaped(`${each.text} (frame ${each.frame})`)}">${sign ?? escaped(label)}</span>`;
  };
  const rows = lanes.map(
    ({ name, items }) =>
      `<div class="lane">${escaped(name)}<div class="track">${items.map(item).join('')}</div></div>`,
  );
  const legend = `${formatDuration(end - start)} in all. Green: partitions held. Amber: joining. Red line: no heartbeat. ■ leave, ✕ evicted or refused, ○ connection closed.`;
  return `<figure>${rows.join('\n')}<p class="kaftap">${legend}</p></figure>`;
}

/** The statements of a Mermaid Gantt chart. */
export function timelineStatements({ lanes }: Timeline): string[] {
  // A chart has no way to quote, so any sign that could mean something to it becomes a space.
  const escaped = (text: string): string => text.slice(0, 200).replace(/[^\p{L}\p{N} .,_[\]-]+/gu, ' ');
  const tags: Partial<Record<LaneItem['kind'], string>> = {
    holding: 'active, ',
    idle: 'done, ',
    joining: '',
    silence: 'crit, ',
  };
  // A line that starts with a word from the wire could be taken for a keyword, so each starts with its frame.
  const task = ({ kind, frame, text, start, end }: LaneItem): string =>
    `${frame}. ${escaped(text)} :${tags[kind] ?? 'milestone, '}${Math.round(start)}, ${Math.round(end)}`;
  return [
    'dateFormat x',
    'axisFormat %H:%M:%S',
    'todayMarker off',
    ...lanes.flatMap(({ name, items }) => [`section ${escaped(name)}`, ...items.map(task)]),
  ];
}
