import type { TextRange } from './problem.ts';

export interface Lexeme extends TextRange {
  /** `unclosed` is a string that lacks its closing quote. */
  kind: 'word' | 'string' | 'unclosed' | 'sign';
  /** A string's content, without quotes and escapes. */
  text: string;
}

/** Chat and office programs curl the quotes of a filter that passes through them. */
const CLOSING_QUOTES: Record<string, string> = { '"': '"', "'": "'", '“': '”', '‘': '’' };
const ESCAPED: Record<string, string> = { n: '\n', r: '\r', t: '\t' };
const WORD = /[^\s(){},!=<>~&|"'“‘]+/y;
const SIGN = /&&|\|\||[=!<>]=|\S/y;

function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0];
}

function readString(source: string, start: number, closing: string): Lexeme {
  let end = start + 1;
  while (end < source.length && source[end] !== closing) end += source[end] === '\\' ? 2 : 1;
  const text = source
    .slice(start + 1, end)
    .replace(/\\(?:x([\da-f]{2})|u\{([\da-f]{1,5})\}|([nrt\\"']))/g, (_, byte, point, letter) =>
      letter ? (ESCAPED[letter] ?? letter) : String.fromCodePoint(Number.parseInt(byte ?? point, 16)),
    );
  return end < source.length
    ? { kind: 'string', text, start, end: end + 1 }
    : { kind: 'unclosed', text, start, end: source.length };
}

function readToken(source: string, start: number): Lexeme | undefined {
  const closing = CLOSING_QUOTES[source.charAt(start)];
  if (closing) return readString(source, start, closing);
  const word = matchAt(WORD, source, start);
  const text = word ?? matchAt(SIGN, source, start);
  return text ? { kind: word ? 'word' : 'sign', text, start, end: start + text.length } : undefined;
}

/** Any text has tokens, so that half a filter can be coloured and completed. */
export function tokenize(source: string): Lexeme[] {
  const tokens: Lexeme[] = [];
  for (let at = 0; at < source.length; ) {
    const token = readToken(source, at);
    if (token) tokens.push(token);
    at = token?.end ?? at + 1;
  }
  return tokens;
}

const SPELLED = new Map([
  ['and', '&&'],
  ['or', '||'],
  ['not', '!'],
  ['in', 'in'],
  ['contains', '~'],
]);

/** The sign that a token is or spells out. */
export function signOf(token: Lexeme | undefined): string | undefined {
  if (token?.kind === 'word') return SPELLED.get(token.text.toLowerCase());
  return token?.kind === 'sign' ? token.text : undefined;
}

export const OPERATORS = ['==', '!=', '<', '<=', '>', '>=', '~', 'in'] as const;
export type Operator = (typeof OPERATORS)[number];

export function operatorOf(token: Lexeme | undefined): Operator | undefined {
  const sign = signOf(token);
  return OPERATORS.find((operator) => operator === sign);
}
