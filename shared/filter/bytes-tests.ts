// Compares a key, value or header with a filter's text where it lies, without copying it.
import { fromUtf8, toUtf8 } from '../bytes.ts';
import type { PayloadSpan } from '../records/batch.ts';
import { anyOf, type Comparison, containsTest } from './comparisons.ts';
import type { Lexeme } from './tokens.ts';

export type BytesTest = (span: PayloadSpan) => boolean;

const SAME = Uint8Array.from({ length: 256 }, (_, byte) => byte);
const LOWER_CASE = SAME.map((byte) => (byte >= 0x41 && byte <= 0x5a ? byte + 0x20 : byte));

export function equalTo(wanted: Uint8Array): BytesTest {
  return ({ bytes, start, length }) => {
    if (length !== wanted.length) return false;
    // Keys tend to differ at their end.
    for (let at = length - 1; at >= 0; at--) if (bytes[start + at] !== wanted[at]) return false;
    return true;
  };
}

/** Horspool's search, on bytes as `fold` maps them. */
function holding(part: Uint8Array, fold: Uint8Array): BytesTest {
  const wanted = part.map((byte) => fold[byte] ?? 0);
  const last = wanted.length - 1;
  const shifts = Int32Array.from(fold, (byte) => last - wanted.subarray(0, last).lastIndexOf(byte));
  return ({ bytes, start, length }) => {
    if (last < 0) return length >= 0;
    for (let end = start + last; end < start + length; end += shifts[bytes[end] ?? 0] ?? 1) {
      let back = 0;
      while (fold[bytes[end - back] ?? 0] === wanted[last - back]) if (back++ === last) return true;
    }
    return false;
  };
}

function holdingText(text: string): BytesTest {
  const part = toUtf8(text);
  if (part.length === text.length) return holding(part, LOWER_CASE);
  const contains = containsTest(text);
  return ({ bytes, start, length }) =>
    length > 0 && contains(fromUtf8(bytes.subarray(start, start + length)));
}

export function isNull({ kind, text }: Lexeme): boolean {
  return kind === 'word' && text.toLowerCase() === 'null';
}

/** A bare `0x0a1b` stands for those bytes as well as for that text. */
function hexBytes({ kind, text }: Lexeme): Uint8Array | undefined {
  if (kind !== 'word' || !/^0x(?:[\da-f]{2})+$/i.test(text)) return undefined;
  return Uint8Array.from(text.slice(2).match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
}

export function bytesTest({ operator, values }: Comparison): BytesTest {
  return anyOf(
    values.flatMap((token): BytesTest[] => {
      const hex = hexBytes(token);
      if (operator === '~') return [holdingText(token.text), ...(hex ? [holding(hex, SAME)] : [])];
      if (isNull(token)) return [({ length }) => length < 0];
      return [equalTo(toUtf8(token.text)), ...(hex ? [equalTo(hex)] : [])];
    }),
  );
}
