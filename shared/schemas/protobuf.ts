// Decodes a Protobuf message by walking its schema. The JSON is Protobuf's own, except that fields keep the names
// that the file gives them, defaults are written out, bytes are hex, and unknown fields stand under their numbers.
import { NO_BYTES, toHex } from '../bytes.ts';
import type { Decoded, Json } from '../payloads/payload.ts';
import {
  numberedFields,
  untypedValue,
  unzigzag,
  valueSpan,
  varintOf,
  WIRE,
  type WireField,
  wireFields,
} from '../payloads/protobuf-wire.ts';
import { Budget, misfit } from '../payloads/schema.ts';
import type { Field, Message, ProtobufTypes } from './protobuf-types.ts';
import { doubleOf, floatOf, stringOf, viewOf } from './scalars.ts';
import { wellKnownJson } from './well-known.ts';

interface Scalar {
  wire: number;
  read(bytes: Uint8Array): Json;
}

const varint = (read: (value: bigint) => Json): Scalar => ({
  wire: WIRE.varint,
  read: (bytes) => read(varintOf(bytes)),
});
const int32 = (value: bigint): number => Number(BigInt.asIntN(32, value));

const SCALARS = new Map<string, Scalar>([
  ['int32', varint(int32)],
  ['uint32', varint((value) => Number(BigInt.asUintN(32, value)))],
  ['sint32', varint((value) => int32(unzigzag(value)))],
  ['int64', varint((value) => String(BigInt.asIntN(64, value)))],
  ['uint64', varint(String)],
  ['sint64', varint((value) => String(unzigzag(value)))],
  ['bool', varint(Boolean)],
  ['float', { wire: WIRE.fixed32, read: floatOf }],
  ['fixed32', { wire: WIRE.fixed32, read: (bytes) => viewOf(bytes).getUint32(0, true) }],
  ['sfixed32', { wire: WIRE.fixed32, read: (bytes) => viewOf(bytes).getInt32(0, true) }],
  ['double', { wire: WIRE.fixed64, read: doubleOf }],
  ['fixed64', { wire: WIRE.fixed64, read: (bytes) => String(viewOf(bytes).getBigUint64(0, true)) }],
  ['sfixed64', { wire: WIRE.fixed64, read: (bytes) => String(viewOf(bytes).getBigInt64(0, true)) }],
  ['string', { wire: WIRE.bytes, read: stringOf }],
  ['bytes', { wire: WIRE.bytes, read: toHex }],
]);
const ZEROS = new Uint8Array(8);

function scalarOf({ type, symbols }: Field): Scalar | undefined {
  return symbols ? varint((value) => symbols.get(int32(value)) ?? int32(value)) : SCALARS.get(type);
}

function wrongType({ name }: Field): never {
  return misfit(`the field ${name.slice(0, 100)} has another type`);
}

function fieldsOf(bytes: Uint8Array): WireField[] {
  return wireFields(bytes) ?? misfit('it is not a whole message');
}

/** Repeated numbers may be packed into one field. */
function* unpacked(field: Field, scalar: Scalar, { wire, bytes }: WireField): Generator<Uint8Array> {
  if (wire === scalar.wire) return yield bytes;
  if (wire !== WIRE.bytes || !field.repeated) wrongType(field);
  for (let at = 0; at < bytes.length; ) {
    const [start, end] = valueSpan(bytes, at, scalar.wire);
    if (end > bytes.length) wrongType(field);
    yield bytes.subarray(start, end);
    at = end;
  }
}

class ProtobufReader {
  private readonly types: ProtobufTypes;
  private readonly budget: Budget;
  private readonly strict: boolean;

  constructor(types: ProtobufTypes, size: number, strict: boolean) {
    this.types = types;
    this.budget = new Budget(size);
    this.strict = strict;
  }

  message(message: Message, wire: WireField[], depth: number): Json {
    const fields = this.fields(message, wire, depth);
    if (!message.isWellKnown) return fields;
    const last =
      wire.findLast((field) => message.fields.get(field.number)?.type === 'bytes')?.bytes ?? NO_BYTES;
    const url = fields.type_url;
    const packed = typeof url === 'string' && this.types.messages.get(url.slice(url.lastIndexOf('/') + 1));
    if (packed) return { ...fields, value: this.message(packed, fieldsOf(last), depth + 1) };
    const isPlain = wire.every(({ number }) => message.fields.has(number));
    const json = isPlain ? wellKnownJson(message.name, fields, last) : undefined;
    if (typeof json === 'string') this.budget.spend(depth, json);
    return json === undefined ? fields : json;
  }

  private fields(message: Message, wire: WireField[], depth: number): Record<string, Json> {
    this.budget.spend(depth);
    const found = new Map<Field, WireField[]>();
    const oneofs = new Map<string, Field>();
    const unknown: WireField[] = [];
    for (const each of wire) {
      const field = message.fields.get(each.number);
      if (field?.oneof !== undefined) oneofs.set(field.oneof, field);
      if (!field) unknown.push(each);
      else if (!found.get(field)?.push(each)) found.set(field, [each]);
    }
    if (this.strict && unknown.length > 0) misfit('it has a field that the message lacks');
    const entries: [string, Json][] = [];
    for (const field of message.fields.values()) {
      this.budget.spend(depth, field.name);
      if (field.oneof !== undefined && oneofs.get(field.oneof) !== field) continue;
      const value = this.field(field, found.get(field) ?? [], message.isMapEntry, depth + 1);
      if (value !== undefined) entries.push([field.name, value]);
    }
    return { ...Object.fromEntries(entries), ...numberedFields(unknown) };
  }

  /** Undefined for a field that is absent, and has no default to show. */
  private field(
    field: Field,
    wire: WireField[],
    inMap: boolean | undefined,
    depth: number,
  ): Json | undefined {
    const { message, repeated } = field;
    if (message) {
      const parts = wire.map((each) =>
        each.wire === WIRE.bytes || each.wire === WIRE.group ? fieldsOf(each.bytes) : wrongType(field),
      );
      // The parts of a message that is written twice are merged.
      if (!repeated)
        return parts.length > 0 || inMap ? this.message(message, parts.flat(), depth) : undefined;
      if (!message.isMapEntry) return parts.map((part) => this.message(message, part, depth));
      const entries = parts.map((part) => this.fields(message, part, depth));
      return Object.fromEntries(entries.map(({ key, value = null }) => [String(key), value]));
    }
    const scalar = scalarOf(field);
    const values = scalar
      ? wire.flatMap((each) =>
          Array.from(unpacked(field, scalar, each), (bytes) => this.scalar(scalar, bytes)),
        )
      : wire.map((each) => untypedValue(each));
    if (repeated) return values;
    if (values.length > 0 || !scalar || !(field.implicit || inMap)) return values.at(-1);
    return this.scalar(scalar, scalar.wire === WIRE.bytes ? NO_BYTES : ZEROS);
  }

  private scalar({ wire, read }: Scalar, bytes: Uint8Array): Json {
    const value = read(bytes);
    this.budget.spend(0, wire === WIRE.varint ? String(value) : '');
    return value;
  }
}

/** With `strict`, an unknown field is a `Misfit`. */
export function decodeProtobuf(
  types: ProtobufTypes,
  message: Message,
  bytes: Uint8Array,
  strict = false,
): Decoded {
  const json = new ProtobufReader(types, bytes.length, strict).message(message, fieldsOf(bytes), 0);
  return { format: 'Protobuf', type: message.name, json };
}
