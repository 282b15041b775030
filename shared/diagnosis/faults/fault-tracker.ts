// Follows what each client does after an injected fault. A *case* is one kind of fault done to one client in
// one attempt. An *episode* lasts from a hit until that client next succeeds at the same thing, however many
// hits come between.
import { type Fault, faultName } from '../../capture/fault.ts';
import { LABEL, type RecordedFrame } from '../../capture/frame.ts';
import { API, isLoginApi } from '../../protocol/api-keys.ts';
import { LazyFrame } from '../analyser.ts';
import { familyOf } from '../clients.ts';
import { brokerOf, type ConnectionHistory, clientName, listConnection } from '../history.ts';
import { identityOf, type Write, writesOf } from '../producers/written-batches.ts';
import type { Lookups } from '../update-history.ts';

const MAX_CLIENTS = 1000;
const MAX_WRITES = 1000;
const MAX_LISTED = 8;
/** Success at one of these shows that a client is at work. */
const WORK: readonly number[] = [API.Produce, API.Fetch, API.OffsetCommit, API.SyncGroup, API.ShareFetch];

/** A batch that was hit, and has not been acknowledged since. */
interface HitWrite {
  frame: number;
  records: number;
  /** The broker got it, and did not refuse it. */
  stored: boolean;
}

export interface FaultEpisode {
  apiKey: number;
  frame: number;
  history: ConnectionHistory;
  since: number;
  lastHit: number;
  /** By identity. */
  writes: Map<string, HitWrite>;
  /** The client has since succeeded at other work. */
  carriedOn: boolean;
}

export interface FaultCase {
  fault: Fault;
  client: string;
  /** The window's attempt in which it began. */
  attempt: number;
  histories: [ConnectionHistory, ...ConnectionHistory[]];
  frames: number[];
  apis: Set<number>;
  requests: number;
  /** Requests that never reached the broker. */
  withheld: number;
  episode?: FaultEpisode;
  recoveries: number;
  longestMs: number;
  /** Records that were stored twice, and the first such write's topic and frames. */
  duplicated?: { records: number; topic: string; frames: number[] };
  /** Stored batches that were sent again with a producer id. */
  deduplicated: number;
  /** Writes with `acks=0` that never reached the broker. */
  lostWrites: number;
}

function identifiedWrites(
  request: LazyFrame,
  history: ConnectionHistory,
  { topics }: Lookups,
): (Write & { identity: string })[] {
  const restamps = !!familyOf(history).restampsRetries;
  return writesOf(request, topics, true).flatMap((write) => {
    const identity = identityOf(write, restamps);
    return identity ? { ...write, identity } : [];
  });
}

/** Whether this successful response is what the episode waits for. */
function mends(
  { apiKey, history: hit }: FaultEpisode,
  frame: RecordedFrame,
  history: ConnectionHistory,
): boolean {
  if (isLoginApi(apiKey)) return frame.notes?.login === 'accepted';
  if (apiKey === API.Heartbeat && frame.apiKey === API.SyncGroup) return true;
  // A consumer fetches from its other brokers all the while.
  return frame.apiKey === apiKey && (apiKey !== API.Fetch || brokerOf(hit) === brokerOf(history));
}

export class FaultTracker {
  /** Grows when a finding may have changed. */
  revision = 0;
  /** The capture has ended, so no client will do more. */
  stopped = false;

  /** A client's cases, oldest first. */
  private readonly byClient = new Map<string, FaultCase[]>();
  private readonly attemptOf: (history: ConnectionHistory) => number;

  constructor(attemptOf: FaultTracker['attemptOf']) {
    this.attemptOf = attemptOf;
  }

  get isWaiting(): boolean {
    return this.cases().some(({ episode }) => episode);
  }

  cases(): FaultCase[] {
    return [...this.byClient.values()].flat();
  }

  setStopped(stopped: boolean): void {
    this.stopped = stopped;
    this.revision++;
  }

  addFrame(lazy: LazyFrame, hasError: boolean, history: ConnectionHistory, lookups: Lookups): void {
    if (lazy.frame.notes?.fault || this.byClient.size > 0) this.follow(lazy, hasError, history, lookups);
  }

