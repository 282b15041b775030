// Only protobufjs's parser is used. Its decoders are code that it generates from the schema.
import { createRequire } from 'node:module';
import type Protobuf from 'protobufjs';
import { printable } from '../../shared/format.ts';
import type { ProtoMessage, ProtoScope } from '../../shared/schemas/protobuf-file.ts';
import { BadSchema } from '../../shared/schemas/scalars.ts';

/** Loaded on first use, and without a wait, as a list cannot await it. */
function library(): typeof Protobuf {
  const require = createRequire(import.meta.url);
  return require('protobufjs');
}

function scopeOf(name: string, { nestedArray }: Protobuf.NamespaceBase, proto3: boolean): ProtoScope {
  const { Type, Enum } = library();
  return {
    name,
    messages: nestedArray.flatMap((each) => (each instanceof Type ? messageOf(each, proto3) : [])),
    enums: nestedArray
      .filter((each) => each instanceof Enum)
      .map((each) => ({
        name: each.name,
        // Of two names for one number, the first wins.
        values: new Map(
          Object.entries(each.values)
            .map(([symbol, number]) => [number, symbol] as const)
            .reverse(),
        ),
      })),
  };
}

function messageOf(type: Protobuf.Type, proto3: boolean): ProtoMessage {
  const { MapField } = library();
  return {
    ...scopeOf(type.name, type, proto3),
    isMapEntry: type.options?.map_entry === true,
    fields: type.fieldsArray.map((field) => ({
      name: field.name,
      number: field.id,
      type: field.type,
      repeated: field.repeated,
      keyType: field instanceof MapField ? field.keyType : undefined,
      oneof: field.partOf?.name,
      implicit: proto3 && !field.partOf,
    })),
  };
}

export function parseProto(text: string): ProtoScope {
  const { parse } = library();
  try {
    const { root, package: name } = parse(text, { keepCase: true });
    return scopeOf(name ?? '', name ? root.define(name) : root, /^\s*syntax\s*=\s*["']proto3/m.test(text));
  } catch (error) {
    throw new BadSchema(printable(error instanceof Error ? error.message : String(error), 200));
  }
}
