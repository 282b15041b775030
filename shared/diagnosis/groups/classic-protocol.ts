// The classic protocol: every member sends JoinGroup, the leader assigns, and SyncGroup hands out the result.
// With an eager assignor a member gives up its partitions to join. With a cooperative one it keeps them, and
// those that must move take a second round.
import { MAX_GROUP_MEMBERS } from '../../limits.ts';
import { API } from '../../protocol/api-keys.ts';
import { ERROR } from '../../protocol/error-codes.ts';
import { asNumber, asStructs, asText, type Struct } from '../../protocol/value.ts';
import { findGroupBlobs } from '../../records/group-blobs.ts';
import type { ConnectionHistory } from '../history.ts';
import {
  addIncident,
  addMark,
  addSpan,
  type Cause,
  type GroupState,
  isInGroup,
  keysOf,
  type Member,
  type Moment,
  memberOf,
  type Rebalance,
} from './group-state.ts';
import {
  assign,
  enter,
  keepsPlace,
  leave,
  noteIdleness,
  putOut,
  readJoinWithoutId,
  refuse,
  release,
  renewSession,
  replaceNamesake,
  silenceOf,
  startRebalance,
  unaskedCause,
} from './membership.ts';

const MAX_NAMES = 100;
/** Members that start or stop one by one get new assignments, but keep them for less than this. */
export const SETTLED_MS = 5000;

function openRebalance({ rebalances }: GroupState): Rebalance | undefined {
  const last = rebalances.at(-1);
  return last?.end === undefined ? last : undefined;
}

function isCooperative({ assignor }: GroupState): boolean {
  return assignor === 'cooperative-sticky' || assignor === 'stream';
}

function isWaitingToJoin({ phase, history }: Member): boolean {
  return phase === 'joining' && !history.close;
}

/** Drops a rebalance that turned out to be none: a refused join, a static member's return, or the last leave. */
function cancelRebalance(group: GroupState): void {
  const rebalance = openRebalance(group);
  if (!rebalance || group.members.some(isWaitingToJoin)) return;
  if (rebalance.generation === undefined) {
    group.rebalances.pop();
    group.rebalanceCount--;
  } else
    rebalance.end = Math.max(rebalance.start.time, ...group.members.map(({ assignedAt = 0 }) => assignedAt));
}

function rejoinCause(before: readonly string[], topics: readonly string[]): Cause {
  if (before.some((topic) => !topics.includes(topic))) return 'resubscribed';
  return topics.length > before.length && before.length > 0 ? 'subscribed' : 'rejoined';
}

export function readJoinRequest(group: GroupState, member: Member, at: Moment, body: Struct): void {
  const [subscription] = findGroupBlobs(API.JoinGroup, body, {});
  const before = member.topics;
  group.protocol ??= 'classic';
  member.topics = (subscription?.topics ?? []).toSorted().slice(0, MAX_NAMES);
  member.assignors = asStructs(body.Protocols)
    .slice(0, MAX_NAMES)
    .flatMap(({ Name }) => asText(Name) ?? []);
  member.protocolType = asText(body.ProtocolType);
  member.sessionTimeoutMs = asNumber(body.SessionTimeoutMs);
  member.rebalanceTimeoutMs = asNumber(body.RebalanceTimeoutMs);
  if (member.phase === 'joining') return;
  if (!body.MemberId) readJoinWithoutId(group, member, at);

  const isInside = member.phase === 'stable' || (member.phase === 'unknown' && !!body.MemberId);
  const cause = isInside ? rejoinCause(before, member.topics) : enter(group, member, at);
  const last = group.rebalances.at(-1);
  if (last && cause === 'rejoined' && member.handsOver) last.end = undefined;
  else if (!openRebalance(group)) {
    const reason = (isInside && asText(body.Reason)) || undefined;
    // Without its last heartbeat, there is no telling whether the coordinator asked it to join.
    const wasAsked = isInside && (member.missedTraffic || !member.lastBeat);
    startRebalance(group, wasAsked ? { start: at, cause: 'unseen' } : { start: at, cause, member, reason });
  }
  // An idle member whose wait ends with a cooperative handover was only waiting for that.
  if (!group.members.some(({ handsOver }) => handsOver)) noteIdleness(group, member);
  if (!isCooperative(group)) {
    release(group, keysOf(member.held), at.time);
    member.held = [];
  }
  member.phase = 'joining';
  member.calledAt = undefined;
  addSpan(group, { member, kind: 'joining', start: at, partitions: [], partitionCount: 0 });
}

/** The coordinator says that a rebalance is under way. */
export function callToRejoin(group: GroupState, member: Member, at: Moment): void {
  if (member.phase === 'joining' || (member.generation ?? 0) < (group.generation ?? 0)) return;
  renewSession(group, member, at);
  member.calledAt ??= at.time;
  if (!openRebalance(group)) startRebalance(group, { start: at, ...unaskedCause(group, at.time) });
}

/** Members that the new generation went on without. */
function dropAbsentMembers(group: GroupState, at: Moment): void {
  for (const member of group.members) {
    if (!isInGroup(member) || isWaitingToJoin(member) || member.generation === group.generation) continue;
    if (!member.missedTraffic)
      addMark(group, { ...at, member, kind: 'evicted', text: `Left out of generation ${group.generation}` });
    const isSilent = member.calledAt === undefined && silenceOf(member, at.time) > 0;
    const { calledAt } = member;
    putOut(group, member, isSilent ? (member.lastBeat?.time ?? at.time) : at.time);
    member.calledAt = calledAt;
  }
}

