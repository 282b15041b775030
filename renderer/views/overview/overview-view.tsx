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
const GROUPINGS: { id: Grouping | 'topic'; title: string }[] = [
  { id: 'api', title: 'By API' },
  { id: 'client', title: 'By client' },
  { id: 'broker', title: 'By broker' },
  { id: 'topic', title: 'By topic' },
];

const useGrouping = create<{ grouping: Grouping | 'topic' }>(() => ({ grouping: 'api' }));

function TopicTable({ from }: { from: number }): ReactNode {
  const answer = useAnswer(
    useCallback(() => engine.topicTraffic(from), [from]),
    { afterMs: REFRESH_MS, partial: ({ counted }) => counted < 1 },
  );
  if (answer.state !== 'ready') return <Unanswered answer={answer} title="The topics could not be counted" />;
  const { counted, topics } = answer.value;
  if (counted === 1 && topics.length === 0)
    return <Placeholder icon={<Inbox />} title="No frame names a topic" />;
  return (
    <>
      {counted < 1 && (
        <Toolbar>
          <p className="field-note">Reading the frames… {Math.floor(counted * 100)}%.</p>
        </Toolbar>
      )}
      <GroupTable title="Topic" groups={topics} />
    </>
  );
}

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
    grouping === 'topic' && 'A frame about several topics counts for each.',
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
      {grouping === 'topic' ? (
        <TopicTable from={from} />
      ) : (
        <GroupTable title={NOUNS[grouping]} groups={traffic.groups[grouping]} />
      )}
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
