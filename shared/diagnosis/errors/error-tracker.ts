// Follows each error code that a client gets until the same client succeeds at the same thing. That decides
// which responses count as failed, and gives `request-failed` its facts.
import type { RecordedFrame } from '../../capture/frame.ts';
import { layoutOf } from '../../capture/frame-layout.ts';
import { API, isLoginApi } from '../../protocol/api-keys.ts';
import { ERROR } from '../../protocol/error-codes.ts';
import type { FoundError } from '../../protocol/errors.ts';
import { isOfUnusedTopic, isRebalance, RECOVERY_MS, routineWhen } from '../../protocol/routine-errors.ts';
import { scanTopics } from '../../protocol/scan-topics.ts';
import { namesGroups } from '../../protocol/subjects.ts';
import { TopicSet } from '../../protocol/topic-set.ts';
import { asStructs, asText, type Struct } from '../../protocol/value.ts';
import { LazyFrame } from '../analyser.ts';
import type { Clusters, Listener } from '../clusters.ts';
import { ConnectionCache } from '../connection-cache.ts';
import { type ConnectionHistory, clientName, listConnection } from '../history.ts';
import type { Lookups } from '../update-history.ts';
import { type Resource, resourceOf, subjectsOf, WHOLE, workingPartitions } from './resources.ts';

const MAX_SERIES = 2000;
const MAX_STREAKS = 100_000;
const MAX_WAITING_ROWS = 1000;
const MAX_HISTORIES = 8;
const MAX_MESSAGE_LENGTH = 500;
/** Once a client's errors are older than `RECOVERY_MS`, one response of each API is read in this time. */
const LATE_CHECK_MS = 1000;
/** Fewer errors than this, however far apart, do not show that a fault lasted. */
const LASTING_ERRORS = 3;
/** A consumer that fetches from a topic this close to its deletion has not yet heard of that. */
const DELETION_MS = 5000;
const MAX_DELETIONS = 10_000;

const ENDS_REBALANCE: ReadonlySet<number> = new Set([API.SyncGroup, API.Heartbeat, API.LeaveGroup]);

/** A failed response, with the number of its errors that no success has followed yet. */
interface WaitingRow {
  row: number;
  errors: number;
}

/** Errors on one partition, or on a whole resource, with no success between them. */
export interface Streak {
  first: number;
  last: number;
  count: number;
  rows: WaitingRow[];
}

/** Every time that one client got one code, from one API, about one resource. */
export interface ErrorSeries extends Omit<Resource, 'partition'> {
  apiKey: number;
  code: number;
  listener: Listener;
  /** The number of responses. */
  count: number;
  /** The first request and response. */
  frames: number[];
  /** The broker's own text. */
  message: string | undefined;
  histories: [ConnectionHistory, ...ConnectionHistory[]];
  latest: ConnectionHistory;
  /** By partition. Empty once success has followed every error. */
  streaks: Map<number, Streak>;
  /** Whether a streak went on for longer than `RECOVERY_MS`. */
  lasted: boolean;
}

/** A client that has a series which no success has followed. */
interface FailingClient {
  open: Set<ErrorSeries>;
  lastError: number;
  /** When a response was last read, by API. */
  checked: number[];
  /** By API, what a success in it could end. Emptied when `open` changes. */
  endable: (Endable | undefined)[];
}

/** The failing client of a connection, if any. It holds while these are the same. */
interface FoundClient {
  history: ConnectionHistory;
  clientId: string | undefined;
  revision: number;
  client: FailingClient | undefined;
}

interface Endable {
  series: ErrorSeries[];
  /** Their topics, if all are about one. A response that names none of these ends nothing. */
  topics: TopicSet | undefined;
}

export function streakLasted({ first, last, count }: Streak, milliseconds: number): boolean {
  return count >= LASTING_ERRORS && last - first >= milliseconds;
}

