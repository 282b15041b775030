import './overview.css';
import { Inbox } from 'lucide-react';
import { type ReactNode, useCallback } from 'react';
import { create } from 'zustand';
import type { Grouping } from '../../../shared/api/traffic.ts';
import { NoFrames } from '../../components/no-frames.tsx';
import { useCapture } from '../../state/capture.ts';
import { engine } from '../../state/engine/connection.ts';
import { useListBounds } from '../../state/list-bounds.ts';
import type { View } from '../../state/navigation.ts';
import { useAnswer } from '../../state/use-answer.ts';
import { Scroller, Toolbar } from '../../ui/controls.tsx';
import { Placeholder, Unanswered } from '../../ui/placeholder.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { Charts } from './charts.tsx';
import { GroupTable } from './group-table.tsx';

const REFRESH_MS = 500;

const NOUNS: Record<Grouping, string> = { api: 'API', client: 'Client', broker: 'Broker' };
const GROUPINGS: { id: Grouping; title: string }[] = [
  { id: 'api', title: 'By API' },
  { id: 'client', title: 'By client' },
  { id: 'broker', title: 'By broker' },
];

const useGrouping = create<{ grouping: Grouping }>(() => ({ grouping: 'api' }));

function OverviewView(): ReactNode {
  const { grouping } = useGrouping();
  const empty = useCapture((state) => state.capture?.connections === 0);
  const from = useListBounds((state) => state.cleared?.rows ?? 0);
  const answer = useAnswer(
    useCallback(() => engine.traffic(from), [from]),
    { afterMs: REFRESH_MS, partial: ({ counted }) => counted < 1 },
  );
  if (empty) return <NoFrames />;
  if (answer.state !== 'ready')
    return <Unanswered answer={answer} title="The traffic could not be counted" />;
  const traffic = answer.value;
  if (traffic.intervals.length === 0)
    return (
      <Placeholder
        icon={<Inbox />}
        title={from > 0 ? 'No frames since you cleared' : 'No Kafka frames to count'}
      />
    );
  const notes = [
    traffic.counted < 1 && `Counting… ${Math.floor(traffic.counted * 100)}%.`,
    from > 0 && 'Since you cleared.',
    grouping !== 'api' && 'Latencies leave out long polls, such as Fetch.',
  ];
  return (
    <Scroller label="Overview">
      <Charts traffic={traffic} />
      <Toolbar>
        <Tabs
          label="Grouping"
          look="buttons"
          tabs={GROUPINGS}
          selected={grouping}
          onSelect={(id) => useGrouping.setState({ grouping: id })}
        />
        <p className="field-note">{notes.filter(Boolean).join(' ')}</p>
      </Toolbar>
      <GroupTable title={NOUNS[grouping]} groups={traffic.groups[grouping]} />
    </Scroller>
  );
}

declare module '../../state/navigation.ts' {
  interface ViewIds {
    overview: true;
  }
}

export const overviewView: View<'overview'> = {
  id: 'overview',
  title: 'Overview',
  Component: OverviewView,
  commands: [],
};
