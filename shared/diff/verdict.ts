import { counted } from '../format.ts';
import type { Diff } from './result.ts';

/** A diff in one line. */
export function verdictLine({ steps, differences, blindSpots }: Diff): string {
  const divergence = steps.find(({ parts }) => parts);
  const found = differences === 0 ? 'No difference' : counted(differences, 'difference');
  const count = `${found}${blindSpots ? ' in what Kaftap could read' : ''}.`;
  return divergence ? `${count} The outcomes part at “${divergence.name}”.` : count;
}
