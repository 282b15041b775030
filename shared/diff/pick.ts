// Chooses connections to compare when the user has named one, or none.
import { softwareOf } from '../diagnosis/clients.ts';
import { verdictOf } from '../diagnosis/connections.ts';
import { brokerOf, type ConnectionHistory, userOf } from '../diagnosis/history.ts';
import { unnumberedClientId } from './connections.ts';
import type { Connection, DiffSource } from './source.ts';

/** What two connections may share, most important first. */
const TRAITS: ((history: ConnectionHistory) => unknown)[] = [
  (history) => history.logins[0]?.mechanism,
  userOf,
  (history) => unnumberedClientId({ history }),
  softwareOf,
  (history) => history.logins[0]?.raw,
  (history) => history.opening[0]?.apiKey,
  brokerOf,
];

/** The first connection that failed, or else the first that worked, or else the first of all. */
export function mostRelevantConnection({ diagnoser }: DiffSource): ConnectionHistory | undefined {
  const outcomes = diagnoser.outcomes();
  const first = (...verdicts: string[]): ConnectionHistory | undefined =>
    outcomes.find(({ history, findings }) => verdicts.includes(verdictOf(history, findings)))?.history;
  return first('failed') ?? first('ok', 'warning') ?? outcomes[0]?.history;
}

/** The working connection in `source` that is most like `subject`. */
export function closestWorking(subject: Connection, source: DiffSource): Connection | undefined {
  const wanted = TRAITS.map((trait) => trait(subject.history));
  let best: { history: ConnectionHistory; score: number } | undefined;
  for (const { history: first, findings, ids } of source.diagnoser.outcomes()) {
    const worked = first.served > 0 || first.logins.some(({ accepted }) => accepted);
    if (!worked || verdictOf(first, findings) === 'failed') continue;
    const itself = source === subject.source && first.connection === subject.history.connection;
    const history = itself ? source.history(ids[1] ?? -1) : first;
    if (!history) continue;
    const shared = TRAITS.reduce((sum, trait, at) => sum * 2 + Number(trait(history) === wanted[at]), 0);
    const score = shared * 2 + Number(history.served > 0);
    if (!best || score > best.score) best = { history, score };
  }
  return best && { source, history: best.history };
}
