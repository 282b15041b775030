// Follows each consumer group. `../groups/` has its state, the two protocols and the findings.
import { copyOf, isSameFrom } from '../../bytes.ts';
import { MAX_GROUPS } from '../../limits.ts';
import { API } from '../../protocol/api-keys.ts';
import type { Direction } from '../../protocol/layout.ts';
import { CLIENT_ID_AT, RESPONSE_BODY_AT } from '../../protocol/request-head.ts';
import { asNumber, asStructs, asText, type Struct } from '../../protocol/value.ts';
import { type Analyser, type AnalyserContext, type Exchange, LazyFrame } from '../analyser.ts';
import {
  readHeartbeat,
  readHeartbeatError,
  readJoinRequest,
  readJoinResponse,
  readLeaveRequest,
  readSyncResponse,
} from '../groups/classic-protocol.ts';
import { readCommit, readTxnCommit, readTxnCommitError, storeOffsets } from '../groups/commits.ts';
import { readGroupHeartbeatRequest, readGroupHeartbeatResponse } from '../groups/consumer-protocol.ts';
import { groupFindings } from '../groups/group-findings.ts';
import { type GroupState, type Member, memberOf, momentOf, newGroup } from '../groups/group-state.ts';
import { OpenTransactions } from '../groups/open-transactions.ts';
import { mayYetHang } from '../groups/timeout-findings.ts';
import type { ConnectionHistory } from '../history.ts';

interface Heartbeat {
  id: number;
  time: number;
  apiKey: number;
  /** Only what follows the correlation id is compared. */
  bytes: Uint8Array;
  body: Struct;
}

/** A connection's latest heartbeat. Most repeat it byte for byte, and so need no decoding. */
type Heartbeats = Record<Direction, Heartbeat | undefined>;

type Context = AnalyserContext<GroupState, Heartbeats>;

function heartbeatBody(lazy: LazyFrame, context: Context): Struct {
  const { id, time, apiKey, direction } = lazy.frame;
  const isRequest = direction === 'request';
  context.cached ??= { request: undefined, response: undefined };
  const last = isRequest ? context.cached.request : context.cached.response;
  if (
    last?.apiKey === apiKey &&
    isSameFrom(isRequest ? CLIENT_ID_AT : RESPONSE_BODY_AT, last.bytes, lazy.range)
  ) {
    last.id = id;
    last.time = time;
    return last.body;
  }
  const body = bodyOf(lazy);
  context.cached[direction] = { id, time, apiKey, bytes: copyOf(lazy.frame.bytes), body };
  return body;
}

/** Empty for a frame that cannot be read to its end. */
function bodyOf({ decoded }: LazyFrame): Struct {
  return decoded.problem ? {} : decoded.body;
}

function groupOf(name: string, context: Context): GroupState {
  const group = context.stateOf(name);
  group.topicNames = context.lookups.topics;
  return group;
}

function senderOf(group: GroupState, request: Struct, history: ConnectionHistory, time: number): Member {
  const member = memberOf(group, asText(request.MemberId) ?? '', history, time);
  member.instanceId = asText(request.GroupInstanceId ?? request.InstanceId) ?? member.instanceId;
  member.generation ??= asNumber(request.GenerationId);
  return member;
}

function readRequest(request: LazyFrame, context: Context): void {
  const { apiKey } = request.frame;
  const { history } = context;
  if (apiKey === API.Heartbeat) heartbeatBody(request, context);
  if (apiKey !== API.JoinGroup && apiKey !== API.LeaveGroup && apiKey !== API.ConsumerGroupHeartbeat) return;
  const body = apiKey === API.ConsumerGroupHeartbeat ? heartbeatBody(request, context) : bodyOf(request);
  const name = asText(body.GroupId);
  if (name === undefined) return;
  const group = groupOf(name, context);
  const at = momentOf(request.frame);
  if (apiKey === API.LeaveGroup) readLeaveRequest(group, history, at, body);
  else if (apiKey === API.JoinGroup)
    readJoinRequest(group, senderOf(group, body, history, at.time), at, body);
  else readGroupHeartbeatRequest(group, senderOf(group, body, history, at.time), at, body);
}

function requestOf(
  exchange: Exchange,
  { cached }: Context,
): Pick<Heartbeat, 'id' | 'time' | 'body'> | undefined {
  const last = cached?.request;
  if (last?.id === exchange.response.frame.requestId) return last;
  const request = exchange.request();
  return request && { ...momentOf(request.frame), body: bodyOf(request) };
}

