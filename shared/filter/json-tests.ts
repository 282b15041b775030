// Compares JSON values with a filter's text. An int64 may be a decimal string there, and is compared exactly.
import { isNull } from './bytes-tests.ts';
import { anyOf, type Comparison, containsTest, ordered } from './comparisons.ts';
import { cited, FilterProblem } from './problem.ts';
import type { Lexeme } from './tokens.ts';

export type JsonTest = (value: unknown) => boolean;
type Numeric = number | bigint;

function numberIn(text: string): Numeric | undefined {
  if (/^-?\d{1,100}$/.test(text)) return BigInt(text);
  return /^-?\d*\.?\d+(?:e[+-]?\d+)?$/i.test(text.slice(0, 200)) ? Number(text) : undefined;
}

function rangeIn({ operator }: Comparison, { kind, text }: Lexeme): Numeric[] | undefined {
  const ends = operator === 'in' && kind === 'word' ? text.split('..').map(numberIn) : [];
  return ends.length === 2 && ends.every((end) => end !== undefined) ? ends : undefined;
}

/** For a number or a range of them, without rounding. */
export function exactNumberTest(comparison: Comparison, token: Lexeme): (value: Numeric) => boolean {
  const [low, high] = rangeIn(comparison, token) ?? [numberIn(token.text)];
  if (low === undefined)
    throw new FilterProblem(`${comparison.field.text} needs a number, not ${cited(token.text)}.`, token);
  if (high === undefined) return ordered(comparison.operator, low);
  if (low > high) throw new FilterProblem('A range goes from its lower end to its higher.', token);
  return (value) => value >= low && value <= high;
}

function tokenTest(comparison: Comparison, token: Lexeme): JsonTest {
  const { operator } = comparison;
  const { text } = token;
  if (operator === '~') {
    const contains = containsTest(text);
    return (value) => value !== null && contains(typeof value === 'string' ? value : JSON.stringify(value));
  }
  if ((operator === '==' || operator === 'in') && !rangeIn(comparison, token)) {
    if (isNull(token)) return (value) => value === null;
    const equals = numberIn(text) === undefined ? undefined : exactNumberTest(comparison, token);
    return (value) => {
      if (typeof value === 'number') return equals?.(value) ?? false;
      return typeof value === 'boolean' ? String(value) === text.toLowerCase() : value === text;
    };
  }
  const compare = exactNumberTest(comparison, token);
  return (value) => {
    const number = typeof value === 'string' ? numberIn(value) : value;
    return (typeof number === 'number' || typeof number === 'bigint') && compare(number);
  };
}

export function jsonTest(comparison: Comparison): JsonTest {
  return anyOf(comparison.values.map((token) => tokenTest(comparison, token)));
}

/** `path` is dotted, and a name in it may have dots of its own. An array passes when any of its items does. */
export function passesAt(value: unknown, path: string | undefined, test: JsonTest): boolean {
  if (Array.isArray(value) && value.some((item) => passesAt(item, path, test))) return true;
  if (path === undefined) return value !== undefined && !Array.isArray(value) && test(value);
  if (typeof value !== 'object' || value === null) return false;
  for (let dot = path.indexOf('.'); ; dot = path.indexOf('.', dot + 1)) {
    const name = dot < 0 ? path : path.slice(0, dot);
    const member = Object.getOwnPropertyDescriptor(value, name);
    const rest = dot < 0 ? undefined : path.slice(dot + 1);
    if (member?.enumerable && passesAt(member.value, rest, test)) return true;
    if (dot < 0) return false;
  }
}
