// The findings on members that were too slow: to poll, to rejoin or to send heartbeats.
import { counted, formatDuration } from '../../format.ts';
import { brokerSetting, clientSetting, phrase, phrases } from '../../options/phrase.ts';
import { errorName } from '../../protocol/error-codes.ts';
import type { AnalyserFinding } from '../analyser.ts';
import { familyOf } from '../clients.ts';
import { frameIds, quoted, sentences } from '../words.ts';
import {
  basis,
  calmAfter,
  EVICTION_CODES,
  historiesOf,
  lostOffsets,
  nameOf,
  setting,
} from './finding-basis.ts';
import type { GroupState, Incident, Member } from './group-state.ts';
import { sessionOf, silenceOf } from './membership.ts';

/** A consumer that closes does so sooner than this after its leave. */
const HUNG_MS = 15_000;

const droppedOut = (name: string): string =>
  `A consumer dropped out of the group ${quoted(name)} because its application took too long between polls.`;

function aftermath(incident: Incident): string {
  const { count } = incident;
  return sentences(
    count > 1 && `This happened ${counted(count, 'time')} in the group.`,
    lostOffsets(incident) &&
      'A commit was then refused with UNKNOWN_MEMBER_ID, so those records are processed again.',
  );
}

/** A client that leaves once and comes back may just have subscribed anew. */
export function hasPollTimeouts({ incidents }: GroupState): boolean {
  const { message, count = 0, refusedCommit } = incidents.get('poll-timeout') ?? {};
  return message !== undefined || count > 1 || refusedCommit !== undefined;
}

export function pollTimeout(
  group: GroupState,
  name: string,
  incident: Incident,
): AnalyserFinding | undefined {
  if (!hasPollTimeouts(group)) return undefined;
  const { member, message } = incident;
  const { pollInterval, pollSize, statesPollInterval } = familyOf(member.history).group;
  const limit = statesPollInterval ? member.rebalanceTimeoutMs : undefined;
  const [left, joined] =
    group.protocol === 'consumer'
      ? ['left with member epoch -1', 'joined again with epoch 0']
      : ['sent LeaveGroup', 'then joined again'];
  const how = `${left} and ${incident.frames.at(-1) === incident.refusedCommit ? 'then tried to commit' : joined}`;
  return {
    ...basis(group, incident, calmAfter(incident, limit)),
    rule: 'poll-interval-exceeded',
    certainty: message ? 'certain' : 'likely',
    explains: EVICTION_CODES,
    summary: droppedOut(name),
    evidence: sentences(
      message
        ? `${nameOf(member)} left with the reason ${quoted(message)}.`
        : `${nameOf(member)} ${how}, without having closed.`,
      limit !== undefined && `Its poll interval is ${formatDuration(limit)}.`,
      aftermath(incident),
    ),
    fix: phrases(
      phrase`Raise ${clientSetting('pollInterval', pollInterval ?? "the client's poll interval")} above the longest time that the application spends on the records of one poll.`,
      pollSize
        ? phrase`Or lower ${clientSetting('pollSize', pollSize)}.`
        : 'Or move the slow work off the thread that polls.',
    ),
  };
}

export function rejoinTimeout(group: GroupState, name: string, incident: Incident): AnalyserFinding {
  const { member, durationMs = 0, code = 0 } = incident;
  return {
    ...basis(group, incident, calmAfter(incident)),
    rule: 'poll-interval-exceeded',
    title: 'Too slow to rejoin the group',
    certainty: 'likely',
    explains: EVICTION_CODES,
    summary: `A consumer was put out of the group ${quoted(name)} because it did not rejoin within its rebalance timeout.`,
    evidence: sentences(
      `${nameOf(member)} was told of a rebalance, sent no JoinGroup for ${formatDuration(durationMs)}, and then got ${errorName(code)}.`,
      `Its rebalance timeout is ${formatDuration(member.rebalanceTimeoutMs ?? 0)}.`,
      aftermath(incident),
    ),
    fix: phrase`Raise ${setting(member, 'rebalanceTimeout')} above the longest time that the application spends on one batch of records, or make the batches smaller.`,
  };
}

