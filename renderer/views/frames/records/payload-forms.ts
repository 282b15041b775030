import { fromUtf8, toHex } from '../../../../shared/bytes.ts';
import { printable } from '../../../../shared/format.ts';
import { contentOf, textOf } from '../../../../shared/records/payload.ts';

const HEX_LINE_BYTES = 8;
/** Deeper levels are indented no further, or a run of brackets would grow with the square of its length. */
const MAX_INDENT = 24;

export type PayloadForm = 'json' | 'text' | 'hex';

function isJson(text: string): boolean {
  try {
    return typeof JSON.parse(text) === 'object';
  } catch {
    return false;
  }
}

/** The forms that suit the bytes, the best first. */
export function formsOf(bytes: Uint8Array, cut: boolean): PayloadForm[] {
  const text = textOf(contentOf(bytes), cut);
  if (text === undefined) return ['hex', 'text'];
  return isJson(text) ? ['json', 'text', 'hex'] : ['text', 'hex'];
}

/** Moves only white space: parsing would round an int64 and merge repeated keys. */
function indented(json: string): string {
  let depth = 0;
  const newLine = (): string => `\n${'  '.repeat(Math.min(depth, MAX_INDENT))}`;
  return json.replace(/"(?:[^"\\]|\\.)*"|\[\s*\]|\{\s*\}|[[\]{},:]|\s+/g, (piece) => {
    if (piece === '{' || piece === '[') depth++;
    if (piece === '}' || piece === ']') depth--;
    if (piece === '{' || piece === '[' || piece === ',') return piece + newLine();
    if (piece === '}' || piece === ']') return newLine() + piece;
    return piece === ':' ? ': ' : piece.trim();
  });
}

function hexLines(bytes: Uint8Array): string {
  return Array.from({ length: Math.ceil(bytes.length / HEX_LINE_BYTES) }, (_, line) => {
    const part = bytes.subarray(line * HEX_LINE_BYTES, (line + 1) * HEX_LINE_BYTES);
    const letters = String.fromCharCode(...part).replace(/[^ -~]/g, '.');
    const offset = (line * HEX_LINE_BYTES).toString(16).padStart(4, '0');
    return `${offset}  ${toHex(part)
      .replace(/../g, '$& ')
      .padEnd(HEX_LINE_BYTES * 3)} ${letters}`;
  }).join('\n');
}

/** What is copied. Hex is of all the bytes; the other forms leave out a schema id. */
export function payloadText(bytes: Uint8Array, form: PayloadForm): string {
  if (form === 'hex') return toHex(bytes);
  const text = fromUtf8(contentOf(bytes));
  return form === 'json' ? indented(text) : text;
}

/** What is shown: line breaks stay, and other control characters become visible. */
export function payloadDisplay(bytes: Uint8Array, form: PayloadForm): string {
  if (form === 'hex') return hexLines(bytes);
  return payloadText(bytes, form).replace(/[^\n\t]+/g, (part) => printable(part, part.length));
}
