// An *outcome* is one history that stands for all closed connections that went the same way, with a count.
import { MAX_CLIENT_IDS, MAX_LISTED_CONNECTIONS, MAX_MERGED_OUTCOMES } from '../../limits.ts';
import { type ConnectionHistory, clientName } from '../history.ts';
import type { RuleFinding } from '../rule.ts';
import type { Attempts } from './attempts.ts';
import { causeOf, mostRelevant, patternsOf } from './similar-findings.ts';

/** A connection, standing for itself and for later ones that went the same way. */
export interface Outcome {
  history: ConnectionHistory;
  findings: RuleFinding[];
  count: number;
  /** Its own id, then those of the first others. */
  ids: number[];
  /** The id of the newest. */
  latest: number;
  /** The names of its clients, if it counts outcomes that were dropped at the limit. */
  clientNames?: Set<string>;
}

export type Tally = Omit<Outcome, 'findings'>;

export function alone(history: ConnectionHistory): Tally {
  return { history, count: 1, ids: [history.connection], latest: history.connection };
}

function causesOf({ history, findings }: Outcome): string {
  return findings.map((finding) => causeOf(finding, history)).join();
}

export function merge(outcomes: Map<string, Tally>, outcomeKey: string, added: Tally): void {
  const known = outcomes.get(outcomeKey);
  if (!known) {
    outcomes.set(outcomeKey, added);
    return;
  }
  const ids =
    known.ids.length < MAX_LISTED_CONNECTIONS
      ? [...known.ids, ...added.ids].slice(0, MAX_LISTED_CONNECTIONS)
      : known.ids;
  outcomes.set(outcomeKey, {
    ...known,
    count: known.count + added.count,
    ids,
    latest: Math.max(known.latest, added.latest),
  });
}

/** The outcomes of connections that closed long ago, in bounded memory. */
export class MergedOutcomes {
  /** The number of healthy connections that were dropped at the limit. */
  forgotten = 0;

  private readonly attempts: Attempts;
  private readonly findingsOf: (history: ConnectionHistory) => RuleFinding[];
  private readonly byKey = new Map<string, Tally>();
  /** Outcomes with a finding that were dropped from `byKey`, counted by fault. */
  private readonly overflow = new Map<string, Tally>();
  private namesInOverflow = 0;

  constructor(attempts: Attempts, findingsOf: MergedOutcomes['findingsOf']) {
    this.attempts = attempts;
    this.findingsOf = findingsOf;
  }

  kept(): Tally[] {
    return [...this.byKey.values()];
  }

  /** One for each fault among the outcomes that were dropped at the limit. */
  dropped(): Tally[] {
    return [...this.overflow.values()];
  }

  /** `outcomeKey` is equal for connections that went the same way. */
  add(history: ConnectionHistory, outcomeKey: string): void {
    merge(this.byKey, `${this.attempts.of(history)} ${outcomeKey}`, alone(history));
    if (this.byKey.size <= MAX_MERGED_OUTCOMES) return;
    // Dropping a quarter at once makes this sort rare.
    const entries = mostRelevant(
      [...this.byKey].map(([outcomeKey, entry]) => ({
        ...entry,
        outcomeKey,
        findings: this.findingsOf(entry.history),
      })),
    );
    const leaving = entries.splice((MAX_MERGED_OUTCOMES * 3) / 4);
    const staying = new Set(entries.map(causesOf));
    for (const entry of leaving) {
      this.byKey.delete(entry.outcomeKey);
      this.addToOverflow(staying.has(causesOf(entry)) ? causesOf(entry) : patternsOf(entry), entry);
    }
  }

  /** A fault stays counted, with its clients' names, when its connections' histories are dropped. */
  private addToOverflow(cause: string, { history, findings, count, ids, latest }: Outcome): void {
    if (findings.length === 0) {
      this.forgotten += count;
      return;
    }
    const attempt = this.attempts.of(history);
    const fault = `${attempt} ${cause}`;
    const hasRoom = this.overflow.has(fault) || this.overflow.size < MAX_MERGED_OUTCOMES;
    const key = hasRoom ? fault : `${attempt} ${findings.map(({ rule }) => rule)}`;
    const clientNames = this.overflow.get(key)?.clientNames ?? new Set<string>();
    merge(this.overflow, key, { history, count, ids, latest, clientNames });
    if (clientNames.has(clientName(history)) || this.namesInOverflow >= MAX_CLIENT_IDS) return;
    clientNames.add(clientName(history));
    this.namesInOverflow++;
  }
}