  private follow(lazy: LazyFrame, hasError: boolean, history: ConnectionHistory, lookups: Lookups): void {
    const { frame } = lazy;
    const fault = frame.notes?.fault;
    const hit = fault && this.caseOf(fault, frame, history);
    if (frame.direction === 'request') {
      if (fault && hit) this.addRequest(hit, fault, lazy, history, lookups);
      return;
    }
    if (hasError)
      for (const write of hit?.episode?.writes.values() ?? [])
        if (write.frame === frame.requestId) write.stored = false;
    if (hasError || fault?.withheld || history.close || frame.notes?.login === 'refused') return;
    for (const each of this.byClient.get(clientName(history)) ?? [])
      this.addSuccess(each, frame, history, lookups);
  }

  private caseOf(fault: Fault, frame: RecordedFrame, history: ConnectionHistory): FaultCase | undefined {
    const client = clientName(history);
    if (!this.byClient.has(client) && this.byClient.size >= MAX_CLIENTS) return undefined;
    const cases = this.byClient.get(client) ?? [];
    const name = faultName(fault);
    const attempt = this.attemptOf(history);
    // What an earlier run of the program did says nothing of this one, which may have other settings.
    const known = cases.findLast(
      (each) =>
        faultName(each.fault) === name && each.histories.some((hit) => this.attemptOf(hit) >= attempt),
    );
    const found: FaultCase = known ?? {
      fault,
      client,
      attempt,
      histories: [history],
      frames: [],
      apis: new Set(),
      requests: 0,
      withheld: 0,
      recoveries: 0,
      longestMs: 0,
      deduplicated: 0,
      lostWrites: 0,
    };
    if (!known) this.byClient.set(client, [...cases, found]);
    const { histories, frames } = found;
    listConnection(histories, history, MAX_LISTED);
    if (frames.length < MAX_LISTED && history === histories[0]) frames.push(frame.id);
    this.revision++;
    return found;
  }

  private addRequest(
    hit: FaultCase,
    { withheld }: Fault,
    request: LazyFrame,
    history: ConnectionHistory,
    lookups: Lookups,
  ): void {
    const { id, apiKey, time, labels } = request.frame;
    hit.requests++;
    hit.apis.add(apiKey);
    if (withheld) hit.withheld++;
    if (labels & LABEL['no-response-expected']) {
      if (withheld) hit.lostWrites++;
      return;
    }
    hit.episode ??= {
      apiKey,
      frame: id,
      history,
      since: time,
      lastHit: time,
      writes: new Map(),
      carriedOn: false,
    };
    const { episode } = hit;
    episode.lastHit = time;
    if (apiKey !== API.Produce) return;
    episode.apiKey = apiKey;
    for (const { identity, records = 0 } of identifiedWrites(request, history, lookups)) {
      if (episode.writes.size < MAX_WRITES && !episode.writes.get(identity)?.stored)
        episode.writes.set(identity, { frame: id, records, stored: !withheld });
    }
  }

  private addSuccess(
    hit: FaultCase,
    response: RecordedFrame,
    history: ConnectionHistory,
    lookups: Lookups,
  ): void {
    const { episode } = hit;
    if (!episode || response.requestId < episode.frame) return;
    this.revision++;
    episode.carriedOn ||= WORK.includes(response.apiKey);
    if (!mends(episode, response, history)) return;
    const request = episode.writes.size > 0 ? lookups.frame(response.requestId) : undefined;
    // Records that were not kept may be the same ones again.
    if (request?.notes?.recordBytes) episode.writes.clear();
    for (const { identity, topic, batch } of request
      ? identifiedWrites(new LazyFrame(request), history, lookups)
      : []) {
      const earlier = episode.writes.get(identity);
      episode.writes.delete(identity);
      if (!earlier?.stored || earlier.frame === response.requestId) continue;
      if (batch?.producer) {
        hit.deduplicated++;
        continue;
      }
      hit.duplicated ??= { records: 0, topic, frames: [earlier.frame, response.requestId, response.id] };
      hit.duplicated.records += earlier.records;
    }
    if (episode.writes.size > 0) return;
    hit.recoveries++;
    hit.longestMs = Math.max(hit.longestMs, response.time - episode.since);
    hit.episode = undefined;
  }
}
