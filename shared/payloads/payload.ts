// A payload is a record's key, value or header value, which Kafka treats as bare bytes. A format is one way
// to show it, such as JSON or hex. `formats.ts` lists the formats and chooses among them, and `decoder.ts` adds
// what schemas and the user's choices say about a payload.
import { printable } from '../format.ts';
import { PREFIX_BYTES, prefixedId, type SchemaId } from './schema-id.ts';

/** An int64 is a decimal string. */
export type Json = null | boolean | number | string | Json[] | { [name: string]: Json };

export interface Decoded {
  /** Such as `Avro` or `Long`. */
  format: string;
  /** The full name of its record or message. */
  type?: string;
  json: Json;
  /** Only the look of the bytes speaks for it, so a list shows them too. */
  guessed?: boolean;
}

/** What is known of a payload beyond its bytes. */
export interface Reading {
  schemaId?: SchemaId;
  /** How many leading bytes hold the schema id. None do if it is in a header. */
  start?: number;
  decoded?: Decoded;
  /** Why it is not decoded, if it should be. */
  problem?: string;
  /** The title of the format that the user chose for it. */
  chosen?: string;
}

export interface Payload extends Omit<Reading, 'start'> {
  /** All that is to be shown, with any schema id. */
  bytes: Uint8Array;
  /** What follows the schema id. */
  content: Uint8Array;
  /** The content, unless it is binary. */
  text: string | undefined;
  /** The payload goes on past `bytes`. */
  cut: boolean;
}

export interface PayloadFormat {
  /** The name of its tab. */
  title: string;
  /** A format that `fits` may be chosen for the payload. One that is only `possible` is offered after those. */
  suits(payload: Payload): 'fits' | 'possible' | 'no';
  /** For a list: no line break is added. */
  line(payload: Payload): string;
  /** What Copy takes, and what is shown unless there is a `display`. */
  text(payload: Payload): string;
  display?(payload: Payload): string;
}

const strictUtf8 = (): InstanceType<typeof TextDecoder> =>
  new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
const wholeText = strictUtf8();

/** Undefined for binary data. With `cut`, the last character may be incomplete. */
export function textOf(bytes: Uint8Array, cut = false): string | undefined {
  try {
    const text = cut ? strictUtf8().decode(bytes, { stream: true }) : wholeText.decode(bytes);
    return /[^\P{Cc}\t\n\r]/u.test(text) ? undefined : text;
  } catch {
    return undefined;
  }
}

/** Any data that starts with a zero byte may look like this. */
export function guessPrefix(bytes: Uint8Array): Reading {
  const schemaId = bytes.length > PREFIX_BYTES ? prefixedId(bytes) : undefined;
  return schemaId === undefined ? {} : { schemaId, start: PREFIX_BYTES };
}

/** Reads at most `most` bytes of the content. */
export function readPayload(
  whole: Uint8Array,
  most: number = Number.POSITIVE_INFINITY,
  { schemaId, start = 0, decoded, problem, chosen }: Reading = guessPrefix(whole),
): Payload {
  const cut = start + most < whole.length;
  const bytes = cut ? whole.subarray(0, start + most) : whole;
  const content = start > 0 ? bytes.subarray(start) : bytes;
  const text = decoded ? undefined : textOf(content, cut);
  return { bytes, content, text, cut, schemaId, decoded, problem, chosen };
}

/** Line breaks stay, and other control characters become visible. */
export function displayOf(format: PayloadFormat, payload: Payload): string {
  const text = format.display?.(payload) ?? format.text(payload);
  return text.replace(/[^\n\t]+/g, (part) => printable(part, part.length));
}
