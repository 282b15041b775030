// The messages and enums of some .proto files, by their full names, with each field's type looked up.
import type { ProtoField, ProtoScope } from './protobuf-file.ts';
import { BadSchema } from './scalars.ts';
import { WELL_KNOWN_FILES } from './well-known.ts';

const MAX_NAME_LENGTH = 500;
const MAX_NAME_PARTS = 32;

export interface Field extends ProtoField {
  /** Neither is set for a scalar, or for a type from a file that is missing. */
  message?: Message;
  symbols?: Map<number, string>;
}

export interface Message {
  name: string;
  fields: Map<number, Field>;
  nested: Message[];
  isMapEntry?: boolean;
  isWellKnown?: boolean;
}

function joined(scope: string, name: string): string {
  if (scope.length + name.length > MAX_NAME_LENGTH || `${scope}.${name}`.split('.').length > MAX_NAME_PARTS)
    throw new BadSchema('a name is too long');
  return scope === '' ? name : `${scope}.${name}`;
}

/** The full names that a name may mean inside a message, the innermost first. */
function meanings(name: string, scope: string): string[] {
  if (name.startsWith('.')) return [name.slice(1)];
  const parts = scope.split('.');
  return [...parts.map((_, at) => `${parts.slice(0, parts.length - at).join('.')}.${name}`), name];
}

export class ProtobufTypes {
  readonly messages = new Map<string, Message>();
  /** For each file, its top-level messages. */
  readonly files: Message[][];

  private readonly enums = new Map<string, Map<number, string>>();
  private readonly declared: Message[] = [];

  constructor(files: ProtoScope[]) {
    this.files = files.map((file) => this.add(file, file.name));
    // These come last, and so win: their JSON relies on their true fields.
    for (const known of WELL_KNOWN_FILES.flatMap((file) => this.add(file, file.name)))
      known.isWellKnown = true;
    for (const message of this.declared)
      for (const field of message.fields.values()) this.link(field, message);
  }

  private add(scope: ProtoScope, path: string): Message[] {
    for (const { name, values } of scope.enums) this.enums.set(joined(path, name), values);
    return scope.messages.map((each) => {
      const name = joined(path, each.name);
      const fields = new Map(each.fields.map((field) => [field.number, { ...field }]));
      const message = { name, fields, nested: this.add(each, name), isMapEntry: each.isMapEntry };
      this.messages.set(name, message);
      this.declared.push(message);
      return message;
    });
  }

  private link(field: Field, { name: scope }: Message): void {
    const name =
      meanings(field.type, scope).find((each) => this.messages.has(each) || this.enums.has(each)) ?? '';
    field.message = this.messages.get(name);
    field.symbols = this.enums.get(name);
    if (field.keyType === undefined) return;
    const key = { name: 'key', number: 1, type: field.keyType };
    const value = { ...field, name: 'value', number: 2, keyType: undefined };
    const fields = new Map<number, Field>([
      [1, key],
      [2, value],
    ]);
    const entry = { name: field.name, fields, nested: [], isMapEntry: true };
    Object.assign(field, { message: entry, symbols: undefined, repeated: true });
  }
}
