// The Records tab: the records of all frames as one list, and the selected one with the way that it went.
import './records-view.css';
import { Copy, Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { FilterBar } from '../../components/filter/filter-bar.tsx';
import { ListTools } from '../../components/list/list-tools.tsx';
import { listKey, useRowQuery } from '../../state/list.ts';
import type { View } from '../../state/navigation.ts';
import { useSelectedRecord } from '../../state/records.ts';
import { Button } from '../../ui/button.tsx';
import { Split } from '../../ui/split.tsx';
import { copyRecords, exportRecords } from './commands.ts';
import { RecordList } from './record-list.tsx';
import { RecordPane } from './record-pane.tsx';
import { RECORDS } from './record-source.ts';

function RecordsView(): ReactNode {
  const query = useRowQuery();
  const { place } = useSelectedRecord();
  const list = (
    <div className="column">
      <div className="records-bar">
        <FilterBar query={query} source={RECORDS} example="key == order-17, or value ~ paid" />
        <Button look="quiet" title={copyRecords.title} onClick={copyRecords.run}>
          <Copy /> Copy list
        </Button>
        <Button look="quiet" title={exportRecords.title} onClick={exportRecords.run}>
          <Download /> Export list…
        </Button>
      </div>
      <RecordList key={listKey(query)} query={query} />
    </div>
  );
  return (
    <Split
      id="records"
      label="Resize the record's pane"
      orientation="vertical"
      first={{ content: list, minSize: 110 }}
      second={{ content: place && <RecordPane place={place} />, defaultSize: '52%', minSize: 80 }}
    />
  );
}

declare module '../../state/navigation.ts' {
  interface ViewIds {
    records: true;
  }
}

export const recordsView: View<'records'> = {
  id: 'records',
  title: 'Records',
  Component: RecordsView,
  commands: [copyRecords, exportRecords],
  Tools: ListTools,
};
