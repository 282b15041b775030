import './overview.css';
import { Inbox } from 'lucide-react';
import { type ReactNode, useCallback } from 'react';
import { create } from 'zustand';
import type { Grouping } from '../../shared/api/traffic.ts';
import { useCapture } from '../capture/store.ts';
import { NoFrames } from '../frames/no-frames.tsx';
import { useSpan } from '../frames/span.ts';
import { engine } from '../transport/connection.ts';
import { useAnswer } from '../transport/use-answer.ts';
import { Scroller, Toolbar } from '../widgets/controls.tsx';
import { Placeholder, Unanswered } from '../widgets/placeholder.tsx';
import { Tabs } from '../widgets/tabs.tsx';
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

export function OverviewView(): ReactNode {
  const { grouping } = useGrouping();
  const empty = useCapture((state) => state.capture?.connections === 0);
  const from = useSpan((state) => state.cleared?.rows ?? 0);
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
