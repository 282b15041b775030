import type { CaptureEvent, ConnectionEvent } from '../capture/events.ts';
import type { RecordedFrame } from '../capture/frame.ts';
import { MAX_CLIENT_IDS, MAX_FOLDED_CASES, MAX_LISTED_CONNECTIONS, MAX_OPEN_HISTORIES } from '../limits.ts';
import { causeOf, mostRelevant, patternsOf } from './alike.ts';
import { BlindSpots } from './blind-spots.ts';
import { CaptureFacts } from './capture-facts.ts';
import { describeConnection } from './describe-connection.ts';
import { brokerOf, type ConnectionHistory, clientName, newHistory } from './history.ts';
import type { RuleFinding } from './rule.ts';
import { judge } from './rules/all.ts';
import { addEventToHistory, addFrameToHistory, type Lookups } from './update-history.ts';

/** A closed connection may still get frames, after a half-close. It is folded once this many more have closed. */
const RECENTLY_CLOSED = 128;

/** A connection, standing for itself and for later ones that went the same way. */
export interface Case {
  history: ConnectionHistory;
  claims: RuleFinding[];
  count: number;
  /** Its own id, then those of the first others. */
  ids: number[];
  /** The names of its clients, if it stands for many whose own cases had no room. */
  crowd?: Set<string>;
}

interface Judged {
  claims: RuleFinding[];
  /** Equal for connections that went the same way. */
  likeness: string;
  stamp: string;
}

/** Keeps the histories of a capture's connections in bounded memory, and judges them. */
export class Diagnoser {
  readonly captureFacts = new CaptureFacts();
  readonly blindSpots = new BlindSpots();
  /** Sound connections whose histories were let go, because too many different ones came after. */
  forgotten = 0;

  private readonly open = new Map<number, ConnectionHistory>();
  private readonly recent = new Map<number, ConnectionHistory>();
  private readonly folded = new Map<string, Omit<Case, 'claims'>>();
  private readonly crowds = new Map<string, Omit<Case, 'claims'>>();
  private namesInCrowds = 0;
  private readonly judged = new WeakMap<ConnectionHistory, Judged>();

  get openCount(): number {
    return this.open.size;
  }

  /** Undefined for a connection that has been folded. */
  find(connection: number): ConnectionHistory | undefined {
    return this.open.get(connection) ?? this.recent.get(connection);
  }

  /** Every history that is still held, those that stand for folded connections included. */
  histories(): ConnectionHistory[] {
    const folded = [...this.folded.values()].map(({ history }) => history);
    return [...this.open.values(), ...this.recent.values(), ...folded];
  }

  begin(connection: number): void {
    this.open.set(connection, newHistory(connection));
    if (this.open.size > MAX_OPEN_HISTORIES) this.foldOldest(this.open);
  }

  addFrame(
    frame: RecordedFrame,
    row: number,
    hasError: boolean,
    lookups: Lookups,
  ): ConnectionHistory | undefined {
    const history = this.find(frame.connection);
    this.captureFacts.now = Math.max(this.captureFacts.now, frame.time);
    this.blindSpots.addFrame(frame);
    if (!history) return undefined;
    const settled = history.served > 0;
    addFrameToHistory(history, frame, row, hasError, lookups);
    if (!settled || frame.notes?.sasl) this.captureFacts.learn(history);
    return history;
  }

  addEvent(event: ConnectionEvent, row: number): ConnectionHistory | undefined {
    const history = this.find(event.connection);
    this.captureFacts.now = Math.max(this.captureFacts.now, event.time);
    this.blindSpots.addEvent(event);
    if (!history) return undefined;
    addEventToHistory(history, event, row);
    this.captureFacts.learn(history);
    if (event.type === 'close' && this.open.delete(event.connection)) {
      this.recent.set(event.connection, history);
      if (this.recent.size > RECENTLY_CLOSED) this.foldOldest(this.recent);
    }
    return history;
  }

  addCaptureEvent(event: Exclude<CaptureEvent, ConnectionEvent>): void {
    this.blindSpots.addEvent(event);
    if (event.type === 'stop') this.advanceTo(event.time);
    if (event.type === 'notice' && event.code === 'broker-listener-limit') {
      this.captureFacts.unlistenedBroker = event.message;
      this.captureFacts.revision++;
    }
    if (event.type === 'hooks') this.captureFacts.hookedProcesses ??= new Set();
    const { hookedProcesses } = this.captureFacts;
    if (event.type === 'process' && hookedProcesses && hookedProcesses.size < MAX_LISTED_CONNECTIONS)
      hookedProcesses.add(`${event.name} (${event.runtime})`);
    if (event.type !== 'start') return;
    this.captureFacts.setup = { listen: event.listen, targets: event.targets, options: event.options };
  }

