import './frames.css';
import type { ReactNode } from 'react';
import { useSelection } from '../capture/selection.ts';
import { DetailPane } from '../detail/detail-pane.tsx';
import { Split } from '../widgets/split.tsx';
import { FrameList } from './frame-list.tsx';

export function FramesView(): ReactNode {
  const query = useSelection((state) => state.scope);
  return (
    <Split
      id="frames"
      label="Resize the detail pane"
      first={{ content: <FrameList key={JSON.stringify(query)} query={query} />, minSize: 280 }}
      second={{ content: <DetailPane />, defaultSize: '37%', minSize: 240 }}
    />
  );
}
