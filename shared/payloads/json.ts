import { compareDecimals } from '../decimal.ts';
import { MAX_DECODED_DEPTH } from './limits.ts';
import type { Json, PayloadFormat } from './payload.ts';

/** Deeper levels are indented no further, or a run of brackets would grow with the square of its length. */
const MAX_INDENT = 24;

function isJson(text: string): boolean {
  try {
    return typeof JSON.parse(text) === 'object';
  } catch {
    return false;
  }
}

function isRounded(number: string): boolean {
  if (/^-?\d+$/.test(number)) return !Number.isSafeInteger(Number(number));
  return /^-?[\d.]{17,}$/.test(number) && compareDecimals(number, Number(number)) !== 0;
}

/** A number that a double would round becomes a decimal string. Undefined unless it is JSON, of a sane depth. */
export function parseExactly(json: string): Json | undefined {
  let [depth, deepest] = [0, 0];
  const exact = (part: string): string => {
    if (part === '{' || part === '[') deepest = Math.max(deepest, ++depth);
    if (part === '}' || part === ']') depth--;
    return isRounded(part) ? `"${part}"` : part;
  };
  try {
    const parsed: Json = JSON.parse(json);
    if (json.length <= 2 * MAX_DECODED_DEPTH && !/[\d.]{16}/.test(json)) return parsed;
    const quoted = json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|-?\d[\d.eE+-]*/g, exact);
    if (deepest > MAX_DECODED_DEPTH) return undefined;
    return quoted.length === json.length ? parsed : JSON.parse(quoted);
  } catch {
    return undefined;
  }
}

/** Moves only white space: parsing would round an int64 and merge repeated keys. */
function indented(json: string): string {
  let depth = 0;
  const newLine = (): string => `\n${'  '.repeat(Math.min(depth, MAX_INDENT))}`;
  return json.replace(/"(?:[^"\\]|\\.)*"|\[\s*\]|\{\s*\}|[[\]{},:]|\s+/g, (part) => {
    if (part === '{' || part === '[') depth++;
    if (part === '}' || part === ']') depth--;
    if (part === '{' || part === '[' || part === ',') return part + newLine();
    if (part === '}' || part === ']') return newLine() + part;
    return part === ':' ? ': ' : part.trim();
  });
}

export const json: PayloadFormat = {
  title: 'JSON',
  // A list asks this of every record, and a failed parse is slow.
  suits: ({ text = '', cut }) => (!cut && /^\s*[[{]/.test(text) && isJson(text) ? 'fits' : 'no'),
  line: ({ text = '' }) => text,
  text: ({ text = '' }) => indented(text),
};
