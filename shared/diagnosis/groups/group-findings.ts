// The findings of one group: one for each kind of incident, and others that are read from its present state.
import { counted, formatDuration } from '../../format.ts';
import { brokerSetting, clientSetting, phrase, phrases } from '../../options/phrase.ts';
import { ERROR, errorName } from '../../protocol/error-codes.ts';
import type { AnalyserFinding } from '../analyser.ts';
import { familyOf } from '../clients.ts';
import { frameIds, quoted, quotedList, sentences } from '../words.ts';
import { SETTLED_MS } from './classic-protocol.ts';
import { basis, CALM_MS, calmAfter, EVICTION_CODES, historiesOf, nameOf, setting } from './finding-basis.ts';
import {
  type GroupState,
  type Incident,
  isInGroup,
  keysOf,
  type Member,
  type Rebalance,
} from './group-state.ts';
import { idleTime } from './membership.ts';
import { hungMember, pollTimeout, rejoinTimeout, sessionTimeout, silentMember } from './timeout-findings.ts';
import { causeInWords } from './words.ts';

const LOOP_REBALANCES = 6;
/** Rebalances further apart than this are no loop. */
const LOOP_PAUSE_MS = 60_000;
const SINGLE_COMMITS = 200;
function duplicateInstance(group: GroupState, name: string, incident: Incident): AnalyserFinding {
  const { member, rival, code = 0, message } = incident;
  const other = rival
    ? `the client ${nameOf(rival)} on connection ${rival.history.connection}`
    : 'a client outside the capture';
  const restarted = code === ERROR.UNRELEASED_INSTANCE_ID;
  return {
    ...basis(group, incident, restarted ? 0 : calmAfter(incident)),
    rule: 'instance-id-duplicate',
    certainty: 'certain',
    explains: [ERROR.FENCED_INSTANCE_ID, code],
    summary: `Two consumers in the group ${quoted(name)} use the instance id ${quoted(member.instanceId)}.`,
    evidence: sentences(
      `${nameOf(member)} got ${errorName(code)}: ${restarted ? `the id still belongs to ${other}` : `${other} has joined with the same id and taken its place`}.`,
      message && `The broker says ${quoted(message)}.`,
    ),
    fix: phrases(
      phrase`Give each running instance its own ${setting(member, 'instanceId')}, such as its pod's name, and stop the old instance before its replacement starts.`,
      restarted && 'After a crash, the id is free again once the old session has timed out.',
    ),
  };
}

function assignorMismatch(group: GroupState, name: string, incident: Incident): AnalyserFinding {
  const { member, rival, code = 0, message } = incident;
  const shared = {
    ...basis(group, incident, 0),
    rule: 'assignor-mismatch',
    certainty: 'certain',
    explains: [code] as number[],
  } as const;
  const refusal = `${nameOf(member)} got ${errorName(code)}.`;
  if (code === ERROR.UNSUPPORTED_ASSIGNOR)
    return {
      ...shared,
      summary: `A consumer cannot join the group ${quoted(name)}, as the broker lacks the assignor that it asks for.`,
      evidence: sentences(
        refusal,
        `It asks for ${quotedList(member.assignors)}.`,
        message && `The broker says ${quoted(message)}.`,
      ),
      fix: phrase`Leave out ${clientSetting('group.remote.assignor', familyOf(member.history).group.remoteAssignor)}, or choose one of the broker's ${brokerSetting('group.consumer.assignors')}.`,
    };
  if (rival?.protocolType && member.protocolType !== rival.protocolType)
    return {
      ...shared,
      title: 'Group id used by another kind of client',
      summary: `A client cannot join the group ${quoted(name)}, which belongs to another kind of application.`,
      evidence: `${refusal} Its protocol type is ${quoted(member.protocolType)}, and that of ${nameOf(rival)} is ${quoted(rival.protocolType)}.`,
      fix: 'Give one of the two applications another group id.',
    };
  return {
    ...shared,
    certainty: rival ? 'certain' : 'likely',
    summary: `A consumer cannot join the group ${quoted(name)}, as it shares no assignor with the members.`,
    evidence: sentences(
      refusal,
      `It offers ${quotedList(member.assignors)}.`,
      rival?.assignors.length
        ? `The member ${nameOf(rival)} offers ${quotedList(rival.assignors)}.`
        : "The other members' JoinGroup requests are not in the capture.",
    ),
    fix: phrase`List an assignor that all members have in ${setting(member, 'assignors')}. Names must match exactly, and libraries name theirs differently, so an application on another library may need its own group id.`,
  };
}

