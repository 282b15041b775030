// Writes that get no response: those with `acks=0` that a broker drops, and those that a client sends twice.
import type { CloseEvent } from '../../capture/events.ts';
import { LABEL } from '../../capture/frame.ts';
import { counted, formatBytes, formatDuration } from '../../format.ts';
import { brokerSetting, phrase } from '../../options/phrase.ts';
import { API } from '../../protocol/api-keys.ts';
import { asNumber, asStructs } from '../../protocol/value.ts';
import { type AnalyserFinding, LazyFrame } from '../analyser.ts';
import { settingOf } from '../client-settings.ts';
import { familyOf } from '../clients.ts';
import type { ConnectionHistory } from '../history.ts';
import type { Lookups } from '../update-history.ts';
import { quoted, quotedList } from '../words.ts';
import type { Connection } from './connection.ts';
import { basisOf, type Episode, Episodes, remember } from './episodes.ts';
import { identityOf, type Write, writesOf } from './written-batches.ts';

/** A broker closes as soon as it has refused a write that it may not answer. */
const PROMPT_CLOSE_MS = 2000;
/** A request that has waited this long on an open connection may have timed out in the client. */
const OVERDUE_MS = 1000;
/** Java's default `delivery.timeout.ms`. */
const RETRY_WINDOW_MS = 120_000;
const MAX_UNANSWERED = 1000;
/** A retry comes before newer records, so only a client's next few requests are compared. */
const COMPARED_REQUESTS = 64;
const KEPT_ACKNOWLEDGEMENTS = 64;

interface Drop {
  topics: string[];
  bytes: number;
  afterMs: number;
}

interface Duplicate {
  topic: string;
  partition: number;
  records: number;
  sameTimestamp: boolean;
  closedBy: CloseEvent['by'] | undefined;
}

/** A batch without a producer id that has had no response. */
interface Unanswered {
  history: ConnectionHistory;
  frame: number;
  time: number;
  timestamp: string | undefined;
  /** The ids of the latest Produce responses when it was found unanswered, newest first. */
  before: readonly number[];
}

/** An unanswered batch that has been sent again. The response to that shows whether the first was stored. */
interface Retry {
  identity: string;
  earlier: Unanswered;
  duplicate: Duplicate;
}

/** Undefined unless the response says that this partition's batch was stored. */
function storedAt(
  { decoded }: LazyFrame,
  { topic, partition }: Pick<Write, 'topic' | 'partition'>,
  { topics }: Lookups,
): number | undefined {
  const answers = asStructs(decoded.body.Responses).find((each) => topics.of(each) === topic);
  const answer = asStructs(answers?.PartitionResponses).find(({ Index }) => Index === partition);
  return answer?.ErrorCode === 0 ? asNumber(answer.BaseOffset) : undefined;
}

/** The offset after the last write to this partition that one of these responses acknowledged. */
function nextOffsetOf(write: Duplicate, responses: readonly number[], lookups: Lookups): number | undefined {
  for (const id of responses) {
    const response = lookups.frame(id);
    const offset = response && storedAt(new LazyFrame(response), write, lookups);
    const request = response && offset !== undefined && lookups.frame(response.requestId);
    if (offset === undefined || !request) continue;
    const stored = writesOf(new LazyFrame(request), lookups.topics).find(
      ({ topic, partition }) => topic === write.topic && partition === write.partition,
    );
    return stored?.records === undefined ? undefined : offset + stored.records;
  }
  return undefined;
}

function dropFinding(episode: Episode<Drop>): AnalyserFinding {
  const { topics, bytes, afterMs } = episode.detail;
  return {
    ...basisOf(episode),
    rule: 'acks0-write-lost',
    subject: { kind: 'topic', name: topics[0] ?? '' },
    certainty: episode.count > 1 ? 'likely' : 'possible',
    summary: `Writes to ${quotedList(topics)} with \`acks=0\` were lost, and the client believes that they were stored.`,
    evidence: `The broker closed ${counted(episode.count, 'connection')} just after such a Produce, the first ${formatDuration(afterMs)} after one of ${formatBytes(bytes)}. That is its only way to refuse a write that takes no response. A broker that stops looks the same.`,
    fix: phrase`Use ${settingOf(episode.histories[0], 'allAcks')} to get the error. Common ones are a batch above the topic's ${brokerSetting('max.message.bytes')}, a missing Write ACL and a leader that has moved.`,
  };
}

function duplicateFinding(episode: Episode<Duplicate>): AnalyserFinding {
  const { topic, partition, records, sameTimestamp, closedBy } = episode.detail;
  const [history] = episode.histories;
  const closer = closedBy === 'kaftap' ? 'Kaftap' : `the ${closedBy}`;
  return {
    ...basisOf(episode),
    rule: 'duplicate-write',
    subject: { kind: 'topic', name: topic },
    severity: 'warning',
    certainty: sameTimestamp ? 'likely' : 'possible',
    summary: `Records may be stored twice in topic ${quoted(topic)}, because the client sent them again without idempotence.`,
    evidence: `A batch of ${counted(records, 'record')} for partition ${partition} had no response${closedBy ? ` when ${closer} closed the connection` : ''}, and the same records were then stored. With no producer id, the broker cannot tell a retry from a new write. In all, the client repeated ${counted(episode.count, 'batch', 'batches')}.`,
    fix: phrase`Use ${settingOf(history, 'idempotence')}, or have consumers tolerate duplicates.${closedBy === 'broker' ? '' : phrase` If the client gave up waiting, raise ${settingOf(history, 'requestTimeout')}.`}`,
  };
}

