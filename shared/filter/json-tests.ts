// Compares JSON values with a filter's text. An int64 or a decimal may be a string there, and is compared exactly.
import { compareDecimals, isDecimal, type Numeric } from '../decimal.ts';
import { isNull } from './bytes-tests.ts';
import { anyOf, type Comparison, containsTest, ordered } from './comparisons.ts';
import { cited, FilterProblem } from './problem.ts';
import type { Lexeme } from './tokens.ts';

export type JsonTest = (value: unknown) => boolean;

/** As an int64 or a decimal is shown. Other digits, such as a postcode's 01234, equal only themselves. */
const SHOWN_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/;

function rangeIn({ operator }: Comparison, { kind, text }: Lexeme): string[] | undefined {
  const ends = operator === 'in' && kind === 'word' ? text.split('..') : [];
  return ends.length === 2 && ends.every(isDecimal) ? ends : undefined;
}

/** For a number or a range of them, without rounding. */
export function exactNumberTest(comparison: Comparison, token: Lexeme): (value: Numeric) => boolean {
  const [low = token.text, high] = rangeIn(comparison, token) ?? [];
  if (!isDecimal(low))
    throw new FilterProblem(`${comparison.field.text} needs a number, not ${cited(token.text)}.`, token);
  if (high === undefined) {
    const passes = ordered(comparison.operator, 0);
    return (value) => passes(compareDecimals(value, low));
  }
  if (compareDecimals(low, high) > 0)
    throw new FilterProblem('A range goes from its lower end to its higher.', token);
  return (value) => compareDecimals(value, low) >= 0 && compareDecimals(value, high) <= 0;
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
    const equals = isDecimal(text) ? exactNumberTest(comparison, token) : undefined;
    const equalsShown = token.kind === 'word' && SHOWN_NUMBER.test(text) ? equals : undefined;
    return (value) => {
      if (typeof value === 'number') return equals?.(value) ?? false;
      if (equalsShown && typeof value === 'string') return SHOWN_NUMBER.test(value) && equalsShown(value);
      return typeof value === 'boolean' ? String(value) === text.toLowerCase() : value === text;
    };
  }
  const compare = exactNumberTest(comparison, token);
  return (value) => (typeof value === 'number' || typeof value === 'string') && compare(value);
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
