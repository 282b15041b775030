// Turns an operator and its values into a test of one number, text or name.
import { literalPattern } from '../format.ts';
import { cited, didYouMean, FilterProblem, plainName } from './problem.ts';
import type { Lexeme, Operator } from './tokens.ts';

/** `!=` arrives as `==`: the parser negates the whole term. */
export interface Comparison {
  field: Lexeme;
  operator: Exclude<Operator, '!='>;
  values: Lexeme[];
}

export interface Quantity {
  /** Such as "a duration, such as 100ms or 2s". */
  description: string;
  /** Lower-case units and their factors. */
  units?: Record<string, number>;
}

export function ordered(
  operator: Comparison['operator'],
  bound: number | bigint,
): (value: number | bigint) => boolean {
  switch (operator) {
    case '<':
      return (value) => value < bound;
    case '<=':
      return (value) => value <= bound;
    case '>':
      return (value) => value > bound;
    case '>=':
      return (value) => value >= bound;
    default:
      return (value) => value >= bound && value <= bound;
  }
}

export function anyOf<Value>(tests: ((value: Value) => boolean)[]): (value: Value) => boolean {
  if (tests.length === 1 && tests[0]) return tests[0];
  return (value) => {
    for (const test of tests) if (test(value)) return true;
    return false;
  };
}

function readNumber(text: string, token: Lexeme, { field }: Comparison, quantity: Quantity): number {
  // The window shows a connection as #3 and a version as v3.
  const [, digits, unit = ''] =
    /^[#v]?(-?(?:\d+(?:\.\d+)?|\.\d+)) ?([a-zµ]*)$/.exec(text.toLowerCase()) ?? [];
  const factor = unit === '' ? 1 : new Map(Object.entries(quantity.units ?? {})).get(unit);
  if (digits === undefined || factor === undefined)
    throw new FilterProblem(`${field.text} needs ${quantity.description}, not ${cited(token.text)}.`, token);
  return Number((Number(digits) * factor).toPrecision(15));
}

export function numberTest(comparison: Comparison, quantity: Quantity): (value: number) => boolean {
  const { operator, values } = comparison;
  return anyOf(
    values.map((token) => {
      const range = operator === 'in' ? /^(.+?)\.\.(.+)$/.exec(token.text)?.slice(1) : undefined;
      const [low = 0, high] = (range ?? [token.text]).map((text) =>
        readNumber(text, token, comparison, quantity),
      );
      if (high === undefined) return ordered(operator, low);
      if (low > high) throw new FilterProblem('A range goes from its lower end to its higher.', token);
      return (value: number) => value >= low && value <= high;
    }),
  );
}

export function containsTest(part: string): (text: string) => boolean {
  const pattern = new RegExp(literalPattern(part), 'iu');
  return (text) => pattern.test(text);
}

/** `==` keeps to the letter case, as Kafka does for topics, groups and users. `~` ignores it. */
export function textTest({ operator, values }: Comparison): (text: string) => boolean {
  if (operator === '~') return anyOf(values.map(({ text }) => containsTest(text)));
  const wanted = new Set(values.map(({ text }) => text));
  return (text) => wanted.has(text);
}

/** A closed set of names, each of which stands for a number. */
export interface Names {
  noun: string;
  numbers: ReadonlyMap<string, number>;
  /** Reads a number that has no name here, such as a newer broker's. */
  unnamed?: RegExp;
}

export function namedNumbers({ operator, values }: Comparison, names: Names): Set<number> {
  const found = new Set<number>();
  for (const token of values) {
    const typed = plainName(token.text);
    const matches = [...names.numbers]
      .filter(([name]) => (operator === '~' ? plainName(name).includes(typed) : plainName(name) === typed))
      .map(([, number]) => number);
    const digits = names.unnamed?.exec(token.text)?.[1];
    if (digits !== undefined) matches.push(Number(digits));
    if (matches.length === 0) {
      const all = [...names.numbers.keys()];
      const hint = didYouMean(token.text, all) || (all.length <= 12 ? ` Use ${all.join(', ')}.` : '');
      const relation = operator === '~' ? 'has a name that contains' : 'is named';
      throw new FilterProblem(`No ${names.noun} ${relation} ${cited(token.text)}.${hint}`, token);
    }
    for (const number of matches) found.add(number);
  }
  return found;
}
