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

export function asStructs(value: Value | undefined): Struct[] {
  return asList(value).filter(isStruct);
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
