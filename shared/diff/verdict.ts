import type { Diff } from '../api/diff.ts';
import { counted } from '../format.ts';

/** A diff in one line. */
export function verdictLine({ steps, differences }: Diff): string {
  const parting = steps.find(({ parts }) => parts);
  const count = differences === 0 ? 'No difference.' : `${counted(differences, 'difference')}.`;
  return parting ? `${count} The outcomes part at “${parting.name}”.` : count;
}