function subscriptionMismatch(group: GroupState, name: string, incident: Incident): AnalyserFinding {
  const { member, message, lastTime } = incident;
  const resolved =
    !group.members.some((each) => isInGroup(each) && each.strayTopic !== undefined) &&
    group.members.some(
      ({ assignedAt = 0, lastBeat }) =>
        assignedAt > lastTime && (lastBeat?.time ?? 0) - assignedAt >= SETTLED_MS,
    );
  const topics = new Set(group.members.flatMap((each) => each.topics));
  return {
    ...basis(group, incident, 0),
    rule: 'subscription-mismatch',
    resolved,
    severity: resolved ? 'warning' : 'error',
    certainty: 'certain',
    summary: `Members of the group ${quoted(name)} subscribe to different topics, so some partitions are not read.`,
    evidence: `Only one of ${nameOf(member)} and the group's leader subscribes to ${quoted(message)}. Between them, the members in the capture subscribe to ${quotedList([...topics])}. KafkaJS assigns only the leader's topics, and to all members.`,
    fix: 'Subscribe every member of the group to the same topics, or give each subscription its own `groupId`.',
  };
}

function idleConsumer(group: GroupState, name: string): AnalyserFinding | undefined {
  // Kafka Streams keeps members without partitions on purpose, for standby tasks.
  if (group.assignor === 'stream') return undefined;
  const idle = group.members.filter((member) => idleTime(member) > 0);
  const past = group.incidents.get('idle');
  const member = idle[0] ?? past?.member;
  if (!member) return undefined;
  const workers = group.members.filter(
    ({ held, topics }) => held.length > 0 && topics.some((topic) => member.topics.includes(topic)),
  );
  const partitions = workers.flatMap(({ held }) => keysOf(held)).length;
  const hasRivals =
    workers.length > 0 ||
    past?.rival !== undefined ||
    group.roster.ids.some(
      (id) => id !== member.memberId && !group.members.some(({ memberId }) => memberId === id),
    );
  // A classic consumer learns from Metadata that a topic is missing or denied, and that has its own finding.
  if (!hasRivals && group.protocol === 'classic') return undefined;
  return {
    rule: 'consumer-idle',
    followsFrom: ({ rule, subject, resolved }) =>
      rule === 'topic-missing' && !resolved && member.topics.includes(subject?.name ?? ''),
    severity: 'warning',
    certainty: group.protocol === 'classic' ? 'certain' : 'likely',
    resolved: idle.length === 0 && [...(past?.members ?? [])].every((each) => each.span?.kind === 'holding'),
    histories: historiesOf(member.history, [...idle, ...(past?.members ?? [])]),
    frames: idle[0] ? frameIds(idle[0].span?.start) : (past?.frames ?? []),
    summary: `A consumer in the group ${quoted(name)} was assigned no partition, so it receives nothing.`,
    evidence: sentences(
      `${nameOf(member)} kept an empty assignment for ${formatDuration(idleTime(member) || (past?.durationMs ?? 0))}.`,
      member.topics.length > 0 && `It subscribes to ${quotedList(member.topics)}.`,
      idle.length > 0 &&
        workers.length > 0 &&
        `${counted(workers.length, 'other member')} in the capture ${workers.length === 1 ? 'holds' : 'hold'} ${counted(partitions, 'partition')}.`,
      !hasRivals && 'No member in the capture holds a partition of its topics.',
    ),
    fix: sentences(
      !hasRivals && 'Check that the topic exists under exactly that name.',
      'Each partition goes to one member of a group. Run fewer consumers or add partitions; if every consumer should get every record, give each its own group id.',
    ),
  };
}

function isReturn({ cause }: Rebalance): boolean {
  return cause === 'rejoined' || cause === 'returned' || cause === 'resubscribed';
}

/** A rolling restart has as many rebalances, but each member then joins or leaves once, and the newcomers stay. */
function isRestless(rebalance: Rebalance, longestStay: number): boolean {
  const { member } = rebalance;
  if (isReturn(rebalance)) return true;
  if (!member?.lastBeat || isInGroup(member)) return false;
  return member.enteredAt !== undefined && stayOf(member) < Math.min(CALM_MS, longestStay / 3);
}

function stayOf({ firstSeen, lastBeat }: Member): number {
  return (lastBeat?.time ?? firstSeen) - firstSeen;
}