export class UnconfirmedWrites {
  private readonly drops = new Episodes<Drop>();
  private readonly duplicates = new Episodes<Duplicate>();
  /** By the write's identity. */
  private readonly unanswered = new Map<string, Unanswered>();
  /** By client id, how many more of its requests to compare with `unanswered`. */
  private readonly toCompare = new Map<string | undefined, number>();

  /** The ids of the latest Produce responses, as a ring. */
  private readonly acknowledgements: number[] = [];
  private acknowledged = 0;
  /** By the id of the request that holds them. */
  private readonly retries = new Map<number, Retry[]>();

  readProduce(request: LazyFrame, connection: Connection): void {
    const { id, time, labels } = request.frame;
    const { history } = connection;
    if (labels & LABEL['no-response-expected']) {
      connection.unacknowledged = id;
      return;
    }
    const oldest = history.unanswered[0];
    if (oldest && time - oldest.time >= OVERDUE_MS && oldest.id > connection.lastOverdue) {
      connection.lastOverdue = oldest.id;
      if (oldest.apiKey === API.Produce) this.addUnanswered(oldest.id, connection);
    }
    if (this.toCompare.size > 0) this.compare(request, connection);
  }

  readAcknowledgement(response: LazyFrame, connection: Connection): void {
    const { id, requestId, time } = response.frame;
    this.acknowledgements[this.acknowledged++ % KEPT_ACKNOWLEDGEMENTS] = id;
    const retries = this.retries.size > 0 && this.retries.get(requestId);
    if (!retries) return;
    this.retries.delete(requestId);
    for (const { identity, earlier, duplicate } of retries) {
      const offset = storedAt(response, duplicate, connection.lookups);
      if (offset === undefined) continue;
      // With no room in the log before the retry, the first attempt was not stored.
      if (
        this.unanswered.delete(identity) &&
        offset !== nextOffsetOf(duplicate, earlier.before, connection.lookups)
      ) {
        const sign = { history: earlier.history, time, frames: [earlier.frame, requestId, id] };
        this.duplicates.add(`duplicate ${duplicate.topic}`, sign, duplicate);
      }
    }
  }

  readClose({ by, time }: CloseEvent, connection: Connection): void {
    const { history, lookups, unacknowledged } = connection;
    for (const { apiKey, id } of history.unanswered)
      if (apiKey === API.Produce) this.addUnanswered(id, connection);
    const frame = by === 'broker' ? lookups.frame(unacknowledged) : undefined;
    if (!frame || time - frame.time > PROMPT_CLOSE_MS) return;
    const topics = [...new Set(writesOf(new LazyFrame(frame), lookups.topics).map(({ topic }) => topic))];
    const drop = {
      topics: topics.slice(0, MAX_UNANSWERED),
      bytes: frame.size,
      afterMs: Math.max(0, time - frame.time),
    };
    this.drops.add(`acks0 ${topics[0]}`, { history, time, frames: [frame.id] }, drop);
  }

  endQuiet(history: ConnectionHistory, time: number): void {
    this.drops.endQuiet(history, time);
    this.duplicates.endQuiet(history, time);
  }

  findings(): AnalyserFinding[] {
    return [...this.drops.all().map(dropFinding), ...this.duplicates.all().map(duplicateFinding)];
  }

  take(other: UnconfirmedWrites): void {
    this.drops.take(other.drops);
    this.duplicates.take(other.duplicates);
  }

  private addUnanswered(id: number, connection: Connection): void {
    const { history, lookups } = connection;
    const frame = lookups.frame(id);
    // Kaftap records what a client sends while it dials. If the dial fails, that reached no broker.
    if (!frame || (history.dialFailures.length > 0 && !history.connected)) return;
    const before = this.acknowledgements.toSorted((one, other) => other - one);
    for (const write of writesOf(new LazyFrame(frame), lookups.topics, true)) {
      const identity = identityOf(write, !!familyOf(history).restampsRetries);
      if (!identity || write.batch?.producer) continue;
      const unanswered = {
        history,
        frame: id,
        time: frame.time,
        timestamp: write.batch?.firstTimestamp,
        before,
      };
      remember(this.unanswered, identity, unanswered, MAX_UNANSWERED);
      remember(this.toCompare, history.clientId, COMPARED_REQUESTS, MAX_UNANSWERED);
    }
  }

  private compare(request: LazyFrame, { history, lookups }: Connection): void {
    const { id, time } = request.frame;
    const left = this.toCompare.get(history.clientId);
    if (left === undefined) return;
    if (left > 1) this.toCompare.set(history.clientId, left - 1);
    else this.toCompare.delete(history.clientId);
    for (const write of writesOf(request, lookups.topics, true)) {
      const identity = identityOf(write, !!familyOf(history).restampsRetries) ?? '';
      const earlier = this.unanswered.get(identity);
      if (!earlier || earlier.history.clientId !== history.clientId) continue;
      const { close, unanswered } = earlier.history;
      const sameTimestamp = earlier.timestamp === write.batch?.firstTimestamp;
      // On an open connection, equal records with a new timestamp may just be the next in the pipeline.
      const isRetry = unanswered.some((sent) => sent.id === earlier.frame) && (close || sameTimestamp);
      if (!isRetry || time - earlier.time > RETRY_WINDOW_MS) continue;
      const { topic, partition, records = 0 } = write;
      const duplicate = { topic, partition, records, sameTimestamp, closedBy: close?.by };
      const retry = { identity, earlier, duplicate };
      remember(this.retries, id, [...(this.retries.get(id) ?? []), retry], MAX_UNANSWERED);
    }
  }
}
