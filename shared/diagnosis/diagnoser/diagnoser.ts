// Turns a capture's frames and events into findings, in bounded memory.
//
// - A *history* is what is kept of one connection. A *rule* is a pure function of one history and of the
//   *capture facts*: what other connections showed of the same proxy, listener or cluster.
// - An *analyser* follows a *subject* that spans connections, such as a group, and keeps its own state.
// - A *finding* says what failed and what to change. `diagnose` merges the findings that have one cause.
import type { CaptureEvent, ConnectionEvent } from '../../capture/events.ts';
import { isRefusal } from '../../capture/fault.ts';
import { type Frame, LABEL, NO_API } from '../../capture/frame.ts';
import { MAX_LISTED_CONNECTIONS, MAX_OPEN_HISTORIES } from '../../limits.ts';
import { API } from '../../protocol/api-keys.ts';
import { TopicNames } from '../../protocol/subjects.ts';
import type { AnalyserFinding, LazyFrame } from '../analyser.ts';
import type { AnalyserName } from '../analysers/all.ts';
import { BlindSpots } from '../blind-spots.ts';
import { FamilyHints } from '../clients.ts';
import { ConnectionCache } from '../connection-cache.ts';
import { describeConnection } from '../connections.ts';
import { ErrorTracker } from '../errors/error-tracker.ts';
import { requestsFailed } from '../errors/request-failed.ts';
import { withFaultFindings } from '../faults/fault-findings.ts';
import { FaultTracker } from '../faults/fault-tracker.ts';
import { brokerOf, type ConnectionHistory, clientName, newHistory } from '../history.ts';
import { OauthCallbacks } from '../oauth-callbacks.ts';
import type { RuleFinding, RuleId } from '../rule.ts';
import { applyRules } from '../rules/all.ts';
import { CaptureFacts } from '../rules/capture-facts.ts';
import { originOf } from '../rules/recoveries.ts';
import {
  addEventToHistory,
  addFrameToHistory,
  addSteadyRequest,
  addSteadyResponse,
  isSteady,
  type Lookups,
} from '../update-history.ts';
import { Attempts } from './attempts.ts';
import { Dispatch } from './dispatch.ts';
import { alone, MergedOutcomes, merge, type Outcome, type Tally } from './outcomes.ts';

/** A closed connection may still get frames, after a half-close. It is merged into an outcome once this many more have closed. */
const RECENTLY_CLOSED = 128;

/** A later connection that gets through says nothing of these. */
const OUTLASTS_LOGIN = new Set<RuleId>(['version-unsupported', 'version-removed-in-kafka-4']);

interface Counter {
  count: number;
}

/** A connection whose ordinary frames teach its history nothing new. */
interface SteadyConnection {
  history: ConnectionHistory;
  /** By API key, the capture's count of requests. It has only the APIs for which the connection is steady. */
  counters: (Counter | undefined)[];
}

interface Evaluation {
  findings: RuleFinding[];
  /** Equal for connections that went the same way. */
  outcomeKey: string;
  /** Changes with anything that the findings depend on. */
  stamp: string;
}

interface AnalyserResults {
  stamp: string;
  outcomes: Outcome[];
  byConnection: Map<number, RuleFinding[]>;
}

export class Diagnoser {
  readonly captureFacts = new CaptureFacts();
  readonly blindSpots = new BlindSpots();
  readonly errors = new ErrorTracker(this.captureFacts.clusters);
  readonly attempts = new Attempts();
  readonly oauthCallbacks = new OauthCallbacks();
  readonly merged = new MergedOutcomes(this.attempts, (history) => this.evaluate(history).findings);

  private readonly counters = new Map<number, Counter>();
  private readonly steady = new ConnectionCache<SteadyConnection>();
  private readonly open = new Map<number, ConnectionHistory>();
  private readonly recent = new Map<number, ConnectionHistory>();
  private readonly faults = new FaultTracker((history) => this.attempts.of(history));
  private readonly familyHints = new FamilyHints();
  private readonly evaluations = new WeakMap<ConnectionHistory, Evaluation>();
  private readonly analyses = Object.values(this.captureFacts.analyses);
  private dispatch = new Dispatch(this.analyses);
  private analysed: AnalyserResults = { stamp: '', outcomes: [], byConnection: new Map() };

