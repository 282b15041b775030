import { distance } from 'fastest-levenshtein';
import { printable } from '../format.ts';

/** A range in a filter's text, as [start, end). */
export interface TextRange {
  start: number;
  end: number;
}

/** Why a filter is refused, and the text at fault. */
export class FilterProblem extends Error implements TextRange {
  readonly start: number;
  readonly end: number;

  constructor(message: string, { start, end }: TextRange) {
    super(message);
    this.start = start;
    this.end = end;
  }
}

export function cited(text: string): string {
  return `"${printable(text, 60)}"`;
}

/** Letter case, `_` and `-` make no difference to a name. */
export function plainName(name: string): string {
  return name.replace(/[_-]/g, '').toLowerCase();
}

/** " Did you mean …?" when `typed` looks like a typo of one of `names`; otherwise nothing. */
export function didYouMean(typed: string, names: readonly string[]): string {
  const distances = names.map((name) => distance(plainName(typed), plainName(name)));
  const least = Math.min(...distances);
  return least <= 2 && least * 2 < typed.length ? ` Did you mean ${names[distances.indexOf(least)]}?` : '';
}
