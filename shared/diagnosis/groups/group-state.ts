// What the traffic shows of one consumer group, under either protocol: classic, or that of KIP-848.
//
// - A *member* is one running client. It stays the same member when it rejoins under a new member id.
// - A *span* is a time in which a member did one thing, and a *mark* is a moment, such as a leave.
// - A *rebalance* runs from its cause until the members have their partitions.
// - An *incident* is a fault, counted for the findings. Unlike marks, incidents are never dropped.
import {
  MAX_GROUP_MARKS,
  MAX_GROUP_MEMBERS,
  MAX_GROUP_PARTITIONS,
  MAX_GROUP_REBALANCES,
  MAX_LISTED_CONNECTIONS,
} from '../../limits.ts';
import type { TopicNames } from '../../protocol/subjects.ts';
import type { ConnectionHistory } from '../history.ts';

/** A frame's id and time. */
export interface Moment {
  id: number;
  time: number;
}

/** `topic` is a name or a topic id. Metadata may name the id only later. */
export type Assignment = { topic: string; partitions: number[] }[];

export interface Span {
  member: Member;
  kind: 'joining' | 'holding' | 'idle';
  start: Moment;
  /** Undefined while it lasts. */
  end?: number;
  generation?: number;
  /** The first few, and the number of all. */
  partitions: Assignment;
  partitionCount: number;
}

export interface Mark extends Moment {
  member: Member;
  kind: 'join' | 'leave' | 'evicted' | 'refused' | 'silence';
  text: string;
  /** For a silence, when it began. */
  since?: number;
}

interface Commit extends Moment {
  /** How many commits it stands for, once they have been thinned out. */
  count: number;
}

export interface Member {
  /** Counts from 1 in each group. */
  serial: number;
  /** Its latest connection to the coordinator. */
  history: ConnectionHistory;
  memberId: string;
  instanceId?: string;
  /** `standalone` commits without joining. `unknown` was already in the group when the capture began. */
  phase: 'unknown' | 'standalone' | 'joining' | 'stable' | 'out';
  generation?: number;
  sessionTimeoutMs?: number;
  rebalanceTimeoutMs?: number;
  heartbeatIntervalMs?: number;
  protocolType?: string;
  assignors: string[];
  topics: string[];
  held: Assignment;
  /** Whether it has given up partitions, so that the cooperative protocol asks it to join once more. */
  handsOver: boolean;
  span?: Span;
  /** A topic on which it differs from its leader, in a group where that loses records. */
  strayTopic?: string;
  /** The static member that has taken its place. */
  replacedBy?: Member;

  firstSeen: number;
  /** When it last entered the group from outside, if the capture shows that. */
  enteredAt?: number;
  assignedAt?: number;
  /** The coordinator's latest answer that renewed its session. */
  lastBeat?: Moment;
  /** Whether, since `lastBeat`, traffic is missing or the coordinator was away. Silence then proves nothing. */
  missedTraffic: boolean;
  /** When it was first told of the rebalance that it has yet to join. */
  calledAt?: number;
  /** Its latest leave, until it is back in the group. */
  departure?: Moment & { mayBePollTimeout: boolean; topics: string; refusedCommit?: Moment };

  commits: Commit[];
  /** A commit of new offsets was refused because it was out of the group. */
  lostOffsets?: boolean;
  /** Commits that moved an offset, and those of them that moved it by one soon after the last. */
  advances: { all: number; rapidSingles: number; first?: Moment; last?: Moment; lastSingle?: Moment };
}

export type Cause =
  'joined' | 'returned' | 'left' | 'timed-out' | 'subscribed' | 'resubscribed' | 'rejoined' | 'unseen';

export interface Rebalance {
  start: Moment;
  /** Undefined while it lasts. */
  end?: number;
  cause: Cause;
  member?: Member;
  /** As the client stated it. */
  reason?: string;
  /** A leave without a reason, at a time that fits the client's poll interval, and then a return. */
  fitsPollTimeout?: boolean;
  generation?: number;
  /** The longest that a partition went from one owner in the capture to the next. */
  stoppedMs?: number;
}

export type IncidentKind =
  | 'poll-timeout'
  | 'rejoin-timeout'
  | 'session-timeout'
  | 'instance-id'
  | 'assignor'
  | 'subscription'
  | 'idle';

/** All faults of one kind in a group. The details are those of the first. */
export interface Incident {
  member: Member;
  history: ConnectionHistory;
  frames: number[];
  code?: number;
  /** The broker's message, the reason that the client stated, or its `strayTopic`. */
  message?: string;
  durationMs?: number;
  /** The member that it clashed with. */
  rival?: Member;
  count: number;
  lastTime: number;
  /** The longest time from one of them to the next. */
  longestCycleMs: number;
  members: Set<Member>;
  refusedCommit?: number;
}

export interface Committed extends Moment {
  offset: number;
}

