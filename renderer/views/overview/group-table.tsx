import { ArrowDown } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { TrafficGroup } from '../../../shared/api/traffic.ts';
import { formatBytes, formatDuration } from '../../../shared/format.ts';
import { showFrames } from '../../state/filter.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';

interface Column {
  title: string;
  value(group: TrafficGroup): number | undefined;
  text(value: number): string;
}

const whole = (value: number): string => value.toLocaleString('en-US');

const COLUMNS: Column[] = [
  { title: 'Requests', value: ({ requests }) => requests, text: whole },
  { title: 'Errors', value: ({ errors }) => errors, text: whole },
  { title: 'Bytes', value: ({ bytes }) => bytes, text: formatBytes },
  ...(['p50', 'p95', 'p99', 'max'] as const).map(
    (title): Column => ({
      title,
      value: ({ latency }) => latency?.[title],
      text: formatDuration,
    }),
  ),
  { title: 'Max throttle', value: ({ maxThrottleMs }) => maxThrottleMs || undefined, text: formatDuration },
];

function Amount({ group, column }: { group: TrafficGroup; column: Column }): ReactNode {
  const value = column.value(group);
  const { filter, name } = group;
  if (value === undefined) return <span className="muted">–</span>;
  if (column.title !== 'Errors' || value === 0) return column.text(value);
  const errors = <span className="tone-error">{column.text(value)}</span>;
  if (filter === null) return errors;
  return (
    <Button
      look="link"
      aria-label={`${value}: show the errors of ${name}`}
      onClick={() => showFrames(filter, 'status == failed')}
    >
      {errors}
    </Button>
  );
}

function GroupRow({ group }: { group: TrafficGroup }): ReactNode {
  const { name, filter, pace, maxThrottleMs } = group;
  return (
    <tr>
      <th scope="row">
        {filter === null ? (
          name
        ) : (
          <button
            type="button"
            className="group-name"
            title="List these frames"
            onClick={() => showFrames(filter)}
          >
            {name}
          </button>
        )}{' '}
        {pace === 'slow' && (
          <Badge tone="warning" hint="At least one response in twenty takes a second or more">
            slow
          </Badge>
        )}{' '}
        {maxThrottleMs > 0 && (
          <Badge
            tone="warning"
            hint="A quota made the client wait after a response. Latency does not show that wait"
          >
            throttled
          </Badge>
        )}{' '}
        {pace === 'waits' && (
          <Badge
            tone="neutral"
            hint="The broker delays these responses on purpose, until it has something to return"
          >
            waits by design
          </Badge>
        )}
      </th>
      {COLUMNS.map((column) => (
        <td key={column.title} className="mono">
          <Amount group={group} column={column} />
        </td>
      ))}
    </tr>
  );
}

export function GroupTable({ title, groups }: { title: string; groups: TrafficGroup[] }): ReactNode {
  const [order, setOrder] = useState(COLUMNS[0]);
  const rank = (group: TrafficGroup): number => order?.value(group) ?? -1;
  return (
    <table className="data-table group-table" aria-label={`Traffic by ${title}`}>
      <thead>
        <tr>
          <th scope="col">{title}</th>
          {COLUMNS.map((column) => (
            <th key={column.title} scope="col" aria-sort={column === order ? 'descending' : undefined}>
              <button type="button" onClick={() => setOrder(column)}>
                {column === order && <ArrowDown />} {column.title}
              </button>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {groups
          .toSorted((one, other) => rank(other) - rank(one))
          .map((group) => (
            <GroupRow key={group.filter ?? group.name} group={group} />
          ))}
      </tbody>
    </table>
  );
}
