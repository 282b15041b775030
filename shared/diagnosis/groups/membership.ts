// What happens to a member under both group protocols: it enters, is assigned, renews its session, and goes.
import { formatDuration } from '../../format.ts';
import { MAX_GROUP_PARTITIONS } from '../../limits.ts';
import { ERROR, errorName } from '../../protocol/error-codes.ts';
import { familyOf } from '../clients.ts';
import {
  type Assignment,
  addIncident,
  addMark,
  addRebalance,
  addSpan,
  type Cause,
  endSpan,
  firstPartitions,
  type GroupState,
  isInGroup,
  keysOf,
  type Member,
  type Moment,
  type Rebalance,
} from './group-state.ts';

const PARTITIONS_PER_SPAN = 32;
/** The default of the broker's `group.min.session.timeout.ms`. */
const SHORTEST_SESSION_MS = 6000;
/** An empty assignment that is shorter than this, or than three heartbeats, may be part of a rebalance. */
const IDLE_MS = 5000;
/** An automatic commit may come this long after the poll whose offsets it holds. */
const AUTO_COMMIT_DELAY_MS = 5500;
const POLL_TIMEOUT_REASON = /poll timeout has expired|max\.poll\.interval/i;

/** KIP-848 keeps the session timeout on the broker, and a capture may lack the JoinGroup that states it. */
export function sessionOf({ sessionTimeoutMs, heartbeatIntervalMs = 0 }: Member): number {
  return sessionTimeoutMs ?? Math.max(SHORTEST_SESSION_MS, 3 * heartbeatIntervalMs);
}

/** For how long, at `time`, the member has certainly not renewed its session. */
export function silenceOf({ lastBeat, missedTraffic, phase }: Member, time: number): number {
  return lastBeat && !missedTraffic && phase !== 'joining' ? time - lastBeat.time : 0;
}

/** The coordinator answered in a way that renews the session. */
export function renewSession(group: GroupState, member: Member, at: Moment): void {
  const silence = silenceOf(member, at.time);
  if (isInGroup(member) && silence > sessionOf(member) * 0.75) markSilence(group, member, at, silence);
  member.lastBeat = at;
  member.missedTraffic = false;
  if (member.phase === 'unknown' && !member.span)
    addSpan(group, {
      member,
      kind: 'holding',
      start: at,
      generation: member.generation,
      partitions: [],
      partitionCount: 0,
    });
}

function markSilence(group: GroupState, member: Member, at: Moment, silence: number): void {
  const text = `No heartbeat for ${formatDuration(silence)}`;
  addMark(group, { ...at, member, kind: 'silence', text, since: at.time - silence });
}

export function startRebalance(group: GroupState, rebalance: Rebalance): void {
  const before = group.rebalances.at(-1);
  // A partition that went to a member outside the capture was not waiting all that time.
  if (before?.end !== undefined)
    for (const [key, since] of group.released) if (since <= before.end) group.released.delete(key);
  addRebalance(group, rebalance);
}

/** A member that has been silent for a whole session, which explains a rebalance that nobody asked for. */
export function unaskedCause(group: GroupState, time: number): Pick<Rebalance, 'cause' | 'member'> {
  const member = group.members.find((each) => isInGroup(each) && silenceOf(each, time) >= sessionOf(each));
  return { cause: member ? 'timed-out' : 'unseen', member };
}

export function release(group: GroupState, keys: readonly string[], time: number): void {
  for (const key of keys) if (group.released.size < MAX_GROUP_PARTITIONS) group.released.set(key, time);
}

/** For how long the member has had no partition in a settled group, or 0 if that is too short to tell. */
export function idleTime(member: Member): number {
  const { span, lastBeat, calledAt, heartbeatIntervalMs = 0 } = member;
  if (span?.kind !== 'idle' || !lastBeat) return 0;
  const time = (calledAt ?? lastBeat.time) - span.start.time;
  return time >= Math.max(IDLE_MS, 3 * heartbeatIntervalMs) ? time : 0;
}

/** Call it before the member's span ends. */
export function noteIdleness(group: GroupState, member: Member): void {
  const durationMs = idleTime(member);
  const { span, lastBeat } = member;
  if (durationMs === 0 || !span || !lastBeat) return;
  const rival = group.spans.findLast(({ partitionCount }) => partitionCount > 0)?.member;
  addIncident(group, 'idle', member, lastBeat.time, { frames: [span.start.id], durationMs, rival });
}

