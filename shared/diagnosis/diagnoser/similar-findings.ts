// Tells which findings are the same or similar, so that many clients with one fault cannot fill a bounded list.
import { familyOf } from '../clients.ts';
import { type ConnectionHistory, clientName } from '../history.ts';
import type { RuleFinding } from '../rule.ts';

/** Equal for one cause, whichever client meets it. Libraries stay apart, as each has its own settings to fix. */
export function causeOf({ key, rule, summary }: RuleFinding, history: ConnectionHistory): string {
  return key ?? JSON.stringify([rule, familyOf(history).name, summary]);
}

/** Equal for findings that differ only in the client's name or in numbers, as generated group ids do. */
export function patternOf({ rule, summary }: RuleFinding, history: ConnectionHistory): string {
  const words = summary.replaceAll(clientName(history), '').split(/[\da-f]*\d[\da-f]*/);
  return JSON.stringify([rule, familyOf(history).name, words]);
}

/** Reorders a list so that its groups take turns: the first of each, then the second of each, and so on. */
export function inTurns<Item>(items: readonly Item[], groupOf: (item: Item) => string): Item[] {
  const sizes = new Map<string, number>();
  const ranked = items.map((item) => {
    const group = groupOf(item);
    const turn = sizes.get(group) ?? 0;
    sizes.set(group, turn + 1);
    return { item, turn };
  });
  return ranked.sort((one, other) => one.turn - other.turn).map(({ item }) => item);
}

interface WithFindings {
  history: ConnectionHistory;
  findings: readonly RuleFinding[];
}

export function patternsOf({ history, findings }: WithFindings): string {
  return findings.map((finding) => patternOf(finding, history)).join();
}

/** Reorders `items`, given oldest first, by what a full list should keep: each fault's earliest, and the latest healthy ones. */
export function mostRelevant<Item extends WithFindings>(items: readonly Item[]): Item[] {
  const faulty = items.filter(({ findings }) => findings.length > 0);
  const healthy = items.filter(({ findings }) => findings.length === 0).reverse();
  return inTurns([...inTurns(faulty, patternsOf), ...healthy], ({ findings }) =>
    findings.map(({ rule }) => rule).join(),
  );
}