  constructor(only?: readonly AnalyserName[]) {
    if (only) this.runOnly(only);
  }

  /** From now on the other analysers see no traffic, so findings are incomplete. */
  runOnly(analysers: readonly AnalyserName[]): void {
    this.dispatch = new Dispatch(analysers.map((name) => this.captureFacts.analyses[name]));
  }

  /** The number of requests, by API key. */
  get requests(): Map<number, number> {
    return new Map([...this.counters].map(([apiKey, { count }]) => [apiKey, count]));
  }

  get openCount(): number {
    return this.open.size;
  }

  /** Undefined for a connection that has been merged into an outcome. */
  find(connection: number): ConnectionHistory | undefined {
    return this.open.get(connection) ?? this.recent.get(connection);
  }

  /** Every history that is still held, those that stand for merged connections included. */
  histories(): ConnectionHistory[] {
    const merged = this.merged.kept().map(({ history }) => history);
    return [...this.open.values(), ...this.recent.values(), ...merged];
  }

  begin(connection: number): void {
    this.open.set(connection, newHistory(connection));
    if (this.open.size > MAX_OPEN_HISTORIES) this.mergeOldest(this.open);
  }

  addFrame(lazy: LazyFrame, row: number, hasError: boolean, lookups: Lookups): ConnectionHistory | undefined {
    const { frame } = lazy;
    const { apiKey, connection, time } = frame;
    const isRequest = frame.direction === 'request';
    if (time > this.captureFacts.now) this.captureFacts.now = time;
    const steady = this.steady.get(connection);
    const isOrdinary = !hasError && (frame.labels & ~LABEL.decrypted) === 0 && !frame.notes && apiKey >= 0;
    let history = steady?.history;
    const counter =
      isOrdinary && history?.connection === connection && !history.injected
        ? steady?.counters[apiKey]
        : undefined;
    if (history && counter) {
      if (isRequest) {
        counter.count++;
        addSteadyRequest(history, { id: frame.id, row, time, apiKey, version: frame.version });
      } else addSteadyResponse(history, frame.requestId);
    } else history = this.learnFrom(lazy, row, hasError, lookups);
    if (!history) return undefined;
    this.faults.addFrame(lazy, hasError, history, lookups);
    if (isStaged(frame)) return history;
    if (isRequest) this.dispatch.addRequest(lazy, history, lookups);
    else {
      this.dispatch.addResponse(lazy, hasError, history, lookups);
      if (hasError || !this.errors.ignoresSuccess(apiKey, time, lazy.topicBits, history))
        this.errors.addResponse(lazy, row, hasError, history, lookups);
    }
    return history;
  }

  addEvent(event: ConnectionEvent, row: number): ConnectionHistory | undefined {
    const history = this.find(event.connection);
    this.captureFacts.now = Math.max(this.captureFacts.now, event.time);
    this.blindSpots.addEvent(event);
    if (!history) return undefined;
    addEventToHistory(history, event, row);
    if (!history.injected) this.captureFacts.learn(history);
    if (event.type === 'gap' || event.type === 'close')
      for (const analysis of this.analyses) analysis.addEvent(event, history);
    if (event.type === 'close' && this.open.delete(event.connection)) {
      this.attempts.end(history);
      this.recent.set(event.connection, history);
      if (this.recent.size > RECENTLY_CLOSED) this.mergeOldest(this.recent);
    }
    return history;
  }

