import type { Comparison } from './comparisons.ts';
import type { Term } from './source.ts';
import type { Operator } from './tokens.ts';

export interface FilterField {
  name: string;
  help: string;
  operators: readonly Operator[];
  /** What completion offers, beside the values seen in the capture. */
  values: readonly string[];
  term(comparison: Comparison): Term;
}

export const FOR_NUMBERS: readonly Operator[] = ['==', '!=', '>', '>=', '<', '<=', 'in'];
export const FOR_TEXT: readonly Operator[] = ['==', '!=', '~', 'in'];
