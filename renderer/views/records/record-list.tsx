import { Inbox } from 'lucide-react';
import { type KeyboardEvent, memo, type ReactNode } from 'react';
import { shallow } from 'zustand/shallow';
import type { ListedRecord } from '../../../shared/api/record-list.ts';
import type { RowQuery } from '../../../shared/describe/rows.ts';
import { offerRecordFilters } from '../../components/filter/record-filters.ts';
import { Cells, ListGrid } from '../../components/list/list-grid.tsx';
import { useListRows } from '../../components/list/use-list-rows.ts';
import { NoFrames, NoMatches } from '../../components/no-frames.tsx';
import { useCapture } from '../../state/capture.ts';
import { useSelectedRecord } from '../../state/records.ts';
import { selectScope } from '../../state/selection.ts';
import { Button } from '../../ui/button.tsx';
import { Placeholder } from '../../ui/placeholder.tsx';
import { RECORD_COLUMNS } from './record-columns.tsx';
import { RECORDS } from './record-source.ts';
import { showFrame } from './show-frame.ts';

const RecordCells = memo(
  ({ record }: { record: ListedRecord | undefined }): ReactNode => (
    <Cells columns={RECORD_COLUMNS} item={record} onMenu={offerRecordFilters} />
  ),
  // Each page brings a new copy of a record.
  (before, now) => shallow(before.record, now.record),
);

function NoRecords({ query, notKept }: { query: RowQuery; notKept: boolean }): ReactNode {
  const { connections = 0, loading, recording } = useCapture((state) => state.capture) ?? {};
  if (connections === 0 || loading !== null) return <NoFrames />;
  if (query.filter) return <NoMatches of="record" />;
  if (notKept) {
    return (
      <Placeholder icon={<Inbox />} title="The records were not kept">
        <p>They were relayed whole, but this capture leaves their contents out.</p>
      </Placeholder>
    );
  }
  const when = query.from === undefined ? (recording ? ' yet' : '') : ' since you cleared';
  return (
    <Placeholder icon={<Inbox />} title={`No records${when}`}>
      <p>Records show here when a client produces or fetches them.</p>
      {(query.client ?? query.connection) !== undefined && (
        <Button onClick={() => selectScope({})}>Show all traffic</Button>
      )}
    </Placeholder>
  );
}

/** Give it a new `key` with each new query. */
export function RecordList({ query }: { query: RowQuery }): ReactNode {
  const { place } = useSelectedRecord();
  const rows = useListRows(RECORDS, query, place);
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'Enter' && !event.ctrlKey && !event.metaKey && place) showFrame(place.row);
    else rows.onKeyDown(event);
  };
  const notKept = rows.page.state === 'ready' && Boolean(rows.page.value.unsearched?.notKept);
  return (
    <ListGrid
      label="Records"
      columns={RECORD_COLUMNS}
      rows={{ ...rows, onKeyDown }}
      cells={(record) => <RecordCells record={record} />}
      isSelected={({ row, line }) => row === place?.row && line === place.line}
      empty={<NoRecords query={query} notKept={notKept} />}
    />
  );
}
