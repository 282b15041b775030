import type { ReactNode } from 'react';
import type { ListedRecord } from '../../../shared/api/record-list.ts';
import { OUTCOME_NOTES } from '../../../shared/records/fate.ts';
import type { Column } from '../../components/list/list-source.ts';
import { TIME_COLUMN } from '../../components/list/time-column.tsx';
import { Badge } from '../../ui/badge.tsx';

function clipped(text: string): ReactNode {
  return (
    <span className="clipped" title={text}>
      {text}
    </span>
  );
}

function offset({ logOffset }: ListedRecord): ReactNode {
  return logOffset ?? <span className="muted">none</span>;
}

/** The notes stand here, where their width moves no other column. */
function value(record: ListedRecord): ReactNode {
  const silence = record.logOffset === null && OUTCOME_NOTES[record.outcome];
  return (
    <>
      {record.error && <Badge tone="error">{record.error}</Badge>}
      {silence && <Badge tone="neutral">{silence}</Badge>}
      {record.aborted && (
        <Badge tone="warning" hint="Its transaction was aborted">
          aborted
        </Badge>
      )}
      {record.outcome === 'skipped' && (
        <Badge tone="neutral" hint="The consumer drops it: it only came along in its batch">
          skipped
        </Badge>
      )}
      {clipped(record.value)}
    </>
  );
}

export const RECORD_COLUMNS: Column<ListedRecord>[] = [
  TIME_COLUMN,
  {
    id: 'way',
    title: 'Direction',
    fixed: true,
    cell: ({ direction }) => (
      <span className={direction === 'produced' ? 'from-client' : 'muted'}>{direction}</span>
    ),
  },
  { id: 'client', title: 'Client', cell: ({ client }) => clipped(client) },
  { id: 'topic', title: 'Topic', cell: ({ topic }) => clipped(topic) },
  { id: 'partition', title: 'Partition', cell: ({ partition }) => partition },
  { id: 'offset', title: 'Offset', fixed: true, cell: offset },
  {
    id: 'key',
    title: 'Key',
    cell: ({ key }) => (key === null ? <span className="muted">null</span> : clipped(key)),
  },
  { id: 'value', title: 'Value', fixed: true, cell: value },
];
