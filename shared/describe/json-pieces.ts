// A line of JSON a piece at a time, so that a large frame is never held as text. Bytes become hex, and int64 a string.
import { toHex } from '../bytes.ts';
import { safeJson } from './json.ts';

/** About the most characters, bytes or values that go into one piece. */
const PIECE = 16 * 1024;

/** What is left of `room` after the value. It stops counting once that is negative. */
function roomAfter(value: unknown, room: number): number {
  if (typeof value === 'string' || value instanceof Uint8Array) return room - value.length;
  if (typeof value !== 'object' || value === null) return room - 1;
  const items: unknown[] = Array.isArray(value) ? value : Object.values(value);
  let left = room - items.length;
  for (let at = 0; at < items.length && left >= 0; at++) left = roomAfter(items[at], left);
  return left;
}

function plainValue(value: unknown): unknown {
  if (typeof value === 'bigint') return value.toString();
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof Uint8Array) return toHex(value);
  if (Array.isArray(value)) return value.map(plainValue);
  const object: Record<string, unknown> = {};
  for (const [name, item] of Object.entries(value)) object[name] = plainValue(item);
  return object;
}

function* textPieces(text: string | Uint8Array): Generator<string> {
  yield '"';
  for (let at = 0; at < text.length; ) {
    const splitsCharacter = typeof text === 'string' && (text.codePointAt(at + PIECE - 1) ?? 0) > 0xffff;
    const end = at + PIECE + (splitsCharacter ? 1 : 0);
    yield typeof text === 'string'
      ? safeJson(text.slice(at, end)).slice(1, -1)
      : toHex(text.subarray(at, end));
    at = end;
  }
  yield '"';
}

export function* jsonPieces(value: unknown): Generator<string> {
  if (roomAfter(value, PIECE) >= 0) {
    yield safeJson(plainValue(value));
  } else if (typeof value === 'string' || value instanceof Uint8Array) {
    yield* textPieces(value);
  } else if (Array.isArray(value)) {
    for (let at = 0; at < value.length; at++) {
      yield at === 0 ? '[' : ',';
      yield* jsonPieces(value[at]);
    }
    yield ']';
  } else {
    const entries = Object.entries(value ?? {}).filter(([, item]) => item !== undefined);
    for (const [at, [name, item]] of entries.entries()) {
      yield `${at === 0 ? '{' : ','}${safeJson(name)}:`;
      yield* jsonPieces(item);
    }
    yield '}';
  }
}