function rebalanceLoop(group: GroupState, name: string): AnalyserFinding | undefined {
  if (group.rebalances.length < LOOP_REBALANCES) return undefined;
  // Clients that come and go one after another, as in a test suite, disturb nobody.
  const longestStay = Math.max(0, ...group.members.map(stayOf));
  let run: Rebalance[] = [];
  let loop = run;
  for (const rebalance of group.rebalances) {
    // Kafka Connect's workers rejoin for each change to a connector.
    if (rebalance.member?.protocolType !== 'consumer' || !isRestless(rebalance, longestStay)) continue;
    // One that does not stay counts once, for its join or its leave.
    if (!isReturn(rebalance) && run.some(({ member }) => member === rebalance.member)) continue;
    if (rebalance.start.time - (run.at(-1)?.start.time ?? 0) > LOOP_PAUSE_MS) run = [];
    if (run.push(rebalance) >= LOOP_REBALANCES) loop = run;
  }
  const [first, last] = [loop[0], loop.at(-1)];
  if (loop.length < LOOP_REBALANCES || !first || !last?.member) return undefined;
  const members = loop.flatMap(({ member }) => member ?? []);
  const resolved = group.members.some(
    ({ lastBeat }) => (lastBeat?.time ?? 0) - last.start.time > LOOP_PAUSE_MS,
  );
  const fixes = {
    joined: phrase`Find out why these consumers stop so soon after they start, and keep one consumer for the life of the process. With ${setting(last.member, 'instanceId')}, a restart causes no rebalance.`,
    resubscribed: 'Subscribe once, and to the same topics in every member of the group.',
    other:
      "Find in that client's log why it rejoins. Look for a handler that throws, code that stops and starts the consumer, or a subscription that is renewed in a loop.",
  };
  return {
    rule: 'rebalance-loop',
    severity: resolved ? 'warning' : 'error',
    certainty: 'likely',
    resolved,
    explains: EVICTION_CODES,
    histories: historiesOf(last.member.history, [...members, ...group.members.filter(isInGroup)]),
    frames: frameIds(last.start),
    summary: `The group ${quoted(name)} keeps rebalancing, and each time its consumers stop work.`,
    evidence: `${counted(loop.length, 'rebalance')} in ${formatDuration(last.start.time - first.start.time)} were started by members that rejoined or did not stay. The latest: ${causeInWords(last, nameOf)}.`,
    fix: !isReturn(last) ? fixes.joined : last.cause === 'resubscribed' ? fixes.resubscribed : fixes.other,
  };
}

function commitPerRecord(group: GroupState, name: string): AnalyserFinding | undefined {
  const members = group.members.filter(
    ({ advances }) => advances.rapidSingles >= Math.max(SINGLE_COMMITS, advances.all / 2),
  );
  const [member] = members;
  const { first, lastSingle, rapidSingles = 0 } = member?.advances ?? {};
  if (!member || !first || !lastSingle) return undefined;
  return {
    rule: 'commit-per-record',
    severity: 'warning',
    certainty: 'certain',
    histories: historiesOf(member.history, members),
    frames: frameIds(first, lastSingle),
    summary: `A consumer in the group ${quoted(name)} commits after every record.`,
    evidence: `${nameOf(member)} sent ${counted(rapidSingles, 'commit')} in ${formatDuration(lastSingle.time - first.time)} that each moved an offset on by one. Each is a replicated write, and the consumer can go no faster than those.`,
    fix: phrase`Commit once for each batch of records, or on a timer with ${setting(member, 'autoCommit')}.`,
  };
}

const OF_INCIDENTS = [
  ['poll-timeout', pollTimeout],
  ['rejoin-timeout', rejoinTimeout],
  ['session-timeout', sessionTimeout],
  ['instance-id', duplicateInstance],
  ['assignor', assignorMismatch],
  ['subscription', subscriptionMismatch],
] as const;

export function groupFindings(group: GroupState, name: string, now: number): AnalyserFinding[] {
  const faults = OF_INCIDENTS.flatMap(([kind, explain]) => {
    const incident = group.incidents.get(kind);
    return (incident && explain(group, name, incident)) ?? [];
  });
  const loop = faults.length === 0 ? rebalanceLoop(group, name) : undefined;
  return [
    ...faults,
    loop,
    hungMember(group, name, now) ?? (faults.length === 0 ? silentMember(group, name) : undefined),
    idleConsumer(group, name),
    commitPerRecord(group, name),
  ].filter((finding) => finding !== undefined);
}
