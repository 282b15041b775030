import './frames.css';
import type { ReactNode } from 'react';
import { useSelection } from '../capture/selection.ts';
import { DetailPane } from '../detail/detail-pane.tsx';
import { FilterBar } from '../filter/filter-bar.tsx';
import { FindingBanner } from '../findings/finding-banner.tsx';
import { Split } from '../widgets/split.tsx';
import { FrameList } from './frame-list.tsx';
import { useRowQuery } from './query.ts';

export function FramesView(): ReactNode {
  const query = useRowQuery();
  const row = useSelection((state) => state.row);
  // A pause keeps the list where it is.
  const key = JSON.stringify({ ...query, until: undefined });
  const list = (
    <div className="column">
      <FilterBar query={query} />
      <FrameList key={key} query={query} />
    </div>
  );
  return (
    <>
      <FindingBanner />
      <Split
        id="frames"
        label="Resize the detail pane"
        first={{ content: list, minSize: 200 }}
        second={{ content: row !== null && <DetailPane row={row} />, defaultSize: '37%', minSize: 270 }}
      />
    </>
  );
}
