import './widgets.css';
import type { ReactNode } from 'react';
import { Group, Panel, type PanelProps, Separator, useDefaultLayout } from 'react-resizable-panels';
import { ErrorBoundary } from './error-boundary.tsx';

interface Pane extends Pick<PanelProps, 'defaultSize' | 'minSize' | 'maxSize'> {
  /** Without content, the other pane takes all the room. */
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
  if (!content) return null;
  return (
    <Panel id={id} {...sizes}>
      <ErrorBoundary>{content}</ErrorBoundary>
    </Panel>
  );
}

export function Split({ id, label, orientation, first, second }: SplitProps): ReactNode {
  const panelIds = [first.content && `${id}-first`, second.content && `${id}-second`].filter(
    (each) => typeof each === 'string',
  );
  const { defaultLayout, onLayoutChanged } = useDefaultLayout({
    id,
    panelIds,
    onlySaveAfterUserInteractions: true,
  });
  return (
    <Group className="split" {...{ orientation, defaultLayout, onLayoutChanged }}>
      {pane(`${id}-first`, first)}
      {first.content && second.content && <Separator className="split-separator" aria-label={label} />}
      {pane(`${id}-second`, second)}
    </Group>
  );
}
