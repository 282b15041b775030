// The offsets that a group commits, and those that it is told of when it starts.
import { MAX_GROUP_PARTITIONS, MAX_MEMBER_COMMITS } from '../../limits.ts';
import { ERROR } from '../../protocol/error-codes.ts';
import { asNumber, asStructs, asText, type Struct } from '../../protocol/value.ts';
import { familyOf } from '../clients.ts';
import { callToRejoin } from './classic-protocol.ts';
import { type GroupState, type Member, type Moment, partitionKey } from './group-state.ts';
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

function readRefusedCommit(group: GroupState, member: Member, asked: Moment, at: Moment, code: number): void {
  if (code === ERROR.REBALANCE_IN_PROGRESS) callToRejoin(group, member, at);
  else refuse(group, member, asked, at, code);
  if (code !== ERROR.UNKNOWN_MEMBER_ID) return;
  if (member.departure) member.departure.refusedCommit ??= at;
  // The application may quit at this error and never rejoin. Where the interval is on the wire, the timing is enough.
  if (familyOf(member.history).group.statesPollInterval) confirmPollTimeout(group, member, at);
  for (const incident of group.incidents.values())
    if (incident.members.has(member)) incident.refusedCommit ??= at.id;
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
  const refused = new Set<string>();
  let code = 0;
  let accepted = !response;
  for (const topic of asStructs(response?.Topics))
    for (const { PartitionIndex, ErrorCode } of asStructs(topic.Partitions)) {
      code ||= Number(ErrorCode);
      if (ErrorCode === 0) accepted = true;
      else refused.add(partitionKey(group.topicNames?.of(topic) ?? '', Number(PartitionIndex)));
    }
  if (!accepted) {
    readRefusedCommit(group, member, asked, at, code);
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
