// Turns the texts of schemas into what the decoder calls.
import { fromBase64, toHex } from '../bytes.ts';
import type { EventOf } from '../capture/events.ts';
import { printable } from '../format.ts';
import { parseExactly } from '../payloads/json.ts';
import { textOf } from '../payloads/payload.ts';
import { readIndexes } from '../payloads/protobuf-wire.ts';
import { type Content, type LocalType, misfit, type Schema } from '../payloads/schema.ts';
import { decodeAvro } from './avro.ts';
import { AvroTypes } from './avro-types.ts';
import { decodeProtobuf } from './protobuf.ts';
import { type ProtoScope, readDescriptor } from './protobuf-file.ts';
import { type Message, ProtobufTypes } from './protobuf-types.ts';
import { BadSchema } from './scalars.ts';

/** A registry's schema, with the texts of all that it refers to. */
export type SchemaTexts = Pick<EventOf<'schema'>, 'format' | 'text' | 'references'>;

export interface SchemaFile {
  /** Its ending, .avsc or .proto, says what it is. */
  name: string;
  text: string;
}

/** Throws a `BadSchema`. */
type ParseProto = (text: string) => ProtoScope;

function splitIndexes({ bytes, indexes }: Content): { path: number[] | undefined; message: Uint8Array } {
  if (indexes === undefined || (indexes !== 'leading' && indexes.length === 0))
    return { path: undefined, message: bytes };
  const { path, rest } =
    readIndexes(indexes === 'leading' ? bytes : indexes) ?? misfit('it has no message indexes');
  return { path, message: indexes === 'leading' ? rest : bytes };
}

function messageAt(file: Message[], [first = 0, ...rest]: number[]): Message | undefined {
  return rest.reduce<Message | undefined>((outer, index) => outer?.nested[index], file[first]);
}

function avroSchema({ text, references }: SchemaTexts): Schema {
  const types = new AvroTypes();
  for (const reference of references) types.add(reference.text);
  const type = types.add(text);
  types.link();
  // Confluent's serializers write a schema of plain bytes without a length.
  if (type.kind === 'bytes' && !type.logical) return ({ bytes }) => ({ format: 'Avro', json: toHex(bytes) });
  return ({ bytes }) => decodeAvro(type, bytes);
}

function protobufSchema({ text, references }: SchemaTexts, parse: ParseProto): Schema {
  const files = [...references.map((reference) => reference.text), text].map((each) => {
    const descriptor = /^[\w+/=]+$/.test(each) ? fromBase64(each) : undefined;
    return descriptor ? readDescriptor(descriptor) : parse(each);
  });
  const types = new ProtobufTypes(files);
  return (content) => {
    const { path = [0], message } = splitIndexes(content);
    const type =
      messageAt(types.files.at(-1) ?? [], path) ?? misfit(`the schema has no message at [${path}]`);
    return decodeProtobuf(types, type, message);
  };
}

/** JSON describes itself, so the schema only confirms the id. Nothing is validated. */
const jsonSchema: Schema = ({ bytes }) =>
  parseExactly(textOf(bytes) ?? '') === undefined ? misfit('it is not JSON') : undefined;

/** Throws a `BadSchema`. */
export function compileSchema(texts: SchemaTexts, parse: ParseProto): Schema {
  if (texts.format === 'AVRO') return avroSchema(texts);
  if (texts.format === 'PROTOBUF') return protobufSchema(texts, parse);
  if (texts.format === 'JSON') return jsonSchema;
  throw new BadSchema(`Kaftap does not read ${printable(texts.format, 20)}`);
}

function inFile<Value>({ name, text }: SchemaFile, read: (text: string) => Value): Value {
  try {
    return read(text);
  } catch (error) {
    throw error instanceof BadSchema ? new BadSchema(`in ${name}, ${error.message}`) : error;
  }
}

function avroTypes(files: SchemaFile[]): LocalType[] {
  const types = new AvroTypes();
  const tops = files.map((file) => ({ file, type: inFile(file, (text) => types.add(text)) }));
  types.link();
  const records = tops.flatMap(({ file, type }) =>
    (type.kind === 'union' ? [type, ...type.branches.filter(({ name }) => name)] : [type]).map((each) => ({
      name: each.name ?? file.name,
      type: each,
    })),
  );
  return records.map(({ name, type }) => {
    // Two files may hold two versions of one record.
    const twins = records.filter((other) => other.name === name);
    const place = twins.findIndex((other) => other.type === type);
    const label = place === 0 ? name : `${name}-${place + 1}`;
    const decode: LocalType['decode'] = ({ bytes }) => ({ ...decodeAvro(type, bytes), type: label });
    const isPart = types.imported.has(type);
    return { name: label, decode, recognize: isPart ? () => misfit('it is part of another record') : decode };
  });
}

function protobufTypes(files: SchemaFile[], parse: ParseProto): LocalType[] {
  const types = new ProtobufTypes(files.map((file) => inFile(file, parse)));
  const messages = [...types.messages.values()].filter(
    ({ isWellKnown, isMapEntry }) => !isWellKnown && !isMapEntry,
  );
  const partsOf = (outer: Message): Message[] =>
    [...outer.fields.values()].flatMap(({ message, keyType }) =>
      message && keyType ? partsOf(message) : (message ?? []),
    );
  const parts = new Set(messages.flatMap((outer) => partsOf(outer).filter((part) => part !== outer)));
  return messages.map((type) => ({
    name: type.name,
    decode: (content) => decodeProtobuf(types, type, splitIndexes(content).message),
    recognize(content) {
      const { path, message } = splitIndexes(content);
      const isLikely = path ? types.files.some((file) => messageAt(file, path) === type) : !parts.has(type);
      return isLikely ? decodeProtobuf(types, type, message, true) : misfit('another message is likelier');
    },
  }));
}

/** The files may refer to each other's types. Throws a `BadSchema`. */
export function compileFiles(files: SchemaFile[], parse: ParseProto): LocalType[] {
  const [avro, proto] = [/\.avsc$/i, /\.proto$/i].map((ending) =>
    files.filter(({ name }) => ending.test(name)),
  );
  const other = files.find((file) => !avro?.includes(file) && !proto?.includes(file));
  if (other) throw new BadSchema(`${other.name} ends in neither .avsc nor .proto`);
  return [...avroTypes(avro ?? []), ...protobufTypes(proto ?? [], parse)];
}
