// The one place that chooses a payload's format, for lists, the detail pane and the terminal alike.
import { printable } from '../format.ts';
import { hex } from './hex.ts';
import { json } from './json.ts';
import { type Payload, type PayloadFormat, readPayload } from './payload.ts';
import { text } from './text.ts';

/** The most specific first. Hex fits everything. */
const FORMATS: readonly PayloadFormat[] = [json, text, hex];

/** The formats on offer for a payload, the best first. */
export function formatsFor(payload: Payload): PayloadFormat[] {
  const suited = FORMATS.map((format) => ({ format, suits: format.suits(payload) }));
  return ['fits', 'possible'].flatMap((wanted) =>
    suited.flatMap(({ format, suits }) => (suits === wanted ? format : [])),
  );
}

/** One line, safe to print, of `most` bytes at most. */
export function previewOf(bytes: Uint8Array | null, most: number): string {
  if (bytes === null) return 'null';
  if (bytes.length === 0) return '""';
  const payload = readPayload(bytes, most);
  const [best = hex] = formatsFor(payload);
  const schema = payload.schemaId === undefined ? '' : `[schema ${payload.schemaId}] `;
  return `${schema}${printable(best.line(payload), Number.POSITIVE_INFINITY)}${payload.cut ? '…' : ''}`;
}