  addCaptureEvent(event: Exclude<CaptureEvent, ConnectionEvent>): void {
    this.blindSpots.addEvent(event);
    if (event.type === 'stop' || event.type === 'options') this.faults.setStopped(event.type === 'stop');
    if (event.type === 'stop') this.advanceTo(event.time);
    if (event.type === 'notice') this.captureFacts.addNotice(event);
    if (event.type === 'start' || event.type === 'options' || event.type === 'caps')
      this.captureFacts.clusters.addProxyEvent(event);
    if (event.type === 'oauth-callback') this.oauthCallbacks.add(event);
    if (event.type === 'hooks') this.captureFacts.hookedProcesses ??= new Set();
    const { hookedProcesses } = this.captureFacts;
    if (event.type === 'process' && hookedProcesses && hookedProcesses.size < MAX_LISTED_CONNECTIONS)
      hookedProcesses.add(`${event.name} (${event.runtime})`);
  }

  /** Lets time pass without traffic. Returns whether a finding may have come of it. */
  advanceTo(time: number): boolean {
    this.captureFacts.now = Math.max(this.captureFacts.now, time);
    return (
      this.oauthCallbacks.isWaiting ||
      this.faults.isWaiting ||
      [...this.open.values()].some(isWaiting) ||
      this.analyses.some((analysis) => analysis.isWaiting())
    );
  }

  /** Those of the rules, then those of the analysers that name this connection. `latest` is the newest that it stands for. */
  findingsOf(history: ConnectionHistory, latest = history.connection): RuleFinding[] {
    const { findings } = this.evaluate(history);
    const workedOn = findings.length > 0 ? this.captureFacts.workedAfter(history, latest) : undefined;
    const own = findings.map((finding) =>
      workedOn === undefined || OUTLASTS_LOGIN.has(finding.rule)
        ? finding
        : { ...finding, resolved: true, workedOn },
    );
    return [...own, ...this.analyserFindingsOf(history)];
  }

  /** The analysers' findings, as one outcome for each finding and connection that it names. */
  analyserOutcomes(): Outcome[] {
    return this.analyserResults().outcomes;
  }

  /** Oldest first, from the attempt `since` on. Each open connection is an outcome of its own. */
  outcomes(since = 0): Outcome[] {
    const isListed = ({ history }: Tally): boolean => this.attempts.of(history) >= since;
    const closed = new Map<string, Tally>();
    for (const entry of [...this.merged.kept(), ...[...this.recent.values()].map(alone)].filter(isListed)) {
      const analysed = this.analyserFindingsOf(entry.history).map(({ key }) => key);
      merge(closed, this.evaluate(entry.history).outcomeKey + analysed.join(), entry);
    }
    return [
      ...closed.values(),
      ...this.merged.dropped().filter(isListed),
      ...[...this.open.values()].map(alone),
    ]
      .map((entry) => ({
        ...entry,
        findings: this.findingsOf(entry.history, entry.clientNames ? Infinity : entry.latest),
      }))
      .sort((one, other) => one.history.connection - other.history.connection);
  }

  /** All that comes before the analysers, for a frame that is not one more of a steady connection's. */
  private learnFrom(
    lazy: LazyFrame,
    row: number,
    hasError: boolean,
    lookups: Lookups,
  ): ConnectionHistory | undefined {
    const { frame } = lazy;
    const { apiKey, version, direction, connection } = frame;
    const history = this.find(connection);
    this.blindSpots.addFrame(frame);
    if (direction === 'request' && apiKey !== NO_API) {
      const counter = this.counters.get(apiKey) ?? { count: 0 };
      this.counters.set(apiKey, counter);
      counter.count++;
    }
    if (direction === 'response' && TopicNames.teaches(apiKey, version))
      lookups.topics.learn(lazy.decoded.body);
    if (!history) return undefined;
    if (direction === 'response' && apiKey === API.Metadata && !isStaged(frame))
      this.captureFacts.clusters.learnMetadata(history, lazy.decoded.body);
    const settled = history.served > 0;
    const opening = history.opening.length;
    addFrameToHistory(history, lazy, row, hasError, lookups);
    if (history.opening.length > opening) this.familyHints.share(history);
    if ((!settled || frame.notes?.sasl) && !isStaged(frame)) this.captureFacts.learn(history);
    if (!isSteady(history, apiKey)) this.steady.delete(connection);
    else if (apiKey >= 0 && !TopicNames.teaches(apiKey, Infinity)) {
      const known = this.steady.get(connection);
      const steady =
        known?.history === history ? known : this.steady.set(connection, { history, counters: [] });
      steady.counters[apiKey] = this.counters.get(apiKey);
    }
    return history;
  }

