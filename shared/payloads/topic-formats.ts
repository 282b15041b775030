// The formats that a user can choose for a topic's keys or values, beside the types of local schema files.
import { counted } from '../format.ts';
import { guessPrefix, type Json, type Reading, textOf } from './payload.ts';
import { numberedFields, readIndexes, wireFields } from './protobuf-wire.ts';
import { misfit } from './schema.ts';
import { uuidOf } from './schema-id.ts';

export type RecordPart = 'key' | 'value';

export interface TopicFormat {
  topic: string;
  part: RecordPart;
  /** A key of `TOPIC_FORMATS`, or the full name of a type in a local schema file. */
  format: string;
}

/** JSON has no NaN and no infinity. */
export function doubleJson(value: number): Json {
  return Number.isFinite(value) ? value : String(value);
}

function fixed(format: string, size: number, read: (view: DataView, bytes: Uint8Array) => Json) {
  return (bytes: Uint8Array): Reading => {
    if (bytes.length !== size) misfit(`it has ${counted(bytes.length, 'byte')}, not ${size}`);
    return { decoded: { format, json: read(new DataView(bytes.buffer, bytes.byteOffset), bytes) } };
  };
}

const binaryUuid = fixed('UUID', 16, (_, bytes) => uuidOf(bytes));

function protobuf(bytes: Uint8Array): Reading {
  const prefix = guessPrefix(bytes);
  const message = prefix.start ? readIndexes(bytes.subarray(prefix.start))?.rest : bytes;
  const fields = (message && wireFields(message)) ?? misfit('it is not a whole message');
  return { ...prefix, decoded: { format: 'Protobuf', json: numberedFields(fields) } };
}

/** Numbers are big-endian, as Kafka's serializers write them. `read` may throw a `Misfit`. */
export const TOPIC_FORMATS = new Map<string, { title: string; read(bytes: Uint8Array): Reading }>([
  ['text', { title: 'Text', read: () => ({ chosen: 'Text' }) }],
  ['json', { title: 'JSON', read: (bytes) => ({ ...guessPrefix(bytes), chosen: 'JSON' }) }],
  ['int', { title: 'Int', read: fixed('Int', 4, (view) => view.getInt32(0)) }],
  ['long', { title: 'Long', read: fixed('Long', 8, (view) => String(view.getBigInt64(0))) }],
  ['double', { title: 'Double', read: fixed('Double', 8, (view) => doubleJson(view.getFloat64(0))) }],
  // Kafka's UUIDSerializer writes text.
  ['uuid', { title: 'UUID', read: (bytes) => (textOf(bytes)?.length === 36 ? {} : binaryUuid(bytes)) }],
  ['protobuf', { title: 'Protobuf, numbered', read: protobuf }],
  ['hex', { title: 'Hex', read: () => ({ chosen: 'Hex' }) }],
]);
