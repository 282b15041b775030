// Produce requests that a broker refuses because of the batch itself or of the partition's replicas.
import { JAVA } from '../../clients/java.ts';
import { API } from '../../protocol/api-keys.ts';
import { ERROR } from '../../protocol/error-codes.ts';
import type { FoundError } from '../../protocol/errors.ts';
import { asList, asNumber, asStructs, asText, type Struct } from '../../protocol/value.ts';
import { type AnalyserFinding, type Exchange, LazyFrame } from '../analyser.ts';
import { familyOf } from '../clients.ts';
import type { ConnectionHistory } from '../history.ts';
import type { Lookups } from '../update-history.ts';
import { type Episode, Episodes, involves, isQuiet, remember } from './episodes.ts';
import { type Refusal, type RefusalRule, refusalFinding } from './refusal-findings.ts';
import { identityOf, type Write, writesOf } from './written-batches.ts';

const MAX_TOPICS = 100_000;
const MAX_UNSTORED = 1000;
const ALL_ACKS = -1;
const NO_ERRORS: readonly FoundError[] = [];

const RULE_OF_CODE = new Map<number, RefusalRule>([
  [ERROR.MESSAGE_TOO_LARGE, 'record-too-large'],
  [ERROR.RECORD_LIST_TOO_LARGE, 'record-too-large'],
  [ERROR.INVALID_RECORD, 'record-rejected'],
  [ERROR.INVALID_TIMESTAMP, 'record-rejected'],
  [ERROR.CORRUPT_MESSAGE, 'record-rejected'],
  [ERROR.NOT_ENOUGH_REPLICAS, 'not-enough-replicas'],
  [ERROR.NOT_ENOUGH_REPLICAS_AFTER_APPEND, 'not-enough-replicas'],
  [ERROR.OUT_OF_ORDER_SEQUENCE_NUMBER, 'sequence-broken'],
  [ERROR.UNKNOWN_PRODUCER_ID, 'sequence-broken'],
]);

function brokerText(partition: Struct): string | undefined {
  const [first] = asStructs(partition.RecordErrors);
  return asText(first?.BatchIndexErrorMessage) || asText(partition.ErrorMessage) || undefined;
}

/** Keeps the fewest in-sync replicas that were listed, as Metadata may be from before or after the trouble. */
function learnReplicas(refusal: Refusal, { frame, decoded }: LazyFrame): void {
  const topic = asStructs(decoded.body.Topics).find(({ Name }) => Name === refusal.write.topic);
  const listed = asStructs(topic?.Partitions).find((each) => each.PartitionIndex === refusal.write.partition);
  if (!listed) return;
  const [all, inSync] = [asList(listed.ReplicaNodes).map(Number), asList(listed.IsrNodes).map(Number)];
  if (inSync.length < (refusal.replicas?.inSync.length ?? Infinity))
    refusal.replicas = { all, inSync, frame: frame.id };
}

export class RefusedWrites {
  private readonly episodes = new Episodes<Refusal>();
  /** By topic, the latest Metadata response that listed it. */
  private readonly metadataFrames = new Map<string, number>();

  read(exchange: Exchange, history: ConnectionHistory, lookups: Lookups): void {
    const { response, hasError } = exchange;
    if (response.frame.apiKey === API.Metadata) this.readMetadata(response);
    if (response.frame.apiKey !== API.Produce) return;
    const refusals = hasError
      ? response.decoded.errors.filter(({ code }) => RULE_OF_CODE.has(code))
      : NO_ERRORS;
    if (refusals.length > 0 || (this.episodes.isWorthChecking() && this.episodes.open().length > 0))
      this.readProduce(refusals, exchange, history, lookups);
  }

