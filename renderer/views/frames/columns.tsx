import { ArrowLeft, ArrowRight, Dot } from 'lucide-react';
import type { ReactNode } from 'react';
import { connectionLabel, NO_CONNECTION, type Row } from '../../../shared/describe/rows.ts';
import { formatBytes, formatDuration, printable } from '../../../shared/format.ts';
import type { Column } from '../../components/list/list-source.ts';
import { TIME_COLUMN } from '../../components/list/time-column.tsx';
import { RowBadges, rowTitle } from '../../ui/row-labels.tsx';

const ARROWS = {
  client: <ArrowRight className="from-client" role="img" aria-label="From client" />,
  broker: <ArrowLeft role="img" aria-label="From broker" />,
  kaftap: <Dot role="img" aria-label="From Kaftap" />,
};

function sender(row: Row): keyof typeof ARROWS {
  if (row.kind === 'event') return row.from;
  return row.direction === 'request' ? 'client' : 'broker';
}

function message(row: Row): ReactNode {
  const tone =
    row.kind === 'frame' || row.connection === NO_CONNECTION ? '' : row.failed ? 'tone-error' : 'muted';
  return <span className={`clipped ${tone}`}>{printable(rowTitle(row))}</span>;
}

function summary(row: Row): ReactNode {
  return (
    <>
      <RowBadges row={row} brief />
      <span className="clipped" title={row.summary}>
        {row.summary}
      </span>
    </>
  );
}

export const COLUMNS: Column<Row>[] = [
  TIME_COLUMN,
  { id: 'connection', title: 'Conn', cell: connectionLabel },
  {
    id: 'direction',
    title: <span className="screen-reader-only">Direction</span>,
    fixed: true,
    cell: (row) => ARROWS[sender(row)],
  },
  { id: 'message', title: 'Message', cell: message },
  { id: 'size', title: 'Size', cell: (row) => row.kind === 'frame' && formatBytes(row.size) },
  { id: 'latency', title: 'Latency', cell: (row) => row.latency !== null && formatDuration(row.latency) },
  { id: 'summary', title: 'Summary', fixed: true, cell: summary },
];
