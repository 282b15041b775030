import './groups.css';
import { Info, Users } from 'lucide-react';
import { type ReactNode, useCallback } from 'react';
import type { GroupChoice, GroupTimeline } from '../../../shared/diagnosis/diagnoser/group-timeline.ts';
import type { Finding } from '../../../shared/diagnosis/findings.ts';
import { counted, printable } from '../../../shared/format.ts';
import { FindingStack } from '../../components/finding-stack.tsx';
import { NoFrames } from '../../components/no-frames.tsx';
import { useCapture } from '../../state/capture.ts';
import { engine } from '../../state/engine/connection.ts';
import { useFindings, usePickedGroup } from '../../state/findings.ts';
import type { View } from '../../state/navigation.ts';
import { useSelection } from '../../state/selection.ts';
import { useAnswer } from '../../state/use-answer.ts';
import { Select } from '../../ui/controls.tsx';
import { Placeholder, Unanswered } from '../../ui/placeholder.tsx';
import { PartitionTable, RebalanceTable } from './tables.tsx';
import { Timeline } from './timeline.tsx';

const REFRESH_MS = 500;

function isAbout({ subject }: Finding, group: GroupChoice): boolean {
  return subject?.kind === 'group' && subject.name === group.name;
}

function Group({ timeline, findings }: { timeline: GroupTimeline; findings: Finding[] }): ReactNode {
  return (
    <>
      <FindingStack findings={findings} />
      <Timeline timeline={timeline} />
      {timeline.notes.length > 0 && (
        <p className="groups-notes muted">
          <Info /> {timeline.notes.join(' ')}
        </p>
      )}
      <RebalanceTable timeline={timeline} />
      <PartitionTable partitions={timeline.partitions} />
    </>
  );
}

function ChosenGroup({ groups, group }: { groups: GroupChoice[]; group: GroupChoice }): ReactNode {
  const findings = useFindings();
  const { key } = group;
  const answer = useAnswer(
    useCallback(() => engine.groupTimeline(key), [key]),
    { afterMs: REFRESH_MS },
  );
  const timeline = answer.state === 'ready' ? answer.value : null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it
    <section className="groups" aria-label="Groups" tabIndex={0}>
      <header className="groups-header">
        <Select label="Group" value={key} onChange={(picked) => usePickedGroup.setState({ key: picked })}>
          {groups.map((each) => (
            <option key={each.key} value={each.key}>
              {printable(each.name, 80)}
              {findings.some((finding) => isAbout(finding, each)) ? ' (has a finding)' : ''}
            </option>
          ))}
        </Select>
        {timeline && (
          <span className="muted">
            {timeline.description} · {counted(timeline.lanes.length, 'member')} seen ·{' '}
            {counted(timeline.rebalances.at(-1)?.number ?? 0, 'rebalance')}
          </span>
        )}
      </header>
      {answer.state !== 'ready' && <Unanswered answer={answer} title="The group could not be read" />}
      {timeline && (
        <Group timeline={timeline} findings={findings.filter((finding) => isAbout(finding, group))} />
      )}
    </section>
  );
}

const askForGroups = (): Promise<GroupChoice[]> => engine.groups();

function GroupsView(): ReactNode {
  const empty = useCapture((state) => state.capture?.connections === 0);
  const { connection } = useSelection((state) => state.scope);
  const picked = usePickedGroup();
  const findings = useFindings();
  const answer = useAnswer(askForGroups, { afterMs: REFRESH_MS });
  if (empty) return <NoFrames />;
  if (answer.state !== 'ready') return <Unanswered answer={answer} title="The groups could not be read" />;
  const groups = answer.value;
  const group =
    groups.find(({ key }) => key === picked.key) ??
    groups.find(({ connections }) => connection !== undefined && connections.includes(connection)) ??
    groups.find((each) => findings.some((finding) => isAbout(finding, each))) ??
    groups[0];
  if (!group)
    return (
      <Placeholder icon={<Users />} title="No consumer groups">
        <p>No client in this capture has joined a consumer group or committed an offset.</p>
        <p>Share groups, and Streams groups with their own protocol, are not drawn.</p>
      </Placeholder>
    );
  return <ChosenGroup key={group.key} groups={groups} group={group} />;
}

declare module '../../state/navigation.ts' {
  interface ViewIds {
    groups: true;
  }
}

export const groupsView: View<'groups'> = {
  id: 'groups',
  title: 'Groups',
  Component: GroupsView,
  commands: [],
};
