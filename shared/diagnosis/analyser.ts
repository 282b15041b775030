// An analyser follows something that spans connections, such as a consumer group. It names the APIs that it
// reads and keeps one state for each subject (a group, topic, producer or broker) of each cluster. Findings,
// rules and views all draw from those states.
import { type ByteRange, rangeOf } from '../bytes.ts';
import { type Decoded, decodeFrame } from '../capture/decode.ts';
import type { EventOf } from '../capture/events.ts';
import type { RecordedFrame } from '../capture/frame.ts';
import { layoutOf } from '../capture/frame-layout.ts';
import { ANY_TOPIC, type Scan } from '../protocol/scan.ts';
import type { TopicNames } from '../protocol/subjects.ts';
import type { TopicSet } from '../protocol/topic-set.ts';
import type { Cluster, Clusters, Listener } from './clusters.ts';
import { ConnectionCache } from './connection-cache.ts';
import type { Subject } from './findings.ts';
import type { ConnectionHistory } from './history.ts';
import type { RuleFinding } from './rule.ts';
import type { Lookups } from './update-history.ts';

/**
 * A frame that is decoded once, and only if someone asks. It is lent, with its `frame` and its bytes, and will stand
 * for the next frame, so no state may keep it.
 */
export class LazyFrame {
  frame: RecordedFrame;
  /** The same bytes as `frame.bytes`, but quicker to reach. With `notes.recordBytes`, they lack the records. */
  range: ByteRange;
  /** Known only of a response that is being indexed, and otherwise 0. */
  throttleMs = 0;
  topicBits = ANY_TOPIC;
  private cached: Decoded | undefined = undefined;

  constructor(frame: RecordedFrame, range: ByteRange = rangeOf(frame.bytes)) {
    this.frame = frame;
    this.range = range;
  }

  /** For the index, which passes on what its scan of a response has found. */
  reuse(frame: RecordedFrame, range: ByteRange, scan: Readonly<Scan> | undefined): void {
    this.frame = frame;
    this.range = range;
    this.throttleMs = scan?.throttleMs ?? 0;
    this.topicBits = scan?.topicBits ?? ANY_TOPIC;
    this.cached = undefined;
  }

  /** Spares the decoding, if another frame with the same body has been decoded. */
  takeDecoded(decoded: Decoded | undefined): void {
    this.cached = decoded;
  }

  /** Decodes nothing. */
  namesAny(topics: TopicSet, known: TopicNames): boolean {
    return topics.mayBeIn(this.topicBits) && this.scanFor(topics, known);
  }

  get decoded(): Decoded {
    this.cached ??= decodeFrame(this.frame);
    return this.cached;
  }

  private scanFor(topics: TopicSet, known: TopicNames): boolean {
    const { apiKey, version, direction, labels, bytes } = this.frame;
    const layout = layoutOf(apiKey, version, direction, labels);
    return layout !== undefined && topics.isIn(bytes, layout, known);
  }
}

export interface Exchange {
  response: LazyFrame;
  /** Whether the response holds a non-zero error code. Known without decoding. */
  hasError: boolean;
  /** Reads the request back from the log. Undefined if the capture lacks it. */
  request(): LazyFrame | undefined;
}

/** The connection that a frame came on, and the way to the states of its cluster. */
export interface AnalyserContext<State, Cached = never> {
  /** Already includes the frame. */
  history: ConnectionHistory;
  listener: Listener;
  /** The names of topic ids, and earlier frames. */
  lookups: Lookups;
  /** Spares the analyser a look-up at each frame. It is emptied by a gap, a close and a change of subject, and may be at any time. */
  cached: Cached | undefined;
  /** The state of the subject with this name, to be changed in place. It is created on first use. */
  stateOf(name: string): State;
}

/** Where one state holds findings on several subjects, each gives its `subject`, and a `key` that is unique in the state. */
export interface AnalyserFinding extends RuleFinding {
  /** The connections that it is about. The first holds its frames. Include the newest: Clear hides the earlier ones. */
  histories: readonly [ConnectionHistory, ...ConnectionHistory[]];
  /** Whether another analyser's finding, or a rule's on one of those connections, is the cause of this one, which is then left out. */
  followsFrom?(other: RuleFinding): boolean;
}

