// A schema and its payload both come from outside, so the work that they cause is bounded.

/** Levels of records, arrays and maps inside one another. */
export const MAX_DECODED_DEPTH = 100;
/** Of a key or value. A larger one stays bytes. */
export const MAX_DECODED_BYTES = 8 * 1024 * 1024;
/** One schema with all that it refers to, or all local files together. */
export const MAX_SCHEMA_BYTES = 4 * 1024 * 1024;
export const MAX_SCHEMA_FILES = 200;
export const MAX_COMPILE_MS = 5000;
/** For one capture. Data that only starts like a schema id could name millions. */
export const MAX_SCHEMAS = 2000;
export const MAX_KEPT_SCHEMA_BYTES = 64 * 1024 * 1024;

/** About the most characters of JSON that a payload may decode to. Nulls and defaults take no bytes at all. */
export function decodedRoom(bytes: number): number {
  return Math.min(64 * 1024 * 1024, 128 * 1024 + 512 * bytes);
}
