// What a check does once it is logged in.
import { setTimeout as pause } from 'node:timers/promises';
import { describeConnection } from '../../shared/diagnosis/connections.ts';
import { counted, formatDuration } from '../../shared/format.ts';
import { API } from '../../shared/protocol/api-keys.ts';
import { ERROR } from '../../shared/protocol/error-codes.ts';
import { asNumber, asStructs, type Struct } from '../../shared/protocol/value.ts';
import type { Attempt, ProxiedSessions } from './proxied-sessions.ts';
import type { Session } from './session.ts';
import { failed, passed, type Result, refused, unanswered, wrongName } from './stages.ts';
import type { TokenResolver } from './tokens/resolver.ts';
import type { AdvertisedBroker } from './wire.ts';

export type ActionResult = Result & { connection?: number };

/** One partition of the user's topic, and who leads it. */
export interface Place {
  topic: string;
  partition: number;
  leader: AdvertisedBroker;
}

const LATEST = -1;
const FETCH_BYTES = 64 * 1024;
const KEEP_ALIVE_MS = 400;

function on({ history }: Attempt, result: Result): ActionResult {
  return { ...result, connection: history?.connection };
}

/** Runs `action` on a session of its own, as a producer or a consumer would. */
async function withBroker(
  sessions: ProxiedSessions,
  broker: AdvertisedBroker,
  action: (session: Session) => Promise<ActionResult>,
): Promise<ActionResult> {
  if (!broker.listener) return failed(`Kaftap could open no listener for ${broker.address}`);
  const session = sessions.open(broker.listener);
  return action(session).finally(() => session.close());
}

/** `judgeName` compares the certificate's names with the host, for a check that turned verification off by itself. */
export function visit(
  sessions: ProxiedSessions,
  broker: AdvertisedBroker,
  judgeName: boolean,
): Promise<ActionResult> {
  return withBroker(sessions, broker, async (session) => {
    const attempt = await sessions.attempt(session, () => session.use(async () => {}));
    const { history, reason } = attempt;
    const failure = sessions.openingFailure(attempt) ?? (reason === undefined ? undefined : failed(reason));
    const misnamed = judgeName && history && wrongName(history);
    if (misnamed && !failure) return on(attempt, failed(`TLS: ${misnamed}`));
    const login = history?.logins.length ? ` and logged in: ${describeConnection(history)}` : '';
    return on(attempt, failure ?? passed(`Reached ${broker.address}${login}`));
  });
}

export function placeOf(
  topic: string,
  metadata: Struct,
  brokers: readonly AdvertisedBroker[],
): Place | Result {
  const [described] = asStructs(metadata.Topics);
  const code = asNumber(described?.ErrorCode);
  if (code) {
    const result = refused(code, undefined);
    const hint =
      code === ERROR.UNKNOWN_TOPIC_OR_PARTITION
        ? `. There is no topic ${topic}, and a check creates none`
        : '';
    return { ...result, summary: result.summary + hint };
  }
  const places = asStructs(described?.Partitions).flatMap(({ PartitionIndex, LeaderId }) => {
    const leader = brokers.find(({ nodeId }) => nodeId === LeaderId);
    return leader ? { topic, partition: asNumber(PartitionIndex) ?? 0, leader } : [];
  });
  return (
    places.sort((one, other) => one.partition - other.partition)[0] ??
    failed(`No partition of ${topic} has a leader`)
  );
}

export function produce(
  sessions: ProxiedSessions,
  { topic, partition, leader }: Place,
): Promise<ActionResult> {
  const value = JSON.stringify({
    kaftap: 'check',
    note: 'A test record. It can be ignored.',
    time: new Date(),
  });
  const messages = [{ key: 'kaftap-check', value, headers: { 'kaftap-check': 'true' } }];
  const request = {
    topicData: [{ topic, partitions: [{ partition, messages }] }],
    timeout: Math.ceil(sessions.options.timeoutMs / 2),
  };
  return withBroker(sessions, leader, async (session) => {
    const attempt = await sessions.attempt(session, () => session.use((broker) => broker.produce(request)));
    const [written] = asStructs(
      asStructs(sessions.answer(session, API.Produce)?.body.Responses)[0]?.PartitionResponses,
    );
    const offset = String(written?.BaseOffset);
    const done = passed(`Wrote one record to ${topic}, partition ${partition}, at offset ${offset}`, {
      offset,
    });
    return on(attempt, sessions.requestFailure(session, attempt, API.Produce) ?? done);
  });
}

/** Fetches as a consumer with an assigned partition does: from `offset`, or from the end, where no record is. */
export function consume(
  sessions: ProxiedSessions,
  { topic, partition, leader }: Place,
  offset: string | undefined,
): Promise<ActionResult> {
  return withBroker(sessions, leader, async (session) => {
    let received = false;
    const attempt = await sessions.attempt(session, () =>
      session.use(async (broker) => {
        const { responses } = await broker.listOffsets({
          topics: [{ topic, partitions: [{ partition, timestamp: LATEST }] }],
        });
        const fetchOffset = offset ?? responses[0]?.partitions[0]?.offset ?? '0';
        const partitions = [{ partition, fetchOffset, maxBytes: FETCH_BYTES }];
        const fetched = await broker.fetch({
          maxWaitTime: 0,
          maxBytes: FETCH_BYTES,
          topics: [{ topic, partitions }],
        });
        received = fetched.responses[0]?.partitions[0]?.messages.some(
          (each: { offset: string }) => each.offset === offset,
        );
      }),
    );
    const done = passed(
      received
        ? `Read the record back from ${topic}`
        : `May read ${topic}: a fetch from partition ${partition} was served`,
    );
    const failure =
      sessions.requestFailure(session, attempt, API.ListOffsets) ??
      sessions.requestFailure(session, attempt, API.Fetch);
    return on(attempt, failure ?? done);
  });
}

/** Checks Describe on the group only. Checking Read would mean joining, which rebalances its members. */
export async function findGroup(
  sessions: ProxiedSessions,
  session: Session,
  groupId: string,
): Promise<ActionResult> {
  const attempt = await sessions.attempt(session, () =>
    session.use((broker) => broker.findGroupCoordinator({ groupId })),
  );
  const done = passed(`May describe the group ${groupId}. It was not joined, so Read on it is unproven`);
  return on(attempt, sessions.requestFailure(session, attempt, API.FindCoordinator) ?? done);
}

export async function hold(
  sessions: ProxiedSessions,
  session: Session,
  holdMs: number,
  tokens: TokenResolver | undefined,
): Promise<ActionResult> {
  const end = Date.now() + holdMs;
  const keepAlive = async (signal: AbortSignal): Promise<void> => {
    for (let over = false; !over; over = Date.now() >= end) {
      await pause(KEEP_ALIVE_MS, undefined, { signal });
      await session.use((broker) => broker.apiVersions());
    }
  };
  const attempt = await sessions.attempt(session, keepAlive, holdMs);
  const { history, reason } = attempt;
  if (reason !== undefined)
    return on(attempt, sessions.openingFailure(attempt) ?? unanswered(history, reason));
  const reauthentications = Math.max(0, (history?.loginCount ?? 0) - 1);
  const used = tokens ? ` and ${counted(tokens.fetched, 'token')}` : '';
  const summary = `Stayed connected for ${formatDuration(holdMs)}, with ${counted(reauthentications, 're-authentication')}${used}`;
  return on(attempt, passed(summary, { reauthentications, ...(tokens && { tokens: tokens.fetched }) }));
}