export interface GroupState {
  protocol?: 'classic' | 'consumer';
  assignor?: string;
  leaderId?: string;
  generation?: number;
  members: Member[];
  memberCount: number;
  /** The member ids that the latest classic generation is known to have, and whether those are all. */
  roster: { ids: string[]; whole: boolean };
  spans: Span[];
  marks: Mark[];
  rebalances: Rebalance[];
  rebalanceCount: number;
  /** By `partitionKey`, since when a partition has had no owner. */
  released: Map<string, number>;
  committed: Map<string, Committed>;
  incidents: Map<IncidentKind, Incident>;
  topicNames?: TopicNames;
  /** Whether anything was dropped at a limit. */
  trimmed: boolean;
}

export function newGroup(): GroupState {
  return {
    members: [],
    memberCount: 0,
    roster: { ids: [], whole: false },
    spans: [],
    marks: [],
    rebalances: [],
    rebalanceCount: 0,
    released: new Map(),
    committed: new Map(),
    incidents: new Map(),
    trimmed: false,
  };
}

export function momentOf({ id, time }: Moment): Moment {
  return { id, time };
}

/** No topic name or id holds a colon. */
export function partitionKey(topic: string, partition: number): string {
  return `${topic}:${partition}`;
}

export function keysOf(assignment: Assignment): string[] {
  return assignment.flatMap(({ topic, partitions }) => partitions.map((index) => partitionKey(topic, index)));
}

export function firstPartitions(assignment: Assignment, most: number = MAX_GROUP_PARTITIONS): Assignment {
  let room = most;
  return assignment.flatMap(({ topic, partitions }) => {
    const kept = partitions.slice(0, room).sort((one, other) => one - other);
    room -= kept.length;
    return kept.length > 0 ? { topic, partitions: kept } : [];
  });
}

function append<Item>(group: GroupState, list: Item[], item: Item, most: number): void {
  if (list.push(item) <= most) return;
  list.shift();
  group.trimmed = true;
}

export function addMark(group: GroupState, mark: Mark): void {
  append(group, group.marks, mark, MAX_GROUP_MARKS);
}

export function endSpan(member: Member, time: number): void {
  if (member.span) member.span.end = Math.max(time, member.span.start.time);
  member.span = undefined;
}

export function addSpan(group: GroupState, span: Span): void {
  endSpan(span.member, span.start.time);
  span.member.span = span;
  append(group, group.spans, span, MAX_GROUP_MARKS);
}

export function addRebalance(group: GroupState, rebalance: Rebalance): void {
  group.rebalanceCount++;
  append(group, group.rebalances, rebalance, MAX_GROUP_REBALANCES);
}

export function isInGroup({ phase }: Member): boolean {
  return phase !== 'out' && phase !== 'standalone';
}

/** By its member id or else by its connection, as a client that was put out of the group forgets its id. */
export function memberOf(
  group: GroupState,
  memberId: string,
  history: ConnectionHistory,
  time: number,
): Member {
  for (let at = memberId ? group.members.length : 0; at-- > 0; ) {
    const member = group.members[at];
    if (member?.memberId !== memberId) continue;
    member.history = history;
    return member;
  }
  return memberByConnection(group, memberId, history, time);
}

function memberByConnection(
  group: GroupState,
  memberId: string,
  history: ConnectionHistory,
  time: number,
): Member {
  const known = group.members.findLast(
    (member) => member.history === history && (!memberId || !member.memberId || !isInGroup(member)),
  );
  if (known) {
    known.memberId = memberId || known.memberId;
    return known;
  }
  if (group.members.length >= MAX_GROUP_MEMBERS) {
    const gone = group.members.findIndex((member) => member.history.close);
    group.members.splice(Math.max(0, gone), 1);
    group.trimmed = true;
  }
  const member: Member = {
    serial: ++group.memberCount,
    history,
    memberId,
    phase: 'unknown',
    assignors: [],
    topics: [],
    held: [],
    handsOver: false,
    firstSeen: time,
    missedTraffic: false,
    commits: [],
    advances: { all: 0, rapidSingles: 0 },
  };
  group.members.push(member);
  return member;
}

type IncidentDetails = Pick<
  Incident,
  'frames' | 'code' | 'message' | 'durationMs' | 'rival' | 'refusedCommit'
>;

export function addIncident(
  group: GroupState,
  kind: IncidentKind,
  member: Member,
  time: number,
  details: IncidentDetails,
): void {
  const incident = group.incidents.get(kind) ?? {
    ...details,
    member,
    history: member.history,
    count: 0,
    lastTime: time,
    longestCycleMs: 0,
    members: new Set<Member>(),
  };
  incident.count++;
  incident.longestCycleMs = Math.max(incident.longestCycleMs, time - incident.lastTime);
  incident.lastTime = time;
  incident.refusedCommit ??= details.refusedCommit;
  incident.members = new Set([...incident.members].slice(0, MAX_LISTED_CONNECTIONS - 1)).add(member);
  group.incidents.set(kind, incident);
}
