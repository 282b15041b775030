// How Confluent's serializers say which schema wrote a payload: in its first bytes, or in a header of its record.
import { int32At, toHex } from '../bytes.ts';

/** A registry's number for a schema, or the GUID that newer registries also give it. */
export type SchemaId = number | string;

/** A zero byte and the number. */
export const PREFIX_BYTES = 5;
/** A byte of 1 and the GUID. */
const GUID_PREFIX_BYTES = 17;
/** Registries count ids from 1, and Confluent Cloud from 100,001. A larger number is some other data. */
const HIGHEST_SCHEMA_ID = 10_000_000;

export const ID_HEADER = { key: '__key_schema_id', value: '__value_schema_id' } as const;

/** A whole GUID would fill a line of a list. */
export function shortId(id: SchemaId): string {
  return typeof id === 'number' ? String(id) : `${id.slice(0, 8)}…`;
}

export function uuidOf(bytes: Uint8Array): string {
  return toHex(bytes).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

export function prefixedId(bytes: Uint8Array): number | undefined {
  if (bytes.length < PREFIX_BYTES || bytes[0] !== 0) return undefined;
  const id = int32At(bytes, 1);
  return id > 0 && id <= HIGHEST_SCHEMA_ID ? id : undefined;
}

/** For Protobuf, the message indexes follow the id. */
export function headerId(header: Uint8Array): { id: SchemaId; indexes: Uint8Array } | undefined {
  if (header[0] === 1 && header.length >= GUID_PREFIX_BYTES)
    return { id: uuidOf(header.subarray(1, GUID_PREFIX_BYTES)), indexes: header.subarray(GUID_PREFIX_BYTES) };
  const id = prefixedId(header);
  return id === undefined ? undefined : { id, indexes: header.subarray(PREFIX_BYTES) };
}