  /** Lets time pass without traffic. Returns whether a finding may have come of it. */
  advanceTo(time: number): boolean {
    this.captureFacts.now = Math.max(this.captureFacts.now, time);
    return [...this.open.values()].some(isWaiting);
  }

  findingsOf(history: ConnectionHistory): RuleFinding[] {
    return this.judge(history).claims;
  }

  /** Oldest first. Each open connection is a case of its own. */
  cases(): Case[] {
    const alone = (history: ConnectionHistory): Omit<Case, 'claims'> => ({
      history,
      count: 1,
      ids: [history.connection],
    });
    const closed = new Map<string, Omit<Case, 'claims'>>();
    for (const entry of [...this.folded.values(), ...[...this.recent.values()].map(alone)])
      merge(closed, this.judge(entry.history).likeness, entry);
    return [...closed.values(), ...this.crowds.values(), ...[...this.open.values()].map(alone)]
      .map((entry) => ({ ...entry, claims: this.findingsOf(entry.history) }))
      .sort((one, other) => one.history.connection - other.history.connection);
  }

  private judge(history: ConnectionHistory): Judged {
    const { captureFacts } = this;
    const stamp = `${history.revision} ${captureFacts.revision} ${isWaiting(history) ? captureFacts.now : 0}`;
    const known = this.judged.get(history);
    if (known?.stamp === stamp) return known;
    const claims = judge(history, captureFacts);
    const likeness = JSON.stringify([
      clientName(history),
      history.software,
      brokerOf(history),
      history.opened?.nodeId,
      describeConnection(history),
      history.served > 0 || history.close?.by,
      claims.map(({ rule, summary }) => [rule, summary]),
    ]);
    const judged = { claims, likeness, stamp };
    this.judged.set(history, judged);
    return judged;
  }

  private foldOldest(histories: Map<number, ConnectionHistory>): void {
    const [history] = histories.values();
    if (!history) return;
    histories.delete(history.connection);
    merge(this.folded, this.judge(history).likeness, { history, count: 1, ids: [history.connection] });
    if (this.folded.size <= MAX_FOLDED_CASES) return;
    // A quarter goes at once.
    const entries = mostRelevant(
      [...this.folded].map(([likeness, entry]) => ({
        ...entry,
        likeness,
        claims: this.findingsOf(entry.history),
      })),
    );
    const leaving = entries.splice((MAX_FOLDED_CASES * 3) / 4);
    const staying = new Set(entries.map(causesOf));
    for (const entry of leaving) {
      this.folded.delete(entry.likeness);
      this.addToCrowd(staying.has(causesOf(entry)) ? causesOf(entry) : patternsOf(entry), entry);
    }
  }

  /** A fault stays counted, with its clients' names, when its connections' histories are let go. */
  private addToCrowd(fault: string, { history, claims, count, ids }: Case): void {
    if (claims.length === 0) {
      this.forgotten += count;
      return;
    }
    const hasRoom = this.crowds.has(fault) || this.crowds.size < MAX_FOLDED_CASES;
    const key = hasRoom ? fault : claims.map(({ rule }) => rule).join();
    const crowd = this.crowds.get(key)?.crowd ?? new Set<string>();
    merge(this.crowds, key, { history, count, ids, crowd });
    if (crowd.has(clientName(history)) || this.namesInCrowds >= MAX_CLIENT_IDS) return;
    crowd.add(clientName(history));
    this.namesInCrowds++;
  }
}

function causesOf({ history, claims }: Case): string {
  return claims.map((claim) => causeOf(claim, history)).join();
}

/** Whether the history's verdict depends on the time. */
function isWaiting(history: ConnectionHistory): boolean {
  const login = history.logins.at(-1);
  return !history.close && (history.served === 0 || (login !== undefined && !login.accepted));
}

function merge(
  cases: Map<string, Omit<Case, 'claims'>>,
  likeness: string,
  added: Omit<Case, 'claims'>,
): void {
  const known = cases.get(likeness);
  if (!known) {
    cases.set(likeness, added);
    return;
  }
  const ids =
    known.ids.length < MAX_LISTED_CONNECTIONS
      ? [...known.ids, ...added.ids].slice(0, MAX_LISTED_CONNECTIONS)
      : known.ids;
  cases.set(likeness, { ...known, count: known.count + added.count, ids });
}
