// The offsets that a group commits, and those that it is told of when it starts.
import { MAX_GROUP_PARTITIONS, MAX_MEMBER_COMMITS } from '../../limits.ts';
import { ERROR, refusesMember } from '../../protocol/error-codes.ts';
import { asNumber, asStructs, asText, type Struct } from '../../protocol/value.ts';
import { familyOf } from '../clients.ts';
import type { ConnectionHistory } from '../history.ts';
import { callToRejoin } from './classic-protocol.ts';
import { type GroupState, type Member, type Moment, memberOf, partitionKey } from './group-state.ts';
import { confirmPollTimeout, refuse, renewSession } from './membership.ts';

/** Commits further apart than this cost little, however few records each covers. */
const RAPID_MS = 100;

/** Stores the offsets of `topics`, and returns by how many records they moved in all. */
export function storeOffsets(group: GroupState, topics: Struct[], at: Moment, refused?: Set<string>): number {
  let moved = 0;
  for (const topic of topics) {
    const name = group.topicNames?.of(topic) ?? asText(topic.Name) ?? '';
    for (const { PartitionIndex, CommittedOffset } of asStructs(topic.Partitions)) {
      const key = partitionKey(name, Number(PartitionIndex));
      const offset = asNumber(CommittedOffset) ?? -1;
      const known = group.committed.get(key);
      if (offset < 0 || refused?.has(key)) continue;
      moved += Math.abs(offset - (known?.offset ?? offset - 1));
      if (known || group.committed.size < MAX_GROUP_PARTITIONS) group.committed.set(key, { ...at, offset });
      else group.trimmed = true;
    }
  }
  return moved;
}

/** Past the limit, neighbours are merged in pairs, so that the list still covers the member's whole life. */
function keepCommit(member: Member, at: Moment): void {
  const { commits } = member;
  const last = commits.at(-1);
  if (last && last.count < (commits[0]?.count ?? 1)) last.count++;
  else commits.push({ ...at, count: 1 });
  if (commits.length <= MAX_MEMBER_COMMITS) return;
  member.commits = commits.flatMap((commit, index) =>
    index % 2 === 0 ? { ...commit, count: commit.count + (commits[index + 1]?.count ?? 0) } : [],
  );
}

/** Some clients send their last commit again as they leave. Its refusal loses nothing. */
function repeatsOffsets({ committed, topicNames }: GroupState, request: Struct): boolean {
  return asStructs(request.Topics).every((topic) =>
    asStructs(topic.Partitions).every(
      ({ PartitionIndex, CommittedOffset }) =>
        committed.get(partitionKey(topicNames?.of(topic) ?? '', Number(PartitionIndex)))?.offset ===
        asNumber(CommittedOffset),
    ),
  );
}

function readRefusedCommit(
  group: GroupState,
  member: Member,
  asked: Moment,
  at: Moment,
  code: number,
  request: Struct,
): void {
  if (code === ERROR.REBALANCE_IN_PROGRESS) callToRejoin(group, member, at);
  else refuse(group, member, asked, at, code);
  if (code !== ERROR.UNKNOWN_MEMBER_ID) return;
  const { statesPollInterval } = familyOf(member.history).group;
  if (!repeatsOffsets(group, request)) member.lostOffsets = true;
  // Without the interval to go by, that looks just like an unsubscribe.
  else if (!statesPollInterval) return;
  if (member.departure) member.departure.refusedCommit ??= at;
  // The application may quit at this error and never rejoin. Where the interval is on the wire, the timing is enough.
  if (statesPollInterval) confirmPollTimeout(group, member, at);
  for (const incident of group.incidents.values())
    if (incident.members.has(member)) incident.refusedCommit ??= at.id;
}

interface Answer {
  /** In at least one partition. */
  accepted: boolean;
  /** By `partitionKey`, with the first of their codes. */
  refused: Set<string>;
  code: number;
}

function answerOf(group: GroupState, response: Struct | undefined): Answer {
  const answer = { accepted: !response, refused: new Set<string>(), code: 0 };
  for (const topic of asStructs(response?.Topics))
    for (const { PartitionIndex, ErrorCode } of asStructs(topic.Partitions)) {
      answer.code ||= Number(ErrorCode);
      if (ErrorCode === 0) answer.accepted = true;
      else answer.refused.add(partitionKey(group.topicNames?.of(topic) ?? '', Number(PartitionIndex)));
    }
  return answer;
}

/** `response` is left out if it holds no error. */
export function readCommit(
  group: GroupState,
  member: Member,
  asked: Moment,
  at: Moment,
  request: Struct,
  response?: Struct,
): void {
  const generation = asNumber(request.GenerationIdOrMemberEpoch) ?? -1;
  if (member.phase === 'unknown' && generation < 0) member.phase = 'standalone';
  const { accepted, refused, code } = answerOf(group, response);
  if (!accepted) {
    readRefusedCommit(group, member, asked, at, code, request);
    return;
  }
  // Only the classic coordinator takes a commit for a heartbeat.
  if (group.protocol === 'classic' && generation >= 0) renewSession(group, member, at);
  keepCommit(member, asked);
  const moved = storeOffsets(group, asStructs(request.Topics), asked, refused);
  if (moved === 0) return;
  const { advances } = member;
  advances.all++;
  if (moved === 1 && advances.last && asked.time - advances.last.time < RAPID_MS) {
    advances.rapidSingles++;
    advances.first ??= advances.last;
    advances.lastSingle = asked;
  }
  advances.last = asked;
}

/** A TxnOffsetCommit comes on a producer's connection, and before v3 it names no member. */
function consumerOf(group: GroupState, request: Struct): Member | undefined {
  if (request.MemberId) return group.members.findLast(({ memberId }) => memberId === request.MemberId);
  const [topic = {}] = asStructs(request.Topics);
  const [first] = asStructs(topic.Partitions);
  const name = group.topicNames?.of(topic);
  return group.members.findLast(({ held }) =>
    held.some(
      (each) =>
        group.topicNames?.nameOf(each.topic) === name &&
        each.partitions.includes(Number(first?.PartitionIndex)),
    ),
  );
}

/** For a TxnOffsetCommit whose response holds an error. Only a refusal of the member itself concerns the group. */
export function readTxnCommitError(
  group: GroupState,
  asked: Moment,
  at: Moment,
  request: Struct,
  response: Struct,
): void {
  const { code } = answerOf(group, response);
  const member = refusesMember(code) && consumerOf(group, request);
  if (member) readRefusedCommit(group, member, asked, at, code, request);
}

/** For a TxnOffsetCommit on the connection `history`, once its transaction has committed. */
export function readTxnCommit(
  group: GroupState,
  history: ConnectionHistory,
  asked: Moment,
  request: Struct,
  response: Struct,
): void {
  const { accepted, refused } = answerOf(group, response);
  if (!accepted) return;
  const moved = storeOffsets(group, asStructs(request.Topics), asked, refused);
  let member = consumerOf(group, request);
  if (!request.MemberId && !group.protocol) {
    member = memberOf(group, '', history, asked.time);
    member.phase = 'standalone';
  }
  if (!member) return;
  keepCommit(member, asked);
  if (moved > 0) member.advances.last = asked;
}