export function readJoinResponse(
  group: GroupState,
  member: Member,
  asked: Moment,
  at: Moment,
  body: Struct,
): void {
  const code = asNumber(body.ErrorCode) ?? 0;
  if (code === 0 || code === ERROR.MEMBER_ID_REQUIRED) member.memberId = asText(body.MemberId) ?? '';
  if (code !== 0) {
    refuse(group, member, asked, at, code);
    if (!keepsPlace(code) && openRebalance(group)?.member === member) cancelRebalance(group);
    return;
  }
  const generation = asNumber(body.GenerationId);
  const isNew = generation !== group.generation;
  const ids = asStructs(body.Members)
    .slice(0, 4 * MAX_GROUP_MEMBERS)
    .flatMap(({ MemberId }) => asText(MemberId) ?? []);
  if (ids.length > 0) group.roster = { ids, whole: true };
  else if (isNew) group.roster = { ids: [asText(body.Leader) ?? ''], whole: false };
  // A static member that returns has a new id, and the leader's old one is of no member.
  else if (member.instanceId && !openRebalance(group)?.generation) group.roster = { ids: [], whole: false };
  group.assignor = asText(body.ProtocolName);
  group.leaderId = asText(body.Leader);
  group.generation = generation;
  member.generation = generation;
  renewSession(group, member, at);
  replaceNamesake(group, member, at.time);
  if (!isNew) return;
  const rebalance = openRebalance(group);
  if (rebalance) rebalance.generation = generation;
  dropAbsentMembers(group, at);
}

/** KafkaJS deals out the leader's topics, whatever the others subscribe to. Other assignors may add topics on purpose. */
function strayTopicOf(
  { assignor, members, leaderId }: GroupState,
  { held, topics }: Member,
): string | undefined {
  if (assignor !== 'RoundRobinAssigner' || topics.length === 0 || topics.length >= MAX_NAMES)
    return undefined;
  const dealt = members.findLast(({ memberId }) => memberId === leaderId)?.topics ?? topics;
  const unread = dealt.length < MAX_NAMES ? topics.find((topic) => !dealt.includes(topic)) : undefined;
  return held.find(({ topic }) => !topics.includes(topic))?.topic ?? unread;
}

/** Once for each assignment that outlasts a quick roll-out. */
function noteStrayTopic(group: GroupState, member: Member, at: Moment): void {
  const { span, strayTopic: message } = member;
  const noted = (group.incidents.get('subscription')?.lastTime ?? 0) > (span?.start.time ?? 0);
  if (span && !noted && at.time - span.start.time >= SETTLED_MS)
    addIncident(group, 'subscription', member, at.time, { frames: [span.start.id], message });
}

export function readSyncResponse(
  group: GroupState,
  member: Member,
  asked: Moment,
  at: Moment,
  body: Struct,
): void {
  const code = asNumber(body.ErrorCode) ?? 0;
  if (code !== 0) {
    refuse(group, member, asked, at, code);
    return;
  }
  const [blob] = findGroupBlobs(API.SyncGroup, body, { ProtocolType: member.protocolType });
  // A capture may lack the subscription's bytes, and then lacks those of the assignment too.
  const hasBlobs = member.assignors.length === 0 || member.topics.length > 0 || blob?.version !== null;
  const isReadable =
    blob?.problem === null && hasBlobs && (body.ProtocolType ?? member.protocolType) === 'consumer';
  renewSession(group, member, at);
  assign(group, member, at, isReadable ? blob.partitions : undefined);
  member.strayTopic = strayTopicOf(group, member);
  const rebalance = openRebalance(group);
  if (!rebalance || group.members.some(isWaitingToJoin)) return;
  if (rebalance.generation === undefined) cancelRebalance(group);
  else rebalance.end = at.time;
}

/** A heartbeat that the coordinator accepted. */
export function readHeartbeat(
  group: GroupState,
  member: Member,
  at: Moment,
  generation: number | undefined,
): void {
  const missedAssignment =
    member.generation !== generation || (member.missedTraffic && member.phase === 'joining');
  if (missedAssignment && member.phase !== 'out') {
    member.generation = generation;
    group.generation = Math.max(group.generation ?? 0, generation ?? 0);
    member.held = [];
    assign(group, member, at, undefined);
    cancelRebalance(group);
  }
  renewSession(group, member, at);
  if (member.strayTopic !== undefined) noteStrayTopic(group, member, at);
}

export function readHeartbeatError(
  group: GroupState,
  member: Member,
  asked: Moment,
  at: Moment,
  code: number,
): void {
  // Its JoinGroup has overtaken this answer, and has an answer of its own.
  if (member.phase === 'joining' && code === ERROR.UNKNOWN_MEMBER_ID) return;
  if (code === ERROR.REBALANCE_IN_PROGRESS) callToRejoin(group, member, at);
  else refuse(group, member, asked, at, code);
}

/** A client may close without waiting for the answer, so the request counts. */
export function readLeaveRequest(
  group: GroupState,
  history: ConnectionHistory,
  at: Moment,
  body: Struct,
): void {
  for (const { MemberId, GroupInstanceId, Reason } of body.Members ? asStructs(body.Members) : [body]) {
    // An admin client may remove a member, so the connection need not be the member's own.
    const named = group.members.findLast(({ memberId, instanceId }) =>
      MemberId ? memberId === MemberId : instanceId !== undefined && instanceId === GroupInstanceId,
    );
    const id = asText(MemberId);
    const member = named ?? (id ? memberOf(group, id, history, at.time) : undefined);
    if (!member || !isInGroup(member)) continue;
    const reason = asText(Reason) || undefined;
    const othersRemain = group.members.some((other) => other !== member && isInGroup(other));
    if (othersRemain && !openRebalance(group))
      startRebalance(group, { start: at, cause: 'left', member, reason });
    leave(group, member, at, reason);
    if (!othersRemain) cancelRebalance(group);
  }
}