/** Whether success in this API, on the same resource, shows that the error has passed. */
function isEndedBy({ apiKey, code, kind }: ErrorSeries, answered: number): boolean {
  if (isRebalance(code)) return ENDS_REBALANCE.has(answered);
  if (answered === apiKey) return true;
  if (kind === 'other' || !routineWhen(apiKey, code)) return false;
  // Metadata and FindCoordinator only say where to go. The broker that they name may still refuse.
  if (answered === API.Metadata || answered === API.FindCoordinator) return false;
  if (kind === 'topic') return !namesGroups(answered);
  return kind === 'group' ? namesGroups(answered) : answered !== API.Fetch && answered !== API.Produce;
}

function isFetchOfUnknownTopic({ apiKey, code }: ErrorSeries): boolean {
  return (
    apiKey === API.Fetch && (code === ERROR.UNKNOWN_TOPIC_OR_PARTITION || code === ERROR.UNKNOWN_TOPIC_ID)
  );
}

function messageOf({ within }: FoundError): string | undefined {
  const [message] = within.flatMap((struct) => asText(struct.ErrorMessage) || []);
  return message?.slice(0, MAX_MESSAGE_LENGTH);
}

function namesResource({ Responses, Results }: Struct, name: string): boolean {
  return asStructs(Responses ?? Results).some(({ ResourceName }) => ResourceName === name);
}

/** Without decoding, as most responses are about other topics. */
function topicsNamedIn(frame: RecordedFrame, { topics }: Lookups): string[] {
  const layout = layoutOf(frame.apiKey, frame.version, frame.direction, frame.labels);
  if (!layout) return [];
  const { names, ids } = scanTopics(frame.bytes, layout);
  return [...names, ...ids.flatMap((TopicId) => topics.of({ TopicId }) ?? [])];
}

function wasJustChecked({ lastError, checked }: FailingClient, apiKey: number, time: number): boolean {
  return time - lastError > RECOVERY_MS && time - (checked[apiKey] ?? 0) < LATE_CHECK_MS;
}

function endableBy({ open }: FailingClient, apiKey: number): Endable {
  const series = [...open].filter((each) => isEndedBy(each, apiKey));
  if (series.some(({ kind }) => kind !== 'topic')) return { series, topics: undefined };
  const topics = new TopicSet();
  for (const { name } of series) topics.add(name);
  return { series, topics };
}

export class ErrorTracker {
  /** Grows when a series changes. */
  revision = 0;
  /** The rows that counted as failed until success followed, in the order that it did. */
  readonly recoveredRows: number[] = [];

  private readonly clusters: Clusters;
  /** Least recently used first. */
  private readonly all = new Map<string, ErrorSeries>();
  private readonly failing = new Map<string, FailingClient>();
  private readonly found = new ConnectionCache<FoundClient>();
  /** When each topic was deleted, by its cluster's serial and its name. Oldest first. */
  private readonly deletions = new Map<string, number>();
  private streakCount = 0;

  constructor(clusters: Clusters) {
    this.clusters = clusters;
  }

  series(): ErrorSeries[] {
    return [...this.all.values()].sort((one, other) => (one.frames.at(-1) ?? 0) - (other.frames.at(-1) ?? 0));
  }

  /** Whether a response without an error surely changes nothing here. If so, it need not be passed to `addResponse`. */
  ignoresSuccess(apiKey: number, time: number, topicBits: number, history: ConnectionHistory): boolean {
    if (apiKey === API.DeleteTopics) return false;
    const client = this.failing.size > 0 && this.failingClientOf(history);
    if (!client || wasJustChecked(client, apiKey, time)) return true;
    client.endable[apiKey] ??= endableBy(client, apiKey);
    const { series, topics } = client.endable[apiKey];
    if (series.length > 0 && (!topics || topics.mayBeIn(topicBits))) return false;
    client.checked[apiKey] = time;
    return true;
  }

  addResponse(
    response: LazyFrame,
    row: number,
    hasError: boolean,
    history: ConnectionHistory,
    lookups: Lookups,
  ): void {
    const { apiKey, time } = response.frame;
    if (isLoginApi(apiKey) && apiKey !== API.ApiVersions) return;
    this.addSuccesses(response, hasError, history, lookups);
    if (hasError) this.addErrors(response, row, history, lookups);
    if (apiKey === API.DeleteTopics) {
      this.addDeletions(response, history, lookups);
      this.excuseDeleted([...this.all.values()], time);
    } else if (apiKey === API.Fetch && hasError && this.deletions.size > 0)
      this.excuseDeleted([...(this.failing.get(clientName(history))?.open ?? [])], time);
  }

