import { printable } from '../format.ts';

/** A place in a filter's text, as [start, end). */
export interface Place {
  start: number;
  end: number;
}

/** Why a filter is refused, and the text at fault. */
export class FilterProblem extends Error implements Place {
  readonly start: number;
  readonly end: number;

  constructor(message: string, { start, end }: Place) {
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

/** How many letters of the longer text are left when the start and the end that both share are taken off. */
function unlikeness(one: string, other: string): number {
  const shorter = Math.min(one.length, other.length);
  let [head, tail] = [0, 0];
  while (head < shorter && one[head] === other[head]) head++;
  while (head + tail < shorter && one.at(-1 - tail) === other.at(-1 - tail)) tail++;
  return Math.max(one.length, other.length) - head - tail;
}

/** " Did you mean …?" when one of `names` is a slip of the finger away; otherwise nothing. */
export function didYouMean(typed: string, names: readonly string[]): string {
  const distances = names.map((name) => unlikeness(plainName(typed), plainName(name)));
  const least = Math.min(...distances);
  return least <= 2 && least < typed.length ? ` Did you mean ${names[distances.indexOf(least)]}?` : '';
}
