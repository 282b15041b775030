// Protobuf's encoding, which can be split into numbered fields without a schema.
import { toHex } from '../bytes.ts';
import { MAX_DECODED_DEPTH } from './limits.ts';
import { type Json, textOf } from './payload.ts';

export const WIRE = { varint: 0, fixed64: 1, bytes: 2, group: 3, endGroup: 4, fixed32: 5 } as const;
const MAX_VARINT_BYTES = 10;
const MAX_TAG = 2 ** 32 - 1;
/** Without a schema, deeper messages stay hex. */
const MAX_GUESSED_DEPTH = 12;

export interface WireField {
  number: number;
  wire: number;
  /** Without its tag and length. */
  bytes: Uint8Array;
}

/** Where the varint at `at` ends, or Infinity if it does not. */
export function varintEnd(bytes: Uint8Array, at: number): number {
  for (let end = at; end < bytes.length && end < at + MAX_VARINT_BYTES; end++)
    if ((bytes[end] ?? 0) < 0x80) return end + 1;
  return Number.POSITIVE_INFINITY;
}

/** Exact up to seven bytes, and far past any length or index beyond that. */
export function smallVarint(bytes: Uint8Array, start: number, end: number): number {
  let value = 0;
  for (let at = end - 1; at >= start; at--) value = value * 128 + ((bytes[at] ?? 0) & 0x7f);
  return value;
}

export function varintOf(bytes: Uint8Array): bigint {
  if (bytes.length <= 7) return BigInt(smallVarint(bytes, 0, bytes.length));
  const value = bytes.reduceRight((sum, byte) => (sum << 7n) | BigInt(byte & 0x7f), 0n);
  return BigInt.asUintN(64, value);
}

export function unzigzag(value: bigint): bigint {
  return (value >> 1n) ^ -(value & 1n);
}

/** Where a value that is not a group starts and ends. The end is past the bytes if it is cut or unknown. */
export function valueSpan(bytes: Uint8Array, at: number, wire: number): [number, number] {
  if (wire === WIRE.fixed32 || wire === WIRE.fixed64) return [at, at + (wire === WIRE.fixed32 ? 4 : 8)];
  const end = wire === WIRE.varint || wire === WIRE.bytes ? varintEnd(bytes, at) : Number.POSITIVE_INFINITY;
  return wire === WIRE.bytes && end <= bytes.length ? [end, end + smallVarint(bytes, at, end)] : [at, end];
}

/** Undefined unless the bytes are a whole message. */
export function wireFields(bytes: Uint8Array): WireField[] | undefined {
  const fields: WireField[] = [];
  const groups: { number: number; start: number }[] = [];
  for (let at = 0; at < bytes.length; ) {
    const tagEnd = varintEnd(bytes, at);
    const tag = tagEnd <= bytes.length ? smallVarint(bytes, at, tagEnd) : 0;
    if (tag < 8 || tag > MAX_TAG || groups.length > MAX_DECODED_DEPTH) return undefined;
    const [number, wire] = [tag >>> 3, tag & 7];
    if (wire === WIRE.group) {
      groups.push({ number, start: tagEnd });
      at = tagEnd;
    } else if (wire === WIRE.endGroup) {
      const group = groups.pop();
      if (group?.number !== number) return undefined;
      if (groups.length === 0)
        fields.push({ number, wire: WIRE.group, bytes: bytes.subarray(group.start, at) });
      at = tagEnd;
    } else {
      const [start, end] = valueSpan(bytes, tagEnd, wire);
      if (end > bytes.length) return undefined;
      if (groups.length === 0) fields.push({ number, wire, bytes: bytes.subarray(start, end) });
      at = end;
    }
  }
  return groups.length === 0 ? fields : undefined;
}

/** The path to a message in its file, as Confluent writes it. A lone zero stands for the first message. */
export function readIndexes(bytes: Uint8Array): { path: number[]; rest: Uint8Array } | undefined {
  const numbers: number[] = [];
  let at = 0;
  while (numbers.length <= (numbers[0] ?? 0)) {
    const end = varintEnd(bytes, at);
    const zigzag = end <= bytes.length ? smallVarint(bytes, at, end) : 1;
    if (zigzag % 2 === 1 || numbers.length > MAX_DECODED_DEPTH) return undefined;
    numbers.push(zigzag / 2);
    at = end;
  }
  return { path: numbers.length === 1 ? [0] : numbers.slice(1), rest: bytes.subarray(at) };
}

/** Serializers write fields in order, and few messages start far from 1. Other data rarely does both. */
function plausibleFields(bytes: Uint8Array): WireField[] | undefined {
  const [first = 0] = bytes;
  if (first >= 0x80 || (first & 7) === WIRE.group) return undefined;
  const fields = wireFields(bytes);
  const plausible = fields?.every(({ number }, at) => {
    const before = fields[at - 1]?.number ?? 0;
    return number >= before && number <= before + 1000;
  });
  return plausible && bytes.length > 0 ? fields : undefined;
}

/** A fixed-size value may be a float or an integer, so it stays hex, as on the wire. */
export function untypedValue({ wire, bytes }: WireField, depth = 0): Json {
  if (wire === WIRE.varint) {
    const value = BigInt.asIntN(64, varintOf(bytes));
    return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  }
  if (wire === WIRE.bytes || wire === WIRE.group) {
    const fields = depth < MAX_GUESSED_DEPTH ? plausibleFields(bytes) : undefined;
    // A message whose first field is a string starts with a line feed.
    const text = fields && bytes[0] === 0x0a ? undefined : textOf(bytes);
    if (text !== undefined) return text;
    if (fields) return numberedFields(fields, depth + 1);
  }
  return `0x${toHex(bytes)}`;
}

/** A number that repeats gives an array. */
export function numberedFields(fields: WireField[], depth = 0): Record<string, Json> {
  const values: Record<string, Json> = {};
  for (const field of fields) {
    const [before, value] = [values[field.number], untypedValue(field, depth)];
    if (Array.isArray(before)) before.push(value);
    else values[field.number] = before === undefined ? value : [before, value];
  }
  return values;
}

/** Undefined unless the bytes look like Protobuf, and not like text. */
export function guessFields(bytes: Uint8Array): Json | undefined {
  const fields = plausibleFields(bytes);
  return fields && textOf(bytes) === undefined ? numberedFields(fields) : undefined;
}