export interface Analyser<State, Cached = never> {
  /** API keys. Frames of other APIs never reach it. */
  apis: readonly number[];
  /** Those of `apis` that `readRequest` gets. The default is all of them. */
  requestApis?: readonly number[];
  kind: Subject['kind'];
  /** In the whole capture. Past it, the subject that has been quiet longest is dropped. */
  maxSubjects: number;
  /** The analyser must itself bound every list in a state. */
  newState(): State;
  /** Combines a subject's two states when their clusters turn out to be one. */
  join(one: State, other: State): State;
  /** Only for what cannot wait for a response: a JoinGroup that blocks, or a Produce with `acks=0`. */
  readRequest?(request: LazyFrame, context: AnalyserContext<State, Cached>): void;
  readExchange(exchange: Exchange, context: AnalyserContext<State, Cached>): void;
  /** A gap in, or the close of, a connection that has used this state. */
  readEvent?(state: State, event: EventOf<'gap' | 'close'>, history: ConnectionHistory): void;
  /** A pure function of one state and the capture's time. */
  findings?(state: State, name: string, now: number): AnalyserFinding[];
  /** Whether time alone, without traffic, may change this state's findings. */
  isWaiting?(state: State): boolean;
}

export interface SubjectState<State> {
  cluster: Cluster;
  readonly name: string;
  state: State;
}

/** A context holds until its connection's broker or cluster changes. */
class KeptContext<State, Cached> implements AnalyserContext<State, Cached> {
  readonly history: ConnectionHistory;
  readonly listener: Listener;
  readonly lookups: Lookups;
  readonly revision: number;
  readonly broker: EventOf<'open' | 'connected'> | undefined;
  cached: Cached | undefined;
  private readonly analysis: Analysis<State, Cached>;
  private last: SubjectState<State> | undefined;

  constructor(
    analysis: Analysis<State, Cached>,
    clusters: Clusters,
    history: ConnectionHistory,
    lookups: Lookups,
  ) {
    this.analysis = analysis;
    this.history = history;
    this.listener = clusters.listenerOf(history);
    this.lookups = lookups;
    this.revision = clusters.revision;
    this.broker = history.connected ?? history.opened;
  }

  stateOf(name: string): State {
    const { analysis, last } = this;
    analysis.revision++;
    return (last?.name === name && last === analysis.lastUsed ? last : this.use(name)).state;
  }

  private use(name: string): SubjectState<State> {
    const subject = this.analysis.use(this.listener.cluster, name, this.history);
    if (subject !== this.last) this.cached = undefined;
    this.last = subject;
    return subject;
  }
}

/** One analyser at work on one capture. */
export class Analysis<State, Cached = never> {
  /** Grows when a state may have changed. */
  revision = 0;
  /** How many subjects have been created, and how many dropped at the limit. */
  created = 0;
  dropped = 0;
  lastUsed: SubjectState<State> | undefined;

  private readonly analyser: Analyser<State, Cached>;
  private readonly clusters: Clusters;
  private readonly byCluster = new Map<Cluster, Map<string, SubjectState<State>>>();
  /** Least recently used first. */
  private readonly byUse = new Set<SubjectState<State>>();
  /** The subjects that each connection has used, by name. */
  private readonly namesUsed = new WeakMap<ConnectionHistory, Set<string>>();
  /** Making a context costs more than most frames do. */
  private readonly contexts = new ConnectionCache<KeptContext<State, Cached>>();

  constructor(analyser: Analyser<State, Cached>, clusters: Clusters) {
    this.analyser = analyser;
    this.clusters = clusters;
    clusters.onJoin.push((from, into) => this.join(from, into));
  }

  get apis(): readonly number[] {
    return this.analyser.apis;
  }

  get requestApis(): readonly number[] {
    const { readRequest, requestApis, apis } = this.analyser;
    return readRequest ? (requestApis ?? apis) : [];
  }