  private readProduce(
    refusals: readonly FoundError[],
    exchange: Exchange,
    history: ConnectionHistory,
    lookups: Lookups,
  ): void {
    const { response } = exchange;
    const request = exchange.request();
    const writes = request ? writesOf(request, lookups.topics, true) : [];
    const writeOf = (topic: Struct, { Index }: Struct): Write => {
      const [name, partition] = [lookups.topics.of(topic) ?? '', asNumber(Index) ?? -1];
      const write = writes.find((each) => each.topic === name && each.partition === partition);
      return write ?? { topic: name, partition, batch: undefined, records: undefined };
    };
    for (const error of refusals) {
      const [partition = {}, topic = {}] = error.within;
      this.addRefusal(error, writeOf(topic, partition), exchange, history, lookups);
    }
    const open = this.episodes.open().filter((episode) => involves(episode, history));
    for (const topic of asStructs(response.decoded.body.Responses))
      for (const episode of open.filter(({ detail }) => detail.write.topic === lookups.topics.of(topic)))
        for (const partition of asStructs(topic.PartitionResponses))
          if (partition.ErrorCode === 0) addSuccess(episode, writeOf(topic, partition), exchange, history);
  }

  findings(): AnalyserFinding[] {
    return this.episodes.all().map(refusalFinding);
  }

  take(other: RefusedWrites): void {
    this.episodes.take(other.episodes);
    for (const [topic, id] of other.metadataFrames) remember(this.metadataFrames, topic, id, MAX_TOPICS);
  }

  private readMetadata(response: LazyFrame): void {
    for (const { Name, ErrorCode } of asStructs(response.decoded.body.Topics))
      if (typeof Name === 'string' && ErrorCode === 0)
        remember(this.metadataFrames, Name, response.frame.id, MAX_TOPICS);
    for (const { detail } of this.episodes.open())
      if (detail.rule === 'not-enough-replicas') learnReplicas(detail, response);
  }

  private addRefusal(
    { code, within: [partition = {}] }: FoundError,
    write: Write,
    exchange: Exchange,
    history: ConnectionHistory,
    lookups: Lookups,
  ): void {
    const rule = RULE_OF_CODE.get(code);
    if (!rule) return;
    const { id, requestId, time } = exchange.response.frame;
    // The batches in flight behind a refused one are out of sequence for that reason alone.
    const earlier =
      rule === 'sequence-broken' &&
      this.episodes
        .open()
        .find(
          (episode) =>
            episode.detail.rule !== rule &&
            episode.detail.write.topic === write.topic &&
            episode.histories.includes(history) &&
            !isQuiet(episode, time),
        );
    if (earlier) {
      earlier.detail.codes.add(code);
      return;
    }
    const sign = { history, time, frames: [requestId, id].filter(Boolean) };
    const { count, detail } = this.episodes.add(`${rule} ${write.topic}`, sign, {
      rule,
      code,
      codes: new Set(),
      write,
      requestBytes: exchange.request()?.frame.size,
      text: brokerText(partition),
      replicas: undefined,
      partitions: new Set(),
      unstored: new Set(),
    });
    detail.codes.add(code);
    if (detail.partitions.size < MAX_UNSTORED) detail.partitions.add(write.partition);
    const family = familyOf(history);
    // The Java client splits a batch that is too large, and sends its halves.
    const splits = code === ERROR.MESSAGE_TOO_LARGE && family === JAVA && (write.records ?? 0) > 1;
    if (!splits && detail.unstored.size < MAX_UNSTORED)
      detail.unstored.add(identityOf(write, !!family.restampsRetries) ?? 'unknown');
    if (count > 1 || rule !== 'not-enough-replicas') return;
    const metadata = lookups.frame(this.metadataFrames.get(write.topic) ?? 0);
    if (metadata) learnReplicas(detail, new LazyFrame(metadata));
  }
}

function addSuccess(
  episode: Episode<Refusal>,
  write: Write,
  exchange: Exchange,
  history: ConnectionHistory,
): void {
  const { rule, partitions, unstored } = episode.detail;
  unstored.delete(identityOf(write, !!familyOf(history).restampsRetries) ?? '');
  // A write that waits for the leader alone says nothing of the other replicas.
  if (rule !== 'not-enough-replicas' || exchange.request()?.decoded.body.Acks === ALL_ACKS)
    partitions.delete(write.partition);
  // That a good record is stored does not show that the bad ones have stopped.
  const isOfRecords = rule === 'record-too-large' || rule === 'record-rejected';
  const stopped = isQuiet(episode, exchange.response.frame.time);
  episode.ended = unstored.size === 0 || (isOfRecords ? stopped : partitions.size === 0);
}