function readOffsetFetch(exchange: Exchange, context: Context): void {
  const body = bodyOf(exchange.response);
  for (const { GroupId, Topics } of body.Groups ? asStructs(body.Groups) : [body]) {
    const name = asText(GroupId ?? requestOf(exchange, context)?.body.GroupId);
    if (name !== undefined)
      storeOffsets(groupOf(name, context), asStructs(Topics), momentOf(exchange.response.frame));
  }
}

function readTxnOffsetCommit(exchange: Exchange, context: Context, transactions: OpenTransactions): void {
  const { response, hasError } = exchange;
  const request = requestOf(exchange, context);
  const name = asText(request?.body.GroupId);
  if (!request || name === undefined) return;
  transactions.addCommit(request.body, response.frame.id);
  if (hasError)
    readTxnCommitError(
      groupOf(name, context),
      momentOf(request),
      momentOf(response.frame),
      request.body,
      bodyOf(response),
    );
}

function readEndTxn(exchange: Exchange, context: Context, transactions: OpenTransactions): void {
  const end = exchange.hasError || transactions.isEmpty ? undefined : requestOf(exchange, context)?.body;
  const commits = end ? transactions.take(end) : [];
  const { history, lookups } = context;
  for (const id of end?.Committed ? commits : []) {
    const response = lookups.frame(id);
    const request = response && lookups.frame(response.requestId);
    if (!request) continue;
    const body = bodyOf(new LazyFrame(request));
    const group = groupOf(asText(body.GroupId) ?? '', context);
    readTxnCommit(group, history, momentOf(request), body, bodyOf(new LazyFrame(response)));
  }
}

function readExchange(exchange: Exchange, context: Context): void {
  const { response, hasError } = exchange;
  const { apiKey } = response.frame;
  const { history } = context;
  if (apiKey === API.OffsetFetch) readOffsetFetch(exchange, context);
  if (apiKey === API.OffsetFetch || apiKey === API.LeaveGroup) return;
  const request = requestOf(exchange, context);
  const name = asText(request?.body.GroupId);
  if (!request || name === undefined) return;
  const group = groupOf(name, context);
  const member = senderOf(group, request.body, history, request.time);
  const asked = momentOf(request);
  const at = momentOf(response.frame);
  if (apiKey === API.OffsetCommit) {
    readCommit(group, member, asked, at, request.body, hasError ? bodyOf(response) : undefined);
  } else if (apiKey === API.ConsumerGroupHeartbeat) {
    readGroupHeartbeatResponse(group, member, asked, at, heartbeatBody(response, context));
  } else if (apiKey === API.Heartbeat) {
    group.protocol ??= 'classic';
    group.generation ??= member.generation;
    if (hasError) readHeartbeatError(group, member, asked, at, Number(bodyOf(response).ErrorCode));
    else readHeartbeat(group, member, at, asNumber(request.body.GenerationId));
  } else if (!response.decoded.problem) {
    (apiKey === API.JoinGroup ? readJoinResponse : readSyncResponse)(
      group,
      member,
      asked,
      at,
      bodyOf(response),
    );
  }
}

export const followGroups = (transactions = new OpenTransactions()): Analyser<GroupState, Heartbeats> => ({
  apis: [
    API.OffsetCommit,
    API.OffsetFetch,
    API.JoinGroup,
    API.Heartbeat,
    API.LeaveGroup,
    API.SyncGroup,
    API.ConsumerGroupHeartbeat,
    API.TxnOffsetCommit,
    API.EndTxn,
  ],
  kind: 'group',
  maxSubjects: MAX_GROUPS,
  newState: newGroup,
  // A group has one coordinator at a time, so two states are two periods of its life. The fuller one is kept.
  join(one, other) {
    const [kept, dropped] = one.marks.length >= other.marks.length ? [one, other] : [other, one];
    kept.incidents = new Map([...dropped.incidents, ...kept.incidents]);
    kept.trimmed ||= dropped.members.length > 0;
    return kept;
  },
  readRequest,
  readExchange(exchange, context) {
    const { apiKey } = exchange.response.frame;
    if (apiKey === API.TxnOffsetCommit) readTxnOffsetCommit(exchange, context, transactions);
    else if (apiKey === API.EndTxn) readEndTxn(exchange, context, transactions);
    else readExchange(exchange, context);
  },
  readEvent(group, event, history) {
    if (event.type !== 'gap') return;
    for (const member of group.members) if (member.history === history) member.missedTraffic = true;
  },
  findings: groupFindings,
  isWaiting: mayYetHang,
});
