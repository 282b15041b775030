// What a check does once it is logged in.
import { setTimeout as pause } from 'node:timers/promises';
import { describeConnection } from '../../shared/diagnosis/describe-connection.ts';
import { counted, formatDuration } from '../../shared/format.ts';
import { API } from '../../shared/protocol/api-keys.ts';
import { ERROR } from '../../shared/protocol/error-codes.ts';
import { asNumber, asStructs, type Struct } from '../../shared/protocol/value.ts';
import type { Session } from './session.ts';
import { failed, passed, type Result, refused, unanswered, wrongName } from './stages.ts';
import type { TokenResolver } from './tokens/resolver.ts';
import type { Attempt, Trial } from './trial.ts';
import type { AdvertisedBroker } from './wire.ts';

export type Errand = Result & { connection?: number };

/** One partition of the user's topic, and who leads it. */
export interface Place {
  topic: string;
  partition: number;
  leader: AdvertisedBroker;
}

const LATEST = -1;
const FETCH_BYTES = 64 * 1024;
const KEEP_ALIVE_MS = 400;

function on({ story }: Attempt, result: Result): Errand {
  return { ...result, connection: story?.connection };
}

/** Runs `errand` on a session of its own, as a producer or a consumer would. */
async function withBroker(
  trial: Trial,
  broker: AdvertisedBroker,
  errand: (session: Session) => Promise<Errand>,
): Promise<Errand> {
  if (!broker.listener) return failed(`Kaftap could open no listener for ${broker.address}`);
  const session = trial.open(broker.listener);
  return errand(session).finally(() => session.close());
}

/** `judgeName` is for a check that switched the verification of certificates off by itself. */
export function visit(trial: Trial, broker: AdvertisedBroker, judgeName: boolean): Promise<Errand> {
  return withBroker(trial, broker, async (session) => {
    const attempt = await trial.attempt(session, () => session.use(async () => {}));
    const { story, reason } = attempt;
    const failure = trial.openingFailure(attempt) ?? (reason === undefined ? undefined : failed(reason));
    const misnamed = judgeName && story && wrongName(story);
    if (misnamed && !failure) return on(attempt, failed(`TLS: ${misnamed}`));
    const login = story?.logins.length ? ` and logged in: ${describeConnection(story)}` : '';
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

export function produce(trial: Trial, { topic, partition, leader }: Place): Promise<Errand> {
  const value = JSON.stringify({
    kaftap: 'check',
    note: 'A test record. It can be ignored.',
    time: new Date(),
  });
  const messages = [{ key: 'kaftap-check', value, headers: { 'kaftap-check': 'true' } }];
  const request = {
    topicData: [{ topic, partitions: [{ partition, messages }] }],
    timeout: Math.ceil(trial.options.timeoutMs / 2),
  };
  return withBroker(trial, leader, async (session) => {
    const attempt = await trial.attempt(session, () => session.use((broker) => broker.produce(request)));
    const [written] = asStructs(
      asStructs(trial.answer(session, API.Produce)?.body.Responses)[0]?.PartitionResponses,
    );
    const offset = String(written?.BaseOffset);
    const done = passed(`Wrote one record to ${topic}, partition ${partition}, at offset ${offset}`, {
      offset,
    });
    return on(attempt, trial.requestFailure(session, attempt, API.Produce) ?? done);
  });
}

/** Fetches as a consumer with an assigned partition does: from `offset`, or from the end, where no record is. */
export function consume(
  trial: Trial,
  { topic, partition, leader }: Place,
  offset: string | undefined,
): Promise<Errand> {
  return withBroker(trial, leader, async (session) => {
    let received = false;
    const attempt = await trial.attempt(session, () =>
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
      trial.requestFailure(session, attempt, API.ListOffsets) ??
      trial.requestFailure(session, attempt, API.Fetch);
    return on(attempt, failure ?? done);
  });
}

/** Only joining would show Read on the group, and that would disturb its members. */
export async function findGroup(trial: Trial, session: Session, groupId: string): Promise<Errand> {
  const attempt = await trial.attempt(session, () =>
    session.use((broker) => broker.findGroupCoordinator({ groupId })),
  );
  const done = passed(`May describe the group ${groupId}. It was not joined, so Read on it is unproven`);
  return on(attempt, trial.requestFailure(session, attempt, API.FindCoordinator) ?? done);
}

export async function hold(
  trial: Trial,
  session: Session,
  holdMs: number,
  tokens: TokenResolver | undefined,
): Promise<Errand> {
  const end = Date.now() + holdMs;
  const keepAlive = async (signal: AbortSignal): Promise<void> => {
    for (let over = false; !over; over = Date.now() >= end) {
      await pause(KEEP_ALIVE_MS, undefined, { signal });
      await session.use((broker) => broker.apiVersions());
    }
  };
  const attempt = await trial.attempt(session, keepAlive, holdMs);
  const { story, reason } = attempt;
  if (reason !== undefined) return on(attempt, trial.openingFailure(attempt) ?? unanswered(story, reason));
  const reauthentications = Math.max(0, (story?.loginCount ?? 0) - 1);
  const used = tokens ? ` and ${counted(tokens.fetched, 'token')}` : '';
  const summary = `Stayed connected for ${formatDuration(holdMs)}, with ${counted(reauthentications, 're-authentication')}${used}`;
  return on(attempt, passed(summary, { reauthentications, ...(tokens && { tokens: tokens.fetched }) }));
}
