// A group as the Groups view and reports draw it: a lane for each member, the rebalances, and the partitions.
// Its text is printable. Times are milliseconds since the epoch, and a `frame` is a frame's id.
import { counted, formatDuration, printable } from '../../format.ts';
import { MAX_LISTED_PARTITIONS } from '../../limits.ts';
import type { SubjectState } from '../analyser.ts';
import { softwareOf } from '../clients.ts';
import { type Consumption, findPosition } from '../consumers/state.ts';
import {
  type Committed,
  type GroupState,
  isInGroup,
  type Mark,
  type Member,
  partitionKey,
  type Span,
} from '../groups/group-state.ts';
import { sessionOf, silenceOf } from '../groups/membership.ts';
import { hasPollTimeouts } from '../groups/timeout-findings.ts';
import { causeInWords } from '../groups/words.ts';
import { clientName } from '../history.ts';
import type { CaptureFacts } from '../rules/capture-facts.ts';

/** A span, or a mark, whose `start` and `end` are equal. */
export interface LaneItem {
  kind: Span['kind'] | Mark['kind'] | 'commit' | 'disconnected';
  start: number;
  end: number;
  frame: number;
  /** In full, and as short as a bar needs it. */
  text: string;
  label?: string;
  generation?: number;
}

export interface Lane {
  /** The client id, numbered where members share one. */
  name: string;
  software: string | null;
  memberId: string;
  instanceId: string | null;
  /** In the order of time. */
  items: LaneItem[];
}

interface RebalanceLine {
  number: number;
  start: number;
  /** Null if it has not ended. */
  end: number | null;
  frame: number;
  cause: string;
  generation: number | null;
  /** The longest that a partition had no owner. Null if none passed between members in the capture. */
  stoppedMs: number | null;
}

export interface SeenOffset {
  offset: number;
  frame: number;
}

export interface PartitionLine {
  topic: string;
  partition: number;
  owner: string | null;
  /** Who held it last, if nobody does now. */
  lastOwner: string | null;
  position: SeenOffset | null;
  committed: SeenOffset | null;
  highWatermark: SeenOffset | null;
  /** From the committed offset to the high watermark. */
  lag: number | null;
}

export interface GroupTimeline {
  key: string;
  name: string;
  /** Such as "Classic protocol, range assignor". */
  description: string;
  generationWord: 'Generation' | 'Epoch';
  start: number;
  end: number;
  lanes: Lane[];
  rebalances: RebalanceLine[];
  partitions: PartitionLine[];
  /** What the picture lacks. */
  notes: string[];
}

export interface GroupChoice {
  key: string;
  /** As on the wire, to match a finding's subject. */
  name: string;
  connections: number[];
}

type Subject = Readonly<SubjectState<GroupState>>;

function keyOf({ cluster, name }: Subject): string {
  return `${cluster.serial} ${name}`;
}

function drawable({ analyses }: CaptureFacts): Subject[] {
  return analyses.groups.subjects().filter(({ state }) => state.members.length > 0);
}

export function listGroups(captureFacts: CaptureFacts): GroupChoice[] {
  return drawable(captureFacts).map((subject) => ({
    key: keyOf(subject),
    name: subject.name,
    connections: subject.state.members.map(({ history }) => history.connection),
  }));
}

function topicName({ topicNames }: GroupState, topic: string): string {
  return topicNames?.of({ TopicId: topic }) ?? topic;
}

function laneNames({ members }: GroupState): (member: Member) => string {
  const counts = new Map<string, number>();
  for (const { history } of members)
    counts.set(clientName(history), (counts.get(clientName(history)) ?? 0) + 1);
  return ({ history, serial }) => {
    const name = clientName(history);
    return (counts.get(name) ?? 0) > 1 ? `${name} #${serial}` : name;
  };
}

function spanLabel(group: GroupState, { kind, partitions, partitionCount }: Span): string {
  if (kind === 'joining') return 'Joining';
  if (kind === 'idle') return 'No partitions';
  if (partitionCount === 0) return 'Assignment not seen';
  const named = partitions.map(
    ({ topic, partitions }) => `${topicName(group, topic)}[${partitions.join(',')}]`,
  );
  const more = partitionCount - partitions.reduce((sum, each) => sum + each.partitions.length, 0);
  return printable(named.join(' ') + (more > 0 ? ` and ${more} more` : ''));
}