  /** Those of one cluster, or of all, in the order that they appeared in it. */
  subjects(cluster?: Cluster): Readonly<SubjectState<State>>[] {
    const tables = cluster ? [this.byCluster.get(cluster)] : [...this.byCluster.values()];
    return tables.flatMap((table) => [...(table?.values() ?? [])]);
  }

  addRequest(request: LazyFrame, history: ConnectionHistory, lookups: Lookups): void {
    this.analyser.readRequest?.(request, this.contextOf(history, lookups));
  }

  addExchange(exchange: Exchange, history: ConnectionHistory, lookups: Lookups): void {
    this.analyser.readExchange(exchange, this.contextOf(history, lookups));
  }

  addEvent(event: EventOf<'gap' | 'close'>, history: ConnectionHistory): void {
    this.contexts.delete(history.connection);
    for (const name of this.namesUsed.get(history) ?? []) {
      const subject = this.byCluster.get(this.clusters.clusterOf(history))?.get(name);
      if (subject) this.analyser.readEvent?.(subject.state, event, history);
      this.revision++;
    }
  }

  isWaiting(): boolean {
    const { isWaiting } = this.analyser;
    return isWaiting !== undefined && this.subjects().some(({ state }) => isWaiting(state));
  }

  findings(now: number): AnalyserFinding[] {
    const { findings, kind } = this.analyser;
    if (!findings) return [];
    return this.subjects().flatMap(({ cluster, name, state }) =>
      findings(state, name, now).map((finding) => ({
        ...finding,
        key: JSON.stringify([finding.rule, cluster.serial, finding.key ?? name, finding.summary]),
        subject: finding.subject ?? { kind, name },
      })),
    );
  }

  private contextOf(history: ConnectionHistory, lookups: Lookups): AnalyserContext<State, Cached> {
    const known = this.contexts.get(history.connection);
    const holds =
      known?.history === history &&
      known.revision === this.clusters.revision &&
      known.broker === (history.connected ?? history.opened);
    if (holds) return known;
    return this.contexts.set(history.connection, new KeptContext(this, this.clusters, history, lookups));
  }

  /** For a context: finds or creates a subject, and notes that this connection has used it. */
  use(cluster: Cluster, name: string, history: ConnectionHistory): SubjectState<State> {
    const { analyser, byUse } = this;
    const table = this.tableOf(cluster);
    if (!table.has(name)) this.created++;
    const subject = table.get(name) ?? { cluster, name, state: analyser.newState() };
    if (subject !== this.lastUsed) {
      table.set(name, subject);
      byUse.delete(subject);
      byUse.add(subject);
      this.lastUsed = subject;
    }
    if (byUse.size > analyser.maxSubjects) this.dropQuietest();
    if (analyser.readEvent && !this.namesUsed.get(history)?.has(name)) {
      const names = (this.namesUsed.get(history) ?? new Set<string>()).add(name);
      if (names.size > 2 * analyser.maxSubjects)
        for (const used of names) if (!table.has(used)) names.delete(used);
      this.namesUsed.set(history, names);
    }
    return subject;
  }

  private dropQuietest(): void {
    const [quietest] = this.byUse;
    if (!quietest) return;
    const table = this.tableOf(quietest.cluster);
    this.byUse.delete(quietest);
    table.delete(quietest.name);
    if (table.size === 0) this.byCluster.delete(quietest.cluster);
    this.dropped++;
  }

  private join(from: Cluster, into: Cluster): void {
    for (const subject of this.byCluster.get(from)?.values() ?? []) {
      const known = this.tableOf(into).get(subject.name);
      if (known) {
        known.state = this.analyser.join(known.state, subject.state);
        this.byUse.delete(subject);
      } else {
        subject.cluster = into;
        this.tableOf(into).set(subject.name, subject);
      }
      this.revision++;
    }
    this.byCluster.delete(from);
  }

  private tableOf(cluster: Cluster): Map<string, SubjectState<State>> {
    const table = this.byCluster.get(cluster) ?? new Map<string, SubjectState<State>>();
    this.byCluster.set(cluster, table);
    return table;
  }
}
