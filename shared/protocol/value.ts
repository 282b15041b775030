export type Value = null | boolean | number | bigint | string | Uint8Array | Value[] | Struct;

/** Fields under Kafka's names. A tagged field is present only if it was on the wire. */
export interface Struct {
  [field: string]: Value | undefined;
}

/** Holds a struct's unknown tagged fields, as `{ tag, data }` items. */
export const UNKNOWN_TAGS = '_unknownTags';

/** How a message says that it has no id. */
export const ZERO_UUID = 'AAAAAAAAAAAAAAAAAAAAAA';

export function isStruct(value: Value | undefined): value is Struct {
  return (
    typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Uint8Array)
  );
}

export function asList(value: Value | undefined): Value[] {
  return Array.isArray(value) ? value : [];
}

/** An array's items are all of one type. */
function holdsStructs(list: Value[]): list is Struct[] {
  return isStruct(list[0]);
}

/** The array itself, as a copy of a lazy list would hold all of its items. */
export function asStructs(value: Value | undefined): Struct[] {
  const list = asList(value);
  return holdsStructs(list) ? list : [];
}

export function asText(value: Value | undefined): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

export function asTexts(value: Value | undefined): string[] {
  return asList(value).filter((item) => typeof item === 'string');
}

export function asNumber(value: Value | undefined): number | undefined {
  return typeof value === 'number' || typeof value === 'bigint' ? Number(value) : undefined;
}

export function asBytes(value: Value | undefined): Uint8Array | undefined {
  return value instanceof Uint8Array ? value : undefined;
}