function itemsOf(group: GroupState, member: Member, now: number, generationWord: string): LaneItem[] {
  const { history, lastBeat } = member;
  const until = history.close?.time ?? now;
  const hasOneTopic =
    new Set(group.spans.flatMap(({ partitions }) => partitions.map(({ topic }) => topic))).size === 1;
  const spans = group.spans
    .filter((span) => span.member === member)
    .map((span): LaneItem => {
      const { kind, start, generation } = span;
      const end = Math.max(start.time, span.end ?? until);
      const label = spanLabel(group, span);
      const text = `${generation === undefined ? '' : `${generationWord} ${generation}: `}${label}, for ${formatDuration(end - start.time)}`;
      // A bar is short, and a topic's name would push the numbers out of it.
      const numbers = hasOneTopic && span.partitionCount > 0 ? label.slice(label.indexOf('[')) : label;
      return { kind, start: start.time, end, frame: start.id, text, label: numbers, generation };
    });
  const marks = group.marks
    .filter((mark) => mark.member === member)
    .map(
      ({ kind, id, time, since, text }): LaneItem => ({
        kind,
        start: since ?? time,
        end: time,
        frame: id,
        text: printable(text, 200),
      }),
    );
  const commits = member.commits.map(
    ({ id, time, count }): LaneItem => ({
      kind: 'commit',
      start: time,
      end: time,
      frame: id,
      text: count > 1 ? `${counted(count, 'commit')} from here` : 'Commits',
    }),
  );
  const items = [...marks, ...spans, ...commits];
  const silence = silenceOf(member, until);
  if (lastBeat && isInGroup(member) && silence >= sessionOf(member))
    items.push({
      kind: 'silence',
      start: lastBeat.time,
      end: until,
      frame: lastBeat.id,
      text: `No heartbeat for ${formatDuration(silence)}`,
    });
  if (lastBeat && history.close && member.phase !== 'standalone' && !member.departure)
    items.push({
      kind: 'disconnected',
      start: until,
      end: until,
      frame: lastBeat.id,
      text: 'Its connection closes without a leave',
    });
  return items.sort((one, other) => one.start - other.start);
}

function partitionLines(
  group: GroupState,
  consumption: Consumption | undefined,
  nameOf: (member: Member) => string,
): { lines: PartitionLine[]; total: number } {
  const known = new Map<
    string,
    { topic: string; partition: number; owner?: Member; lastOwner?: Member; committed?: Committed }
  >();
  const entryOf = (topicOrId: string, partition: number) => {
    const topic = topicName(group, topicOrId);
    const entry = known.get(partitionKey(topic, partition)) ?? { topic, partition };
    known.set(partitionKey(topic, partition), entry);
    return entry;
  };
  for (const { partitions, member } of group.spans)
    for (const each of partitions)
      for (const partition of each.partitions) entryOf(each.topic, partition).lastOwner = member;
  for (const member of group.members.toSorted(
    (one, other) => (one.assignedAt ?? 0) - (other.assignedAt ?? 0),
  ))
    for (const { topic, partitions } of member.held)
      for (const partition of partitions) entryOf(topic, partition).owner = member;
  for (const [key, committed] of group.committed) {
    const colon = key.lastIndexOf(':');
    const entry = entryOf(key.slice(0, colon), Number(key.slice(colon + 1)));
    if (committed.id > (entry.committed?.id ?? 0)) entry.committed = committed;
  }
  const clients = [...new Set(group.members.map(({ history }) => clientName(history)))];
  const seen = (offset = -1, frame = 0): SeenOffset | null => (offset < 0 ? null : { offset, frame });
  const lines = [...known.values()]
    .sort((one, other) =>
      one.topic === other.topic ? one.partition - other.partition : one.topic < other.topic ? -1 : 1,
    )
    .slice(0, MAX_LISTED_PARTITIONS)
    .map(({ topic, partition, owner, lastOwner, committed }): PartitionLine => {
      const positions = clients.flatMap(
        (client) => (consumption && findPosition(consumption, client, topic, partition)) ?? [],
      );
      const [asked] = positions.toSorted((one, other) => other.requestId - one.requestId);
      const [answered] = positions.toSorted((one, other) => other.responseId - one.responseId);
      const highWatermark = seen(answered?.highWatermark, answered?.responseId);
      return {
        topic: printable(topic),
        partition,
        owner: owner ? nameOf(owner) : null,
        lastOwner: lastOwner && !owner ? nameOf(lastOwner) : null,
        position: seen(asked?.offset, asked?.requestId),
        committed: seen(committed?.offset, committed?.id),
        highWatermark,
        lag: committed && highWatermark ? Math.max(0, highWatermark.offset - committed.offset) : null,
      };
    });
  return { lines, total: known.size };
}

