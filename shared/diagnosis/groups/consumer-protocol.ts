// The protocol of KIP-848: one API, ConsumerGroupHeartbeat. Epoch 0 joins, -1 leaves, and -2 is a static member
// that means to return. A field that has not changed is null. The coordinator moves partitions member by
// member, so nothing on the wire ends a rebalance: it lasts until the latest change that soon follows another.
import { asList, asNumber, asStructs, asText, asTexts, isStruct, type Struct } from '../../protocol/value.ts';
import {
  type Assignment,
  addSpan,
  firstPartitions,
  type GroupState,
  isInGroup,
  keysOf,
  type Member,
  type Moment,
  type Rebalance,
} from './group-state.ts';
import {
  assign,
  enter,
  leave,
  noteIdleness,
  putOut,
  refuse,
  renewSession,
  replaceNamesake,
  startRebalance,
  unaskedCause,
} from './membership.ts';

const JOIN_EPOCH = 0;
const LEAVE_EPOCH = -1;
const MAX_TOPICS = 100;
/** Beyond three heartbeats, for the application to give partitions up. */
const REVOKE_MS = 5000;

function begin(group: GroupState, start: Moment, why: Pick<Rebalance, 'cause' | 'member'>): void {
  startRebalance(group, { start, end: start.time, ...why });
}

export function readGroupHeartbeatRequest(group: GroupState, member: Member, at: Moment, body: Struct): void {
  const epoch = asNumber(body.MemberEpoch) ?? JOIN_EPOCH;
  const before = member.topics;
  group.protocol = 'consumer';
  member.protocolType = 'consumer';
  if (body.SubscribedTopicNames && epoch >= JOIN_EPOCH)
    member.topics = asTexts(body.SubscribedTopicNames).sort().slice(0, MAX_TOPICS);
  if (Number(body.RebalanceTimeoutMs) > 0) member.rebalanceTimeoutMs = asNumber(body.RebalanceTimeoutMs);
  if (typeof body.ServerAssignor === 'string') member.assignors = [body.ServerAssignor];

  if (epoch === JOIN_EPOCH && member.phase !== 'joining') {
    enter(group, member, at);
    putOut(group, member, at.time);
    member.phase = 'joining';
    addSpan(group, { member, kind: 'joining', start: at, partitions: [], partitionCount: 0 });
  } else if (epoch < JOIN_EPOCH && isInGroup(member)) {
    if (epoch === LEAVE_EPOCH && group.members.some((other) => other !== member && isInGroup(other)))
      begin(group, at, { cause: 'left', member });
    leave(group, member, at, undefined);
  } else if (member.phase === 'stable' && before.length > 0 && before.join() !== member.topics.join()) {
    const grew = before.every((topic) => member.topics.includes(topic));
    begin(group, at, { cause: grew ? 'subscribed' : 'resubscribed', member });
  }
}

function assignmentIn({ Assignment }: Struct): Assignment | undefined {
  if (!isStruct(Assignment)) return undefined;
  return asStructs(Assignment.TopicPartitions).map(({ TopicId, Partitions }) => ({
    topic: asText(TopicId) ?? '',
    partitions: asList(Partitions).map(Number),
  }));
}

function isSame(one: Assignment, other: Assignment): boolean {
  return keysOf(firstPartitions(one)).sort().join() === keysOf(other).sort().join();
}

/** Counts a changed assignment towards the rebalance that is under way, or else starts one. */
function noteChange(group: GroupState, member: Member, at: Moment): void {
  const quietMs = at.time - (group.rebalances.at(-1)?.end ?? Number.NEGATIVE_INFINITY);
  if (member.phase === 'joining')
    begin(group, member.span?.start ?? at, { cause: member.assignedAt ? 'returned' : 'joined', member });
  else if (quietMs > 3 * (member.heartbeatIntervalMs ?? 0) + REVOKE_MS) {
    const why = unaskedCause(group, at.time);
    begin(group, at, why);
    if (why.member) putOut(group, why.member, why.member.lastBeat?.time ?? at.time);
  }
  const rebalance = group.rebalances.at(-1);
  if (!rebalance) return;
  rebalance.end = at.time;
  rebalance.generation = Math.max(rebalance.generation ?? 0, member.generation ?? 0);
  if (rebalance.cause === 'left' || rebalance.cause === 'timed-out') noteIdleness(group, member);
}

export function readGroupHeartbeatResponse(
  group: GroupState,
  member: Member,
  asked: Moment,
  at: Moment,
  body: Struct,
): void {
  const code = asNumber(body.ErrorCode) ?? 0;
  if (code !== 0) {
    refuse(group, member, asked, at, code, asText(body.ErrorMessage));
    return;
  }
  const epoch = asNumber(body.MemberEpoch) ?? LEAVE_EPOCH;
  if (
    epoch <= JOIN_EPOCH ||
    member.departure?.id === asked.id ||
    (member.departure && member.phase === 'out')
  )
    return;
  const isNewEpoch = epoch !== member.generation;
  member.memberId = asText(body.MemberId) || member.memberId;
  member.generation = epoch;
  member.heartbeatIntervalMs = asNumber(body.HeartbeatIntervalMs);
  group.generation = Math.max(group.generation ?? 0, epoch);
  // The heartbeat that changed its assignment may be among those that are missing.
  const isStale = member.missedTraffic;
  renewSession(group, member, at);
  const assignment = assignmentIn(body) ?? (member.phase === 'joining' ? [] : undefined);
  if (assignment && (member.phase !== 'stable' || !isSame(assignment, member.held))) {
    if (member.phase !== 'unknown') noteChange(group, member, at);
    replaceNamesake(group, member, at.time);
    assign(group, member, at, assignment);
  } else if (member.span && (isStale || (isNewEpoch && member.span.kind === 'holding')))
    addSpan(group, { ...member.span, kind: 'holding', start: at, generation: epoch });
}
