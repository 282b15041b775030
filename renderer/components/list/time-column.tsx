import type { ReactNode } from 'react';
import { formatTime } from '../../../shared/format.ts';
import type { Column } from './list-source.ts';

function time(row: { time: number }, startedAt: number | null): ReactNode {
  if (startedAt !== null) return ((row.time - startedAt) / 1000).toFixed(3);
  const text = formatTime(row.time, true);
  return (
    <span className="clipped" title={`${text} UTC`}>
      {text}
    </span>
  );
}

export const TIME_COLUMN: Column<{ time: number }> = { id: 'time', title: 'Time', cell: time };
