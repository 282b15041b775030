// What the decoder needs of a schema. `shared/schemas` makes these from Avro and Protobuf.
import { decodedRoom, MAX_DECODED_DEPTH } from './limits.ts';
import type { Decoded } from './payload.ts';
import type { SchemaId } from './schema-id.ts';

/** Thrown when bytes do not fit a schema. It is no `Error`, as a stack for each record would slow a search. */
export class Misfit {
  /** Fits after "it does not fit the schema:". */
  readonly reason: string;

  constructor(reason: string) {
    this.reason = reason;
  }
}

export function misfit(reason: string): never {
  throw new Misfit(reason);
}

export function fitting<Value>(decode: () => Value): Value | Misfit {
  try {
    return decode();
  } catch (error) {
    if (error instanceof Misfit) return error;
    throw error;
  }
}

/** Bounds the decoding of one payload. */
export class Budget {
  private room: number;

  constructor(bytes: number) {
    this.room = decodedRoom(bytes);
  }

  /** For each value, with the text that the schema adds to it. */
  spend(depth: number, text = ''): void {
    this.room -= 8 + text.length;
    if (this.room < 0) misfit('it would decode to far more than its size');
    if (depth > MAX_DECODED_DEPTH) misfit(`it is nested more than ${MAX_DECODED_DEPTH} deep`);
  }
}

/** A payload without its schema id. */
export interface Content {
  bytes: Uint8Array;
  /** Where Protobuf's message indexes are: before the message, or in a header. Bare bytes have none. */
  indexes?: 'leading' | Uint8Array;
}

/** Throws a `Misfit` unless it reads every byte. JSON Schema gives `undefined`, as its payloads are JSON already. */
export type Schema = (content: Content) => Decoded | undefined;

/** A record or message of a local file. No id says which payloads it wrote. */
export interface LocalType {
  name: string;
  /** For a type that the user chose. Throws a `Misfit`. */
  decode(content: Content): Decoded;
  /** As `decode`, but anything that speaks against this type is a `Misfit`, such as an unknown field. */
  recognize(content: Content): Decoded;
}

export interface Unavailable {
  problem: string;
  /** Nobody has such a schema, as opposed to a registry that has not answered. */
  absent: boolean;
}

export interface SchemaSource {
  /** Never waits: a schema that it lacks is asked for. */
  find(id: SchemaId): Schema | Unavailable;
}
