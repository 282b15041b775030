// A .proto file as plain data, from its text (`main/schemas/proto-text.ts`) or from its descriptor.

import { fromUtf8 } from '../bytes.ts';
import { MAX_DECODED_DEPTH } from '../payloads/limits.ts';
import { varintOf, WIRE, type WireField, wireFields } from '../payloads/protobuf-wire.ts';
import { BadSchema } from './scalars.ts';

export interface ProtoField {
  name: string;
  number: number;
  /** A scalar's keyword, or the name of a message or enum as the file writes it. */
  type: string;
  repeated?: boolean;
  /** Of a map's keys. `type` is then that of its values. */
  keyType?: string;
  /** The fields of one oneof have the same. */
  oneof?: string;
  /** When it is absent it has its default, as is usual in proto3. */
  implicit?: boolean;
}

export interface ProtoScope {
  /** Of a file, its package. */
  name: string;
  /** In the file's order, which message indexes count by. */
  messages: ProtoMessage[];
  enums: { name: string; values: Map<number, string> }[];
}

export interface ProtoMessage extends ProtoScope {
  fields: ProtoField[];
  /** It stands for the entries of a map. */
  isMapEntry?: boolean;
}

/** By `FieldDescriptorProto.Type`. Groups, messages and enums have a name instead. */
const SCALARS =
  ',double,float,int64,uint64,int32,fixed64,fixed32,bool,string,,,bytes,uint32,,sfixed32,sfixed64,sint32,sint64'.split(
    ',',
  );
const REPEATED = 3;

/** One message of descriptor.proto, read by that file's field numbers. */
class Descriptor {
  private readonly fields: WireField[];

  constructor(bytes: Uint8Array) {
    const fields = wireFields(bytes);
    if (!fields) throw new BadSchema('it is neither .proto text nor a descriptor');
    this.fields = fields;
  }

  all(number: number): Descriptor[] {
    return this.fields.flatMap((field) => (field.number === number ? new Descriptor(field.bytes) : []));
  }

  text(number: number): string {
    const bytes = this.fields.find((field) => field.number === number)?.bytes;
    return bytes ? fromUtf8(bytes) : '';
  }

  integer(number: number): number | undefined {
    const bytes = this.fields.find((field) => field.number === number && field.wire === WIRE.varint)?.bytes;
    return bytes && Number(BigInt.asIntN(32, varintOf(bytes)));
  }
}

function enumOf(descriptor: Descriptor): ProtoScope['enums'][number] {
  // Of two names for one number, the first wins.
  const values = descriptor.all(2).reverse();
  return {
    name: descriptor.text(1),
    values: new Map(values.map((each) => [each.integer(2) ?? 0, each.text(1)])),
  };
}

function messageOf(descriptor: Descriptor, proto3: boolean, depth: number): ProtoMessage {
  if (depth > MAX_DECODED_DEPTH) throw new BadSchema(`it is nested more than ${MAX_DECODED_DEPTH} deep`);
  return {
    name: descriptor.text(1),
    fields: descriptor.all(2).map((field) => ({
      name: field.text(1),
      number: field.integer(3) ?? 0,
      type: SCALARS[field.integer(5) ?? 0] || field.text(6),
      repeated: field.integer(4) === REPEATED,
      oneof: field.integer(9)?.toString(),
      implicit: proto3 && field.integer(9) === undefined,
    })),
    messages: descriptor.all(3).map((nested) => messageOf(nested, proto3, depth + 1)),
    enums: descriptor.all(4).map(enumOf),
    isMapEntry: descriptor.all(7)[0]?.integer(7) === 1,
  };
}

/** From a `FileDescriptorProto`, which is how some clients register a schema. */
export function readDescriptor(bytes: Uint8Array): ProtoScope {
  const file = new Descriptor(bytes);
  const proto3 = file.text(12) === 'proto3';
  return {
    name: file.text(2),
    messages: file.all(4).map((message) => messageOf(message, proto3, 0)),
    enums: file.all(5).map(enumOf),
  };
}