/** `assignment` is undefined where it cannot be read, as in a Kafka Connect group. */
export function assign(
  group: GroupState,
  member: Member,
  at: Moment,
  assignment: Assignment | undefined,
): void {
  const held = firstPartitions(assignment ?? []);
  const kept = new Set(keysOf(held));
  const lost = keysOf(member.held).filter((key) => !kept.has(key));
  release(group, lost, at.time);
  const rebalance = group.rebalances.at(-1);
  for (const key of kept) {
    const since = group.released.get(key);
    if (since === undefined || !rebalance) continue;
    rebalance.stoppedMs = Math.max(rebalance.stoppedMs ?? 0, at.time - since);
    group.released.delete(key);
  }
  Object.assign(member, { held, phase: 'stable', handsOver: lost.length > 0, assignedAt: at.time });
  member.departure = undefined;
  addSpan(group, {
    member,
    kind: assignment && kept.size === 0 ? 'idle' : 'holding',
    start: at,
    generation: member.generation,
    partitions: firstPartitions(held, PARTITIONS_PER_SPAN),
    partitionCount: (assignment ?? []).reduce((sum, { partitions }) => sum + partitions.length, 0),
  });
}

/** `time` is when it stopped work. */
export function putOut(group: GroupState, member: Member, time: number): void {
  release(group, keysOf(member.held), time);
  endSpan(member, time);
  Object.assign(member, { phase: 'out', held: [], handsOver: false, calledAt: undefined });
}

/** The frame `at` shows that a member went on working after a leave that fits its poll interval. */
export function confirmPollTimeout(group: GroupState, member: Member, at: Moment): void {
  const { departure } = member;
  if (!departure?.mayBePollTimeout) return;
  const refusedCommit = departure.refusedCommit?.id;
  const frames = [...new Set([departure.id, refusedCommit ?? 0, at.id])];
  addIncident(group, 'poll-timeout', member, departure.time, { frames, refusedCommit });
  departure.mayBePollTimeout = false;
  const rebalance = group.rebalances.findLast(({ start }) => start.id === departure.id);
  if (rebalance) rebalance.fitsPollTimeout = true;
}

/** The member asks to be let in. Returns how that reads as the cause of a rebalance. */
export function enter(group: GroupState, member: Member, at: Moment): Cause {
  if (member.departure?.topics === member.topics.join()) confirmPollTimeout(group, member, at);
  const returns = member.assignedAt !== undefined;
  member.enteredAt = at.time;
  addMark(group, { ...at, member, kind: 'join', text: returns ? 'Joins again' : 'Joins' });
  return returns ? 'returned' : 'joined';
}

/** Whether a leave without a reason fits a client that gave up on its application's next poll. */
function fitsPollTimeout(member: Member, time: number): boolean {
  const { pollInterval, statesPollInterval } = familyOf(member.history).group;
  if (!pollInterval || member.enteredAt === undefined || member.history.gap) return false;
  if (!statesPollInterval) return true;
  const limit = member.rebalanceTimeoutMs ?? Number.POSITIVE_INFINITY;
  const lastPoll = Math.max(member.enteredAt, (member.advances.last?.time ?? 0) - AUTO_COMMIT_DELAY_MS);
  return time - lastPoll >= limit * 0.9;
}

export function leave(group: GroupState, member: Member, at: Moment, reason: string | undefined): void {
  noteIdleness(group, member);
  if (reason && POLL_TIMEOUT_REASON.test(reason))
    addIncident(group, 'poll-timeout', member, at.time, { frames: [at.id], message: reason });
  const mayBePollTimeout = !reason && fitsPollTimeout(member, at.time);
  member.departure = { ...at, mayBePollTimeout, topics: member.topics.join() };
  addMark(group, { ...at, member, kind: 'leave', text: reason ? `Leaves: ${reason}` : 'Leaves' });
  putOut(group, member, at.time);
}