  private addDeletions({ frame, decoded }: LazyFrame, history: ConnectionHistory, { topics }: Lookups): void {
    const { serial } = this.clusters.clusterOf(history);
    for (const name of workingPartitions(decoded, topics).keys()) {
      this.deletions.delete(`${serial} ${name}`);
      this.deletions.set(`${serial} ${name}`, frame.time);
    }
    for (const [key, time] of this.deletions) {
      if (frame.time - time <= DELETION_MS && this.deletions.size <= MAX_DELETIONS) break;
      this.deletions.delete(key);
    }
  }

  /** A deletion fails the Fetches that wait on its topic, and their answers may come before its own. */
  private excuseDeleted(candidates: ErrorSeries[], now: number): void {
    for (const series of candidates.filter(isFetchOfUnknownTopic)) {
      const deleted = this.deletions.get(`${series.listener.cluster.serial} ${series.name}`);
      if (deleted === undefined || now - deleted > DELETION_MS) continue;
      for (const [partition, { first }] of series.streaks)
        if (deleted - first <= DELETION_MS) this.endStreak(series, partition, now);
      if (series.streaks.size === 0) this.close(series);
    }
  }

  private addErrors(response: LazyFrame, row: number, history: ConnectionHistory, lookups: Lookups): void {
    const { apiKey, time, id, requestId } = response.frame;
    const errors = response.decoded.errors.filter(({ code }) => routineWhen(apiKey, code) !== 'always');
    if (errors.length === 0) return;
    const { topics } = lookups;
    const request = apiKey === API.Produce || apiKey === API.Fetch ? undefined : lookups.frame(requestId);
    const asked = subjectsOf(request && new LazyFrame(request).decoded, topics);
    if (errors.every(({ code }) => isOfUnusedTopic(apiKey, code, asked.topics))) {
      if (!response.decoded.problem) this.recoveredRows.push(row);
      return;
    }
    const answered = new Set(subjectsOf(response.decoded, topics).topics);
    const name = clientName(history);
    const listener = this.clusters.listenerOf(history);
    const client = this.failing.get(name) ?? { open: new Set(), lastError: time, checked: [], endable: [] };
    client.lastError = time;
    // No success mends a malformed frame.
    const waiting: WaitingRow = { row, errors: response.decoded.problem ? 1 : 0 };
    const counted = new Set<ErrorSeries | Streak>();
    for (const error of errors) {
      const { partition, kind, name: resource } = resourceOf(error, apiKey, asked, answered, topics);
      const { code } = error;
      const key = `${apiKey} ${code} ${kind}\n${listener.key}\n${name}\n${resource}`;
      const series: ErrorSeries = this.all.get(key) ?? {
        kind,
        name: resource,
        apiKey,
        code,
        listener,
        count: 0,
        frames: requestId ? [requestId, id] : [id],
        message: messageOf(error),
        histories: [history],
        latest: history,
        streaks: new Map(),
        lasted: false,
      };
      this.all.delete(key);
      this.all.set(key, series);
      if (!client.open.has(series)) client.endable = [];
      client.open.add(series);
      if (!counted.has(series)) series.count++;
      counted.add(series);
      series.latest = history;
      listConnection(series.histories, history, MAX_HISTORIES);
      const streak = this.streakOf(series, partition, time);
      if (counted.has(streak)) continue;
      counted.add(streak);
      streak.last = time;
      streak.count++;
      series.lasted ||= streakLasted(streak, RECOVERY_MS);
      waiting.errors++;
      const mayRecover =
        routineWhen(apiKey, code) && (isRebalance(code) || time - streak.first <= RECOVERY_MS);
      if (!mayRecover) streak.rows = [];
      else if (streak.rows.length < MAX_WAITING_ROWS) streak.rows.push(waiting);
    }
    this.failing.set(name, client);
    while (this.all.size > MAX_SERIES || this.streakCount > MAX_STREAKS) this.dropOne();
    this.revision++;
  }

