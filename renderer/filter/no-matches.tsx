import { ListFilter } from 'lucide-react';
import type { ReactNode } from 'react';
import { selectScope, useSelection } from '../capture/selection.ts';
import { useCapture } from '../capture/store.ts';
import { Button } from '../widgets/button.tsx';
import { Placeholder } from '../widgets/placeholder.tsx';
import { setFilter } from './store.ts';

export function NoMatches(): ReactNode {
  const recording = useCapture((state) => state.capture?.recording);
  const scoped = useSelection(({ scope }) => Object.keys(scope).length > 0);
  return (
    <Placeholder icon={<ListFilter />} title={`No frame matches the filter${recording ? ' yet' : ''}`}>
      {scoped && <p>Only the client or connection that is chosen in the sidebar was searched.</p>}
      {scoped && <Button onClick={() => selectScope({})}>Search all traffic</Button>}
      <Button onClick={() => setFilter('')}>Show without the filter</Button>
    </Placeholder>
  );
}
