// The one place that chooses a payload's format, for lists, the detail pane and the terminal alike.
import { printable } from '../format.ts';
import { decoded } from './decoded.ts';
import { guessReading } from './guess.ts';
import { hex } from './hex.ts';
import { json, parseExactly } from './json.ts';
import { type Json, type Payload, type PayloadFormat, readPayload } from './payload.ts';
import { shortId } from './schema-id.ts';
import { text } from './text.ts';

/** The most specific first. Hex fits everything. */
const FORMATS: readonly PayloadFormat[] = [decoded, json, text, hex];

/** The formats on offer for a payload, the best first. */
export function formatsFor(payload: Payload): PayloadFormat[] {
  const suited = FORMATS.map((format) => ({ format, suits: format.suits(payload) }));
  const offered = ['fits', 'possible'].flatMap((wanted) =>
    suited.flatMap(({ format, suits }) => (suits === wanted ? format : [])),
  );
  const chosen = offered.filter(({ title }) => title === payload.chosen);
  return [...new Set([...chosen, ...offered])];
}

/** Whether it is neither text nor decoded. A guess does not count. */
export function isBinary({ decoded, text }: Payload): boolean {
  return decoded ? decoded.guessed === true : text === undefined;
}

/** The payload in its best format, short of a guess. JSON's line is its text, so nothing is parsed. */
export function lineOf(payload: Payload): string {
  if (payload.decoded && !payload.decoded.guessed) return decoded.line(payload);
  const isText =
    payload.chosen === text.title || (payload.text !== undefined && payload.chosen !== hex.title);
  return (isText ? text : hex).line(payload);
}

export function jsonOf({ decoded, text, chosen }: Payload): Json | undefined {
  if (decoded) return decoded.json;
  const isWanted = chosen ? chosen === json.title : /^\s*[[{]/.test(text ?? '');
  return isWanted && text !== undefined ? parseExactly(text) : undefined;
}

/** One line, safe to print. `most` is what the payload was read with. */
export function previewOfPayload(payload: Payload | null, most: number): string {
  if (payload === null) return 'null';
  const line = lineOf(payload);
  if (payload.decoded && !payload.decoded.guessed) return printable(line, most) || '""';
  if (payload.bytes.length === 0) return '""';
  // Hex has the prefix in it, so its id is only a hint.
  const doubt = payload.text === undefined && payload.content !== payload.bytes ? '?' : '';
  const schema = payload.schemaId === undefined ? '' : `[schema ${shortId(payload.schemaId)}${doubt}] `;
  const guess = payload.decoded ? `[Protobuf? ${printable(decoded.line(payload), most)}] ` : '';
  return `${schema}${guess}${printable(line, Number.POSITIVE_INFINITY)}${payload.cut ? '…' : ''}`;
}

/** For bytes that no schema applies to, such as a header's. Of `most` bytes at most. */
export function previewOf(bytes: Uint8Array | null, most: number): string {
  return previewOfPayload(bytes && readPayload(bytes, most, guessReading(bytes)), most);
}
