// Reads Avro schemas into plain data, which `avro.ts` walks. No code is made from them.
import { printable } from '../format.ts';
import { MAX_DECODED_DEPTH } from '../payloads/limits.ts';
import { BadSchema } from './scalars.ts';

const PRIMITIVES = ['null', 'boolean', 'int', 'long', 'float', 'double', 'bytes', 'string'] as const;

export type AvroType = { name?: string; logical?: string; scale?: number } & (
  | { kind: (typeof PRIMITIVES)[number] }
  | { kind: 'fixed'; size: number }
  | { kind: 'enum'; symbols: string[] }
  | { kind: 'array' | 'map'; of: AvroType }
  | { kind: 'union'; branches: AvroType[] }
  | { kind: 'record'; fields: { name: string; type: AvroType }[] }
  | Reference
);

interface Reference {
  kind: 'reference';
  /** The full names that it may mean, the likeliest first. */
  names: string[];
  target?: AvroType;
}

function bad(message: string): never {
  throw new BadSchema(message);
}

function membersOf(json: unknown): Record<string, unknown> {
  return typeof json === 'object' && json !== null ? { ...json } : bad('it is not an Avro schema');
}

function listOf(json: unknown, what: string): unknown[] {
  return Array.isArray(json) ? json : bad(`${what} are not a list`);
}

function nameOf(json: unknown, what: string): string {
  return typeof json === 'string' ? json : bad(`${what} has no name`);
}

function qualified(name: string, namespace: string): string {
  return name.includes('.') || namespace === '' ? name : `${namespace}.${name}`;
}

/** Schemas that may refer to each other's types, in any order. */
export class AvroTypes {
  /** The types that one schema takes from another. Known after `link`. */
  readonly imported = new Set<AvroType>();

  private readonly schemas: { named: Map<string, AvroType>; references: Reference[] }[] = [];

  add(text: string): AvroType {
    let json: unknown;
    try {
      json = JSON.parse(text);
    } catch {
      bad('it is not JSON');
    }
    this.schemas.unshift({ named: new Map(), references: [] });
    return this.read(json, '', 0);
  }

  /** Call once all are added. A schema's own type wins over another's of that name. */
  link(): void {
    const all = new Map(this.schemas.flatMap(({ named }) => [...named]));
    for (const { named, references } of this.schemas) {
      for (const reference of references) {
        const [own, any] = [named, all].map(
          (types) => reference.names.flatMap((name) => types.get(name) ?? [])[0],
        );
        reference.target =
          own ?? any ?? bad(`the type ${printable(reference.names[0] ?? '', 100)} is not defined`);
        if (!own) this.imported.add(reference.target);
      }
    }
  }

  private read(json: unknown, namespace: string, depth: number): AvroType {
    if (depth > MAX_DECODED_DEPTH) bad(`it is nested more than ${MAX_DECODED_DEPTH} deep`);
    const inner = (each: unknown): AvroType => this.read(each, namespace, depth + 1);
    if (Array.isArray(json)) return { kind: 'union', branches: json.map(inner) };
    const members = typeof json === 'string' ? { type: json } : membersOf(json);
    const { type, logicalType, scale } = members;
    if (typeof type !== 'string') return inner(type);
    if (type === 'array') return { kind: type, of: inner(members.items) };
    if (type === 'map') return { kind: type, of: inner(members.values) };
    const notes = {
      logical: typeof logicalType === 'string' ? logicalType : undefined,
      scale: typeof scale === 'number' ? scale : 0,
    };
    const kind = PRIMITIVES.find((each) => each === type);
    if (kind) return { kind, ...notes };
    if (!['record', 'error', 'enum', 'fixed'].includes(type)) {
      const reference: Reference = { kind: 'reference', names: [qualified(type, namespace), type] };
      this.schemas[0]?.references.push(reference);
      return reference;
    }
    const space = typeof members.namespace === 'string' ? members.namespace : namespace;
    const name = qualified(nameOf(members.name, `a ${type}`), space);
    const named = { ...this.readNamed(members, name, depth), name, ...notes };
    this.schemas[0]?.named.set(name, named);
    return named;
  }

  private readNamed(
    { type, size, symbols, fields }: Record<string, unknown>,
    name: string,
    depth: number,
  ): AvroType {
    if (name.length > 1000) bad('a name has over 1,000 characters');
    if (type === 'enum')
      return {
        kind: type,
        symbols: listOf(symbols, "an enum's symbols").map((each) => nameOf(each, 'a symbol')),
      };
    if (type === 'fixed')
      return typeof size === 'number' && Number.isInteger(size) && size >= 0
        ? { kind: type, size }
        : bad('a fixed has no size');
    const namespace = name.slice(0, Math.max(0, name.lastIndexOf('.')));
    return {
      kind: 'record',
      fields: listOf(fields, "a record's fields")
        .map(membersOf)
        .map((field) => ({
          name: nameOf(field.name, 'a field'),
          type: this.read(field.type, namespace, depth + 1),
        })),
    };
  }
}