/** The coordinator no longer knows a member that did not leave. */
function evict(group: GroupState, member: Member, asked: Moment, at: Moment, code: number): void {
  const { lastBeat, calledAt, rebalanceTimeoutMs } = member;
  const silence = silenceOf(member, asked.time);
  const frames = [lastBeat?.id ?? 0, at.id];
  const timedOut = silence >= sessionOf(member);
  if (timedOut) {
    markSilence(group, member, asked, silence);
    addIncident(group, 'session-timeout', member, at.time, { frames, code, durationMs: silence });
  } else if (calledAt !== undefined && rebalanceTimeoutMs && !member.missedTraffic) {
    // It hears of a rebalance up to one heartbeat late.
    const durationMs = asked.time - calledAt;
    if (durationMs >= rebalanceTimeoutMs / 2)
      addIncident(group, 'rejoin-timeout', member, at.time, { frames, code, durationMs });
  }
  addMark(group, { ...at, member, kind: 'evicted', text: `No longer a member: ${errorName(code)}` });
  putOut(group, member, timedOut ? asked.time - silence : at.time);
  member.lastBeat = undefined;
}

/** A client that notices its own session time out, as librdkafka does, forgets its id and joins anew unasked. */
export function readJoinWithoutId(group: GroupState, member: Member, at: Moment): void {
  const { lastBeat, departure, replacedBy, sessionTimeoutMs = Infinity } = member;
  const durationMs = silenceOf(member, at.time);
  if (!lastBeat || departure || replacedBy || durationMs < sessionTimeoutMs) return;
  markSilence(group, member, at, durationMs);
  addIncident(group, 'session-timeout', member, at.time, { frames: [lastBeat.id, at.id], durationMs });
  putOut(group, member, lastBeat.time);
  member.lastBeat = undefined;
}

function rivalOf(group: GroupState, member: Member, clashes: (other: Member) => boolean): Member | undefined {
  return group.members.findLast(
    (other) => other !== member && other.assignedAt !== undefined && clashes(other),
  );
}

/** The codes after which a member keeps its place, and simply tries again. */
export function keepsPlace(code: number): boolean {
  return [
    ERROR.COORDINATOR_LOAD_IN_PROGRESS,
    ERROR.COORDINATOR_NOT_AVAILABLE,
    ERROR.NOT_COORDINATOR,
    ERROR.REBALANCE_IN_PROGRESS,
    ERROR.MEMBER_ID_REQUIRED,
  ].some((routine) => routine === code);
}

/** An error code in answer to the request `asked`. */
export function refuse(
  group: GroupState,
  member: Member,
  asked: Moment,
  at: Moment,
  code: number,
  message?: string,
): void {
  if (keepsPlace(code)) {
    member.missedTraffic ||= member.phase !== 'joining';
    return;
  }
  const details = { frames: [asked.id, at.id], code, message };
  const isUnknown = code === ERROR.UNKNOWN_MEMBER_ID || code === ERROR.FENCED_MEMBER_EPOCH;
  // An old request version has no instance id, so the broker can only say that the member is unknown.
  const isReplaced = isUnknown && member.replacedBy !== undefined;
  if (isUnknown && !isReplaced && !member.departure && (isInGroup(member) || member.lastBeat)) {
    evict(group, member, asked, at, code);
    return;
  }
  addMark(group, { ...at, member, kind: 'refused', text: `Refused: ${errorName(code)}` });
  if (isReplaced || code === ERROR.FENCED_INSTANCE_ID || code === ERROR.UNRELEASED_INSTANCE_ID) {
    const rival = rivalOf(group, member, ({ instanceId }) => instanceId === member.instanceId);
    addIncident(group, 'instance-id', member, at.time, { ...details, rival });
    putOut(group, member, at.time);
  } else if (code === ERROR.INCONSISTENT_GROUP_PROTOCOL || code === ERROR.UNSUPPORTED_ASSIGNOR) {
    addIncident(group, 'assignor', member, at.time, { ...details, rival: rivalOf(group, member, isInGroup) });
  }
  if (member.phase === 'joining') putOut(group, member, at.time);
}

/** A static member that joins takes the place of the one with its instance id. */
export function replaceNamesake(group: GroupState, member: Member, time: number): void {
  if (!member.instanceId) return;
  member.replacedBy = undefined;
  for (const other of group.members) {
    if (other === member || other.instanceId !== member.instanceId || !isInGroup(other)) continue;
    other.replacedBy = member;
    putOut(group, other, other.history.close?.time ?? time);
  }
}
