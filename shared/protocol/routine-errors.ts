// The one table of error codes that a working client meets in the ordinary course. Every other code is a failure.
import { API } from './api-keys.ts';
import { errorName } from './error-codes.ts';
import { apiName } from './schemas.ts';

/** `always` is never a failure. `if-recovered` is one until the same client succeeds at the same thing. */
export type Routine = 'always' | 'if-recovered';

/** How soon success must follow an `if-recovered` code. */
export const RECOVERY_MS = 30_000;

const ROUTINE: Readonly<Record<string, Routine>> = {
  // Steps of a protocol, which tell the client what to send next.
  MEMBER_ID_REQUIRED: 'always',
  CONCURRENT_TRANSACTIONS: 'always',
  TOPIC_ALREADY_EXISTS: 'always',
  FETCH_SESSION_ID_NOT_FOUND: 'always',
  INVALID_FETCH_SESSION_EPOCH: 'always',
  FETCH_SESSION_TOPIC_ID_ERROR: 'always',
  ELECTION_NOT_NEEDED: 'always',
  UNKNOWN_SUBSCRIPTION_ID: 'always',
  // A rebalance that ends.
  REBALANCE_IN_PROGRESS: 'if-recovered',
  STALE_MEMBER_EPOCH: 'if-recovered',
  UNSTABLE_OFFSET_COMMIT: 'if-recovered',
  // A share session that the broker has dropped. The client opens another.
  SHARE_SESSION_NOT_FOUND: 'if-recovered',
  INVALID_SHARE_SESSION_EPOCH: 'if-recovered',
  // A topic that is being created, or was deleted and created again.
  UNKNOWN_TOPIC_OR_PARTITION: 'if-recovered',
  UNKNOWN_TOPIC_ID: 'if-recovered',
  INCONSISTENT_TOPIC_ID: 'if-recovered',
  // A leader that is absent or has moved.
  LEADER_NOT_AVAILABLE: 'if-recovered',
  NOT_LEADER_OR_FOLLOWER: 'if-recovered',
  REPLICA_NOT_AVAILABLE: 'if-recovered',
  FENCED_LEADER_EPOCH: 'if-recovered',
  UNKNOWN_LEADER_EPOCH: 'if-recovered',
  OFFSET_NOT_AVAILABLE: 'if-recovered',
  NOT_CONTROLLER: 'if-recovered',
  // A coordinator that is loading, absent or has moved.
  COORDINATOR_LOAD_IN_PROGRESS: 'if-recovered',
  COORDINATOR_NOT_AVAILABLE: 'if-recovered',
  NOT_COORDINATOR: 'if-recovered',
};

/** When this code, in a response of this API, is no failure. Undefined if it always is one. */
export function routineWhen(apiKey: number, code: number): Routine | undefined {
  const name = errorName(code);
  if (apiKey === API.ApiVersions && name === 'UNSUPPORTED_VERSION') return 'always';
  // Admin clients ask about every group this way first, and then with DescribeGroups if the group is a classic one or
  // the broker has KIP-848 turned off.
  const fallsBack = name === 'GROUP_ID_NOT_FOUND' || name === 'UNSUPPORTED_VERSION';
  if (fallsBack && apiName(apiKey) === 'ConsumerGroupDescribe') return 'always';
  return ROUTINE[name];
}

/** A client that lists every topic hears of partitions that it never uses, so no success need follow. */
export function isOfUnusedTopic(apiKey: number, code: number, askedTopics: readonly string[]): boolean {
  return apiKey === API.Metadata && askedTopics.length === 0 && routineWhen(apiKey, code) !== undefined;
}

/** A rebalance may wait minutes for a member, so `RECOVERY_MS` does not apply to it. */
export function isRebalance(code: number): boolean {
  return errorName(code) === 'REBALANCE_IN_PROGRESS';
}
