import './widgets.css';
import type { ReactNode } from 'react';
import { Group, Panel, type PanelProps, Separator, useDefaultLayout } from 'react-resizable-panels';
import { ErrorBoundary } from './error-boundary.tsx';

interface Pane extends Pick<PanelProps, 'defaultSize' | 'minSize' | 'maxSize'> {
  content: ReactNode;
}

interface SplitProps {
  /** The sizes are remembered under this name. */
  id: string;
  label: string;
  orientation?: 'horizontal' | 'vertical';
  first: Pane;
  second: Pane;
}

function pane(id: string, { content, ...sizes }: Pane): ReactNode {
  return (
    <Panel id={id} {...sizes}>
      <ErrorBoundary>{content}</ErrorBoundary>
    </Panel>
  );
}

export function Split({ id, label, orientation, first, second }: SplitProps): ReactNode {
  const { defaultLayout, onLayoutChanged } = useDefaultLayout({ id, onlySaveAfterUserInteractions: true });
  return (
    <Group className="split" {...{ orientation, defaultLayout, onLayoutChanged }}>
      {pane(`${id}-first`, first)}
      <Separator className="split-separator" aria-label={label} />
      {pane(`${id}-second`, second)}
    </Group>
  );
}
