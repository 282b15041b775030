// A payload is a record's key, value or header value, which Kafka treats as bare bytes. A format is one way
// to show it, such as JSON or hex. `formats.ts` lists the formats and chooses among them.
import { int32At } from '../bytes.ts';
import { printable } from '../format.ts';

const SCHEMA_PREFIX_BYTES = 5;
/** Registries count ids from 1, and Confluent Cloud from 100,001. A larger number is some other data. */
const HIGHEST_SCHEMA_ID = 10_000_000;

export interface Payload {
  /** All that is to be shown, with any schema id. */
  bytes: Uint8Array;
  /** Confluent's serializers start with a zero byte and the schema's id. */
  schemaId: number | undefined;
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

function schemaIdOf(bytes: Uint8Array): number | undefined {
  if (bytes.length <= SCHEMA_PREFIX_BYTES || bytes[0] !== 0) return undefined;
  const id = int32At(bytes, 1);
  return id > 0 && id <= HIGHEST_SCHEMA_ID ? id : undefined;
}

/** With `cut`, the last character may be incomplete. */
function textOf(bytes: Uint8Array, cut: boolean): string | undefined {
  try {
    const text = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes, { stream: cut });
    return /[^\P{Cc}\t\n\r]/u.test(text) ? undefined : text;
  } catch {
    return undefined;
  }
}

/** Reads at most `most` bytes of the content. */
export function readPayload(whole: Uint8Array, most: number = Number.POSITIVE_INFINITY): Payload {
  const schemaId = schemaIdOf(whole);
  const start = schemaId === undefined ? 0 : SCHEMA_PREFIX_BYTES;
  const bytes = whole.subarray(0, start + most);
  const [content, cut] = [bytes.subarray(start), bytes.length < whole.length];
  return { bytes, schemaId, content, text: textOf(content, cut), cut };
}

/** Line breaks stay, and other control characters become visible. */
export function displayOf(format: PayloadFormat, payload: Payload): string {
  const text = format.display?.(payload) ?? format.text(payload);
  return text.replace(/[^\n\t]+/g, (part) => printable(part, part.length));
}