export function sessionTimeout(group: GroupState, name: string, incident: Incident): AnalyserFinding {
  const { member, durationMs = 0, code } = incident;
  const { sessionTimeoutMs, instanceId } = member;
  const { pollInterval, whySilent } = familyOf(member.history).group;
  const timeout =
    group.protocol === 'consumer'
      ? phrase`the group's ${brokerSetting('consumer.session.timeout.ms')} or the broker's ${brokerSetting('group.consumer.session.timeout.ms')}`
      : setting(member, 'sessionTimeout');
  return {
    ...basis(group, incident, calmAfter(incident, sessionTimeoutMs)),
    rule: 'session-timed-out',
    certainty: sessionTimeoutMs === undefined ? 'likely' : 'certain',
    explains: EVICTION_CODES,
    summary: `A consumer was put out of the group ${quoted(name)} because its heartbeats stopped for longer than its session timeout.`,
    evidence: sentences(
      `${nameOf(member)} sent no heartbeat for ${formatDuration(durationMs)}, and then ${code ? `got ${errorName(code)}` : 'joined as a new member'}.`,
      sessionTimeoutMs !== undefined && `Its session timeout is ${formatDuration(sessionTimeoutMs)}.`,
      aftermath(incident),
    ),
    fix: phrases(
      whySilent ??
        'Find what paused the process or its network, such as garbage collection, a CPU limit or a debugger.',
      phrase`If the pause cannot be avoided, raise ${timeout} above it.`,
      group.protocol === 'consumer' &&
        phrase`The broker's ${brokerSetting('group.consumer.max.session.timeout.ms')} caps both.`,
      instanceId &&
        pollInterval &&
        phrase`A static member also stops its heartbeats when it exceeds ${clientSetting('pollInterval', pollInterval)}.`,
    ),
  };
}

/** A member that left after a whole poll interval, and has stayed connected without closing or coming back. */
function isHung({ departure, history }: Member, now: number): boolean {
  if (!departure?.mayBePollTimeout || !familyOf(history).group.statesPollInterval || history.gap)
    return false;
  return (history.close?.time ?? now) - departure.time >= HUNG_MS;
}

export function mayYetHang({ members }: GroupState): boolean {
  return members.some(({ departure, history }) => departure?.mayBePollTimeout && !history.close);
}

export function hungMember(group: GroupState, name: string, now: number): AnalyserFinding | undefined {
  const hung = hasPollTimeouts(group) ? [] : group.members.filter((member) => isHung(member, now));
  const [member] = hung;
  if (!member) return undefined;
  const { pollInterval = '' } = familyOf(member.history).group;
  return {
    rule: 'poll-interval-exceeded',
    severity: 'warning',
    certainty: 'possible',
    histories: historiesOf(member.history, hung),
    frames: frameIds(member.departure),
    summary: droppedOut(name),
    evidence: `${nameOf(member)} left when its offsets had stood still for a whole poll interval of ${formatDuration(member.rebalanceTimeoutMs ?? 0)}. It then stayed connected, and did not come back. An idle consumer that unsubscribes looks the same.`,
    fix: phrase`Find where the application hangs, with a thread dump. If it is only slow, raise ${clientSetting('pollInterval', pollInterval)}.`,
  };
}

/** For how long it had sent no heartbeat when it closed. Only a close shows that no packets are missing before it. */
function silenceBeforeClose(member: Member): number {
  const { close, gap, unanswered } = member.history;
  const isSure = close?.by === 'client' && !gap && unanswered.length === 0;
  return isSure && !member.departure && member.phase !== 'standalone' ? silenceOf(member, close.time) : 0;
}

/** A member that stopped its heartbeats for good, and so was never told that it is out. */
export function silentMember(group: GroupState, name: string): AnalyserFinding | undefined {
  const wasRefused = (member: Member): boolean =>
    group.marks.some((mark) => mark.member === member && mark.kind === 'refused');
  // A static member does not leave when it unsubscribes.
  const silent = group.members.filter(
    (member) =>
      !member.instanceId && silenceBeforeClose(member) >= sessionOf(member) + HUNG_MS && !wasRefused(member),
  );
  const [member] = silent;
  if (!member) return undefined;
  const { whySilent } = familyOf(member.history).group;
  return {
    rule: 'session-timed-out',
    title: 'Member stopped its heartbeats',
    severity: 'warning',
    certainty: 'likely',
    histories: historiesOf(member.history, silent),
    frames: frameIds(member.lastBeat),
    summary: `A consumer in the group ${quoted(name)} stopped its heartbeats without leaving.`,
    evidence: `${nameOf(member)} stayed connected for ${formatDuration(silenceBeforeClose(member))} after its last heartbeat, and then closed.`,
    fix: whySilent ?? 'Find where the application hung, or what froze its process.',
  };
}