  private analyserFindingsOf({ connection }: ConnectionHistory): RuleFinding[] {
    return this.analyserResults().byConnection.get(connection) ?? [];
  }

  private analyserResults(): AnalyserResults {
    const { now } = this.captureFacts;
    const stamp = `${now} ${this.errors.revision} ${this.faults.revision} ${this.analyses.map(({ revision }) => revision)}`;
    if (stamp === this.analysed.stamp) return this.analysed;
    const all = this.analyses.flatMap((analysis) => analysis.findings(now));
    const causes = all.flatMap(({ followsFrom, ...finding }) => {
      const ofRules = followsFrom
        ? finding.histories.flatMap((history) => this.evaluate(history).findings)
        : [];
      return followsFrom && (all.some(followsFrom) || ofRules.some(followsFrom)) ? [] : finding;
    });
    const found = withFaultFindings(causes, this.faults, {
      now,
      complete: this.faults.stopped && !this.blindSpots.lacksFrames,
      histories: () => this.histories(),
    });
    const outcomes = [...found, ...this.unexplainedErrors(found)].flatMap(({ histories, ...finding }) =>
      histories.map((history) => ({ ...alone(history), findings: [finding] })),
    );
    const byConnection = new Map<number, RuleFinding[]>();
    for (const { history, findings } of outcomes)
      byConnection.set(history.connection, [...(byConnection.get(history.connection) ?? []), ...findings]);
    this.analysed = { stamp, outcomes, byConnection };
    return this.analysed;
  }

  private unexplainedErrors(analysed: readonly AnalyserFinding[]): AnalyserFinding[] {
    const series = this.errors.series();
    const ofRules = [...new Set(series.flatMap(({ histories }) => histories))].flatMap((history) =>
      this.evaluate(history).findings.map(
        (finding): AnalyserFinding => ({ ...finding, histories: [history] }),
      ),
    );
    return requestsFailed(series, [...analysed, ...ofRules], !this.blindSpots.lacksFrames);
  }

  private evaluate(history: ConnectionHistory): Evaluation {
    const { captureFacts } = this;
    const stamp = `${history.revision} ${captureFacts.revision} ${isWaiting(history) ? captureFacts.now : 0}`;
    const known = this.evaluations.get(history);
    if (known?.stamp === stamp) return known;
    const findings = applyRules(history, captureFacts);
    const outcomeKey = JSON.stringify([
      clientName(history),
      history.software,
      brokerOf(history),
      captureFacts.clusters.pathOf(history),
      history.opened?.nodeId,
      history.opened?.process?.pid,
      findings.length > 0 && originOf(history),
      describeConnection(history),
      history.served > 0 || history.close?.by,
      findings.map(({ rule, summary }) => [rule, summary]),
    ]);
    const evaluation = { findings, outcomeKey, stamp };
    this.evaluations.set(history, evaluation);
    return evaluation;
  }

  private mergeOldest(histories: Map<number, ConnectionHistory>): void {
    const [history] = histories.values();
    if (!history) return;
    histories.delete(history.connection);
    this.steady.delete(history.connection);
    this.attempts.end(history);
    this.merged.add(history, this.evaluate(history).outcomeKey);
  }
}

/** What never passed between client and broker says nothing of the cluster. */
function isStaged({ notes, direction }: Frame): boolean {
  const fault = notes?.fault;
  return !!fault && (isRefusal(fault) || (!!fault.withheld && direction === 'request'));
}

/** Whether the history's verdict depends on the time. */
function isWaiting(history: ConnectionHistory): boolean {
  const login = history.logins.at(-1);
  return !history.close && (history.served === 0 || (login !== undefined && !login.accepted));
}