function notesOn(group: GroupState, partitionCount: number): string[] {
  const { members, roster, rebalances, protocol } = group;
  const ids = new Set(members.map(({ memberId }) => memberId));
  const outside = roster.ids.filter((id) => !ids.has(id)).length;
  const notes = [
    outside > 0 &&
      roster.whole &&
      `${counted(outside, 'member')} of generation ${group.generation} ${outside === 1 ? 'is' : 'are'} outside the capture.`,
    outside > 0 &&
      !roster.whole &&
      "The group's leader is outside the capture, and other members may be too.",
    outside === 0 &&
      rebalances.some(({ cause }) => cause === 'unseen') &&
      'The group may have members outside the capture: no member here started some of its rebalances.',
    protocol === 'consumer' &&
      'Under KIP-848 no member is told of the others, so any outside the capture do not show.',
    members.some(({ enteredAt, phase }) => enteredAt === undefined && phase !== 'standalone') &&
      'Some members joined before the capture began.',
    members.some(({ history }) => history.gap) && "Some of the members' traffic is missing from the capture.",
    group.trimmed && 'The group is too large or too busy to keep whole, so older parts are left out.',
    partitionCount > MAX_LISTED_PARTITIONS &&
      `The table lists ${MAX_LISTED_PARTITIONS} of ${counted(partitionCount, 'partition')}.`,
  ];
  return notes.filter((note) => note !== false);
}

function describe({ protocol, assignor }: GroupState): string {
  if (protocol === 'consumer') return 'Consumer protocol (KIP-848)';
  if (!protocol) return 'Only commits were seen';
  return `Classic protocol${assignor ? `, assignor ${printable(assignor, 80)}` : ''}`;
}

/** `key` is one that `listGroups` gives. Undefined if the group has been dropped since. */
export function drawGroup(
  captureFacts: CaptureFacts,
  key: string,
  isShown: (connection: number) => boolean = () => true,
): GroupTimeline | undefined {
  const subject = drawable(captureFacts).find((each) => keyOf(each) === key);
  if (!subject) return undefined;
  const { state: group, cluster } = subject;
  const generationWord = group.protocol === 'consumer' ? 'Epoch' : 'Generation';
  const laneName = laneNames(group);
  const nameOf = (member: Member): string =>
    isShown(member.history.connection) ? laneName(member) : 'another client';
  const lanes = group.members
    .filter(({ history }) => isShown(history.connection))
    .map((member) => ({
      name: nameOf(member),
      software: softwareOf(member.history),
      memberId: printable(member.memberId),
      instanceId: member.instanceId === undefined ? null : printable(member.instanceId),
      items: itemsOf(group, member, captureFacts.now, generationWord),
    }));
  const items = lanes.flatMap((lane) => lane.items);
  const start = items.reduce(
    (least, item) => Math.min(least, item.start),
    items[0]?.start ?? captureFacts.now,
  );
  const { lines, total } = partitionLines(
    group,
    captureFacts.analyses.consumption.subjects(cluster)[0]?.state,
    nameOf,
  );
  return {
    key,
    name: printable(subject.name),
    description: describe(group),
    generationWord,
    start,
    end: items.reduce((most, item) => Math.max(most, item.end), start + 1),
    lanes,
    rebalances: group.rebalances.map((rebalance, index) => ({
      number: group.rebalanceCount - group.rebalances.length + index + 1,
      start: rebalance.start.time,
      end: rebalance.end ?? null,
      frame: rebalance.start.id,
      cause:
        causeInWords(rebalance, nameOf) +
        (rebalance.fitsPollTimeout && hasPollTimeouts(group)
          ? ', probably because it exceeded its poll interval'
          : ''),
      generation: rebalance.generation ?? null,
      stoppedMs: rebalance.stoppedMs ?? null,
    })),
    partitions: lines,
    notes: notesOn(group, total),
  };
}