  private streakOf({ streaks }: ErrorSeries, partition: number, time: number): Streak {
    const known = streaks.get(partition);
    if (known) return known;
    const streak = { first: time, last: time, count: 0, rows: [] };
    streaks.set(partition, streak);
    this.streakCount++;
    return streak;
  }

  private failingClientOf(history: ConnectionHistory): FailingClient | undefined {
    const { connection, clientId } = history;
    const { revision } = this;
    const known = this.found.get(connection);
    const holds = known?.history === history && known.revision === revision && known.clientId === clientId;
    return holds ? known.client : this.findFailingClient(history);
  }

  private findFailingClient(history: ConnectionHistory): FailingClient | undefined {
    const { connection, clientId } = history;
    const { revision } = this;
    const client = this.failing.get(clientName(history));
    return this.found.set(connection, { history, clientId, revision, client }).client;
  }

  private addSuccesses(
    response: LazyFrame,
    hasError: boolean,
    history: ConnectionHistory,
    lookups: Lookups,
  ): void {
    const client = this.failingClientOf(history);
    if (!client) return;
    const { apiKey, time } = response.frame;
    if (wasJustChecked(client, apiKey, time)) return;
    client.checked[apiKey] = time;
    client.endable[apiKey] ??= endableBy(client, apiKey);
    const endable = client.endable[apiKey];
    if (endable.series.length === 0) return;
    if (!endable.topics || response.namesAny(endable.topics, lookups.topics))
      this.endSeries(endable, response, hasError, history, lookups);
  }

  private endSeries(
    endable: Endable,
    response: LazyFrame,
    hasError: boolean,
    history: ConnectionHistory,
    lookups: Lookups,
  ): void {
    const { time, requestId } = response.frame;
    const { topics } = lookups;
    const named = new Set(topicsNamedIn(response.frame, lookups));
    const cluster = this.clusters.clusterOf(history);
    let working: Map<string, Set<number>> | undefined;
    let coordinated: string[] | undefined;
    for (const series of endable.series) {
      const { kind, name } = series;
      if (kind === 'topic' ? !named.has(name) : hasError) continue;
      if (series.listener.cluster !== cluster) continue;
      if (kind === 'topic') {
        working ??= workingPartitions(response.decoded, topics);
        for (const partition of working.get(name) ?? []) this.endStreak(series, partition, time);
      } else if (kind === 'other') {
        if (name === '' || namesResource(response.decoded.body, name)) this.endStreak(series, WHOLE, time);
      } else {
        const request = coordinated ? undefined : lookups.frame(requestId);
        const { groups, transactions } = subjectsOf(request && new LazyFrame(request).decoded, topics);
        coordinated ??= [...groups, ...transactions];
        if (coordinated.includes(name)) this.endStreak(series, WHOLE, time);
      }
      if (series.streaks.size === 0) this.close(series);
    }
  }

  private endStreak({ streaks, code }: ErrorSeries, partition: number, time: number): void {
    const streak = streaks.get(partition);
    if (!streak) return;
    streaks.delete(partition);
    this.streakCount--;
    this.revision++;
    if (time - streak.first > RECOVERY_MS && !isRebalance(code)) return;
    for (const waiting of streak.rows) if (--waiting.errors === 0) this.recoveredRows.push(waiting.row);
  }

  private close(series: ErrorSeries): void {
    const name = clientName(series.latest);
    const client = this.failing.get(name);
    if (!client) return;
    client.open.delete(series);
    client.endable = [];
    if (client.open.size === 0) this.failing.delete(name);
    this.revision++;
  }

  /** Routine codes go first, so that a flood of them cannot push a refusal out. */
  private dropOne(): void {
    let [chosen] = this.all;
    for (const entry of this.all) {
      const [, { apiKey, code, lasted }] = entry;
      if (lasted || !routineWhen(apiKey, code)) continue;
      chosen = entry;
      break;
    }
    if (!chosen) return;
    const [key, series] = chosen;
    this.all.delete(key);
    this.streakCount -= series.streaks.size;
    this.close(series);
  }
}
