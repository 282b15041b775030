// The Frames tab: the list of rows, the filter bar above it, and the selected row's details. A row is a frame
// or an event of its connection, such as a close.
import './frames.css';
import type { ReactNode } from 'react';
import { FilterBar } from '../../components/filter/filter-bar.tsx';
import { FilterMenu } from '../../components/filter/filter-menu.tsx';
import { listKey, useRowQuery } from '../../state/list.ts';
import type { View } from '../../state/navigation.ts';
import { useSelection } from '../../state/selection.ts';
import { Split } from '../../ui/split.tsx';
import { FRAME_COMMANDS } from './commands.ts';
import { DetailPane } from './detail/detail-pane.tsx';
import { FindingBanner } from './finding-banner.tsx';
import { FRAMES, FrameList } from './frame-list.tsx';
import { FrameTools } from './frame-tools.tsx';

function FramesView(): ReactNode {
  const query = useRowQuery();
  const row = useSelection((state) => state.row);
  const list = (
    <div className="column">
      <FilterBar query={query} source={FRAMES} example="error && topic == orders, or any word" />
      <FrameList key={listKey(query)} query={query} />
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

declare module '../../state/navigation.ts' {
  interface ViewIds {
    frames: true;
  }
}

export const framesView: View<'frames'> = {
  id: 'frames',
  title: 'Frames',
  Component: FramesView,
  commands: FRAME_COMMANDS,
  Tools: FrameTools,
  Overlay: FilterMenu,
};
