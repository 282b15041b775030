// A record's key, value or header, which Kafka treats as bare bytes.
import { int16At, int32At, toHex } from '../bytes.ts';
import { printable } from '../format.ts';
import type { KafkaRecord } from './batch.ts';

const SCHEMA_PREFIX_BYTES = 5;
/** Registries count ids from 1, and Confluent Cloud from 100,001. A larger number is some other data. */
const HIGHEST_SCHEMA_ID = 10_000_000;

/** Confluent's serializers start with a zero byte and the schema's id. */
export function schemaIdOf(bytes: Uint8Array | null): number | undefined {
  if (!bytes || bytes.length <= SCHEMA_PREFIX_BYTES || bytes[0] !== 0) return undefined;
  const id = int32At(bytes, 1);
  return id > 0 && id <= HIGHEST_SCHEMA_ID ? id : undefined;
}

/** The bytes after any schema id. */
export function contentOf(bytes: Uint8Array): Uint8Array {
  return schemaIdOf(bytes) === undefined ? bytes : bytes.subarray(SCHEMA_PREFIX_BYTES);
}

/** Undefined for binary data. With `cut`, the last character may be incomplete. */
export function textOf(bytes: Uint8Array, cut = false): string | undefined {
  try {
    const text = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes, { stream: cut });
    return /[^\P{Cc}\t\n\r]/u.test(text) ? undefined : text;
  } catch {
    return undefined;
  }
}

/** One line, safe to print, of `most` bytes at most. */
export function previewOf(bytes: Uint8Array | null, most: number): string {
  if (bytes === null) return 'null';
  if (bytes.length === 0) return '""';
  const [schemaId, content] = [schemaIdOf(bytes), contentOf(bytes)];
  const [head, cut] = [content.subarray(0, most), content.length > most];
  const shown = printable(textOf(head, cut) ?? `0x${toHex(head)}`, Number.POSITIVE_INFINITY);
  return `${schemaId === undefined ? '' : `[schema ${schemaId}] `}${shown}${cut ? '…' : ''}`;
}

/** From Kafka's ControlRecordType. */
const CONTROL_TYPES = [
  'abort',
  'commit',
  'leader-change',
  'snapshot-header',
  'snapshot-footer',
  'kraft-version',
  'kraft-voters',
];

export interface Marker {
  type: string;
  /** Only on the marker that ends a transaction. */
  coordinatorEpoch?: number;
}

/** What a record of a control batch says. */
export function markerOf({ key, value }: KafkaRecord): Marker {
  const code = key && key.length >= 4 ? int16At(key, 2) : -1;
  const type = CONTROL_TYPES[code] ?? 'unknown';
  const ends = (type === 'abort' || type === 'commit') && value && value.length >= 6;
  return ends ? { type, coordinatorEpoch: int32At(value, 2) } : { type };
}

export function markerText({ type, coordinatorEpoch }: Marker): string {
  return coordinatorEpoch === undefined
    ? `control record: ${type}`
    : `transaction ${type} marker, coordinator epoch ${coordinatorEpoch}`;
}
