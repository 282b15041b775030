// How the values that Avro and Protobuf have in common are written as JSON.
import { toHex } from '../bytes.ts';
import type { Json } from '../payloads/payload.ts';
import { misfit } from '../payloads/schema.ts';
import { doubleJson } from '../payloads/topic-formats.ts';

const MAX_DECIMAL_BYTES = 512;
const MAX_SCALE = 1000;
const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** Thrown for a schema that cannot be used. Its message fits after a colon. */
export class BadSchema extends Error {}

export function stringOf(bytes: Uint8Array): string {
  try {
    return utf8.decode(bytes);
  } catch {
    return misfit('a string is not UTF-8');
  }
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** With the fewest digits that give the same float, so that 0.1 is not 0.10000000149. */
export function floatOf(bytes: Uint8Array): Json {
  const value = viewOf(bytes).getFloat32(0, true);
  const digits = [6, 7, 8, 9].find((count) => Math.fround(Number(value.toPrecision(count))) === value);
  return doubleJson(Number(value.toPrecision(digits)));
}

export function doubleOf(bytes: Uint8Array): Json {
  return doubleJson(viewOf(bytes).getFloat64(0, true));
}

/** `value` divided by ten to the power of `scale`, exactly. */
export function scaled(value: bigint, scale: number): string {
  if (scale <= 0) return String(value * 10n ** BigInt(-scale));
  const digits = String(value < 0n ? -value : value).padStart(scale + 1, '0');
  return `${value < 0n ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

/** From big-endian two's complement. Undefined past any real decimal. */
export function decimalOf(bytes: Uint8Array, scale: number): string | undefined {
  if (bytes.length > MAX_DECIMAL_BYTES || !Number.isInteger(scale) || Math.abs(scale) > MAX_SCALE)
    return undefined;
  return scaled(BigInt.asIntN(8 * bytes.length, BigInt(`0x0${toHex(bytes)}`)), scale);
}

/** ISO 8601 without a zone, for a count of units of which a second has `digits` digits. Undefined if it is no date. */
export function dateTimeOf(value: bigint, digits: number): string | undefined {
  const unit = 10n ** BigInt(digits);
  const fraction = ((value % unit) + unit) % unit;
  const date = new Date(Number((value - fraction) / unit) * 1000);
  if (Number.isNaN(date.getTime())) return undefined;
  const seconds = date.toISOString().slice(0, -'.000Z'.length);
  return digits === 0 ? seconds : `${seconds}.${String(fraction).padStart(digits, '0')}`;
}
