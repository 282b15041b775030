import type { PayloadFormat } from './payload.ts';

/** Deeper levels are indented no further, or a run of brackets would grow with the square of its length. */
const MAX_INDENT = 24;

function isJson(text: string): boolean {
  try {
    return typeof JSON.parse(text) === 'object';
  } catch {
    return false;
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
