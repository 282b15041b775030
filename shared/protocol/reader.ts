import { fromUtf8, NO_BYTES, toBase64Url } from '../bytes.ts';
import { MAX_DECODED_ITEMS } from '../limits.ts';
import { BadBytes, Cursor } from './cursor.ts';
import type { Field, Layout, StructLayout } from './layout.ts';
import { lazyList } from './lazy-list.ts';
import { type Struct, UNKNOWN_TAGS, type Value } from './value.ts';

export const SIZE_PREFIX = 4;

/** Where one value lies in its frame: a field, an array item or an unknown tagged field. */
export interface Span {
  field: Field;
  /** The place in an array, or -1 for the field itself. */
  index: number;
  start: number;
  /** Past the tag and the length, for a string or bytes. */
  contentStart: number;
  end: number;
  value: Value | undefined;
  children: Span[];
}

export interface Spans {
  header: Span[];
  body: Span[];
}

export interface Problem {
  path: string;
  offset: number;
  message: string;
}

export interface Message {
  header: Struct;
  body: Struct;
  /** Bytes after the last field. Brokers ignore them, and librdkafka sends some. */
  trailing: Uint8Array;
  /** Why reading stopped. What was read before it is kept. */
  problem?: Problem;
}

function unknownTagField(tag: number): Field {
  return {
    name: `Tag${tag}`,
    type: 'bytes',
    array: false,
    nullable: false,
    compact: true,
    tag,
    entity: undefined,
    key: false,
    errorCode: false,
    struct: undefined,
  };
}

class Reader extends Cursor {
  readonly path: (string | number)[] = [];
  /** Hosted services send null where the schema forbids it, and their clients cope. */
  lenient = false;
  /** Array items that are held in memory. */
  private items = 0;
  /** Inside an item of a lazy list: called when a struct is changed, so that the item is kept. */
  private onEdit: (() => void) | undefined;

  struct(layout: StructLayout, into: Struct, spans: Span[] | undefined): void {
    for (const field of layout.fields) this.field(field, into, spans, this.at);
    if (!layout.flexible) return;
    const unknown: Struct[] = [];
    for (let count = this.unsignedVarint(); count > 0; count--) {
      const start = this.at;
      const tag = this.unsignedVarint();
      const size = this.unsignedVarint();
      const contentStart = this.skip(size);
      const field = layout.tagged.find((candidate) => candidate.tag === tag);
      if (field) {
        const { at, end } = this;
        this.at = contentStart;
        this.end = at;
        this.field(field, into, spans, start);
        this.at = at;
        this.end = end;
      } else {
        if (unknown.length >= MAX_DECODED_ITEMS)
          throw new BadBytes(`has over ${MAX_DECODED_ITEMS} unknown tagged fields`, this.at);
        this.items++;
        const value = this.bytes.subarray(contentStart, this.at);
        unknown.push({ tag, data: value });
        into[UNKNOWN_TAGS] = unknown;
        const field = unknownTagField(tag);
        spans?.push({ field, index: -1, start, contentStart, end: this.at, value, children: [] });
      }
    }
  }

  private open(field: Field, index: number, start: number, spans: Span[] | undefined): Span | undefined {
    if (!spans) return undefined;
    // Until it is closed, a span runs to the end, which is how a damaged field is shown.
    const span: Span = {
      field,
      index,
      start,
      contentStart: start,
      end: this.end,
      value: undefined,
      children: [],
    };
    spans.push(span);
    return span;
  }

  private field(field: Field, into: Struct, spans: Span[] | undefined, start: number): void {
    this.path.push(field.name);
    const span = this.open(field, -1, start, spans);
    if (field.array) {
      const count = this.nullableLength(field, false);
      const items: Value[] = [];
      into[field.name] = count < 0 ? null : items;
      if (span) span.value = into[field.name];
      if (!this.array(field, count, items, span?.children)) this.largeArray(field, count, into, span);
    } else if (field.struct) {
      const struct: Struct | null = field.nullable && !this.present(field) ? null : {};
      into[field.name] = struct && this.watched(struct);
      if (span) span.value = struct;
      if (struct) this.struct(field.struct, struct, span?.children);
    } else {
      into[field.name] = this.primitive(field, span);
    }
    if (span) span.end = this.at;
    this.path.pop();
  }

  private present(field: Field): boolean {
    return field.tag < 0 ? this.int8() >= 0 : this.unsignedVarint() > 0;
  }

  /** False, with nothing read, if the array holds too much to keep in memory. */
  private array(field: Field, count: number, items: Value[], spans: Span[] | undefined): boolean {
    const { at, items: before } = this;
    for (let index = 0; index < count; index++) {
      if (this.items - before + count - index > MAX_DECODED_ITEMS) {
        this.at = at;
        this.items = before;
        return false;
      }
      this.item(field, index, items, spans);
    }
    return true;
  }

  private item(field: Field, index: number, items: Value[], spans: Span[] | undefined): void {
    this.items++;
    this.path.push(index);
    const span = this.open(field, index, this.at, spans);
    if (field.struct) {
      const struct: Struct = {};
      items.push(this.watched(struct));
      if (span) span.value = struct;
      this.struct(field.struct, struct, span?.children);
    } else {
      items.push(this.primitive(field, span));
    }
    if (span) span.end = this.at;
    this.path.pop();
  }

  /** Checks every item, but keeps only where each starts. They are read again whenever they are used. */
  private largeArray(field: Field, count: number, into: Struct, span: Span | undefined): void {
    const { bytes, end, lenient, onEdit, items: before } = this;
    const starts = new Uint32Array(count);
    const edited = new Map<number, Value>();
    const read = (index: number, spans?: Span[]): Value => {
      const reader = new Reader(bytes, starts[index] ?? end, end);
      const items: Value[] = [];
      reader.lenient = lenient;
      reader.onEdit = () => {
        edited.set(index, items[0] ?? null);
        onEdit?.();
      };
      reader.item(field, index, items, spans);
      return items[0] ?? null;
    };
    const spanAt = (index: number): Span => {
      const spans: Span[] = [];
      read(index, spans);
      const [first] = spans;
      if (!first) throw new RangeError(`${field.name} has no item ${index}`);
      return first;
    };
    let sound = 0;
    try {
      for (; sound < count; sound++) {
        starts[sound] = this.at;
        this.item(field, sound, [], undefined);
        this.items = before;
      }
    } finally {
      into[field.name] = lazyList(sound, (index) => edited.get(index) ?? read(index));
      if (span) Object.assign(span, { value: into[field.name], children: lazyList(sound, spanAt) });
    }
  }

  private watched(struct: Struct): Struct {
    const { onEdit } = this;
    if (!onEdit) return struct;
    return new Proxy(struct, {
      set(target, name, value): boolean {
        onEdit();
        return Reflect.set(target, name, value);
      },
    });
  }

  private nullableLength(field: Field, short: boolean): number {
    const start = this.at;
    const length = this.length(field.compact, short);
    if (length < 0 && !field.nullable && !this.lenient)
      throw new BadBytes('is null, which it may not be', start);
    return length;
  }

  private primitive(field: Field, span: Span | undefined): Value {
    const value = this.primitiveValue(field, span);
    if (span) span.value = value;
    return value;
  }

  private primitiveValue(field: Field, span: Span | undefined): Value {
    switch (field.type) {
      case 'bool':
        return this.int8() !== 0;
      case 'int8':
        return this.int8();
      case 'int16':
        return this.int16();
      case 'uint16':
        return this.int16() & 0xffff;
      case 'int32':
        return this.int32();
      case 'uint32':
        return this.int32() >>> 0;
      case 'int64':
        return this.int64();
      case 'float64':
        return this.float64();
      case 'uuid':
        return toBase64Url(this.take(16));
      default: {
        const length = this.nullableLength(field, field.type === 'string');
        if (span) span.contentStart = this.at;
        if (length < 0) return null;
        return field.type === 'string' ? fromUtf8(this.take(length)) : this.take(length);
      }
    }
  }

  /** Runs `read`, and turns bad bytes into a problem that names the field. */
  attempt(read: () => void): Problem | undefined {
    try {
      read();
      return undefined;
    } catch (error) {
      if (!(error instanceof BadBytes)) throw error;
      const steps = this.path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`));
      const path = steps.join('').slice(1) || 'The tagged-field section';
      return { path, offset: error.offset, message: `${path} at byte ${error.offset} ${error.reason}` };
    }
  }
}

/** Reads a whole frame, size prefix included. Bytes in the result are views of `frame`. */
export function readMessage(frame: Uint8Array, layout: Layout, spans?: Spans): Message {
  const reader = new Reader(frame, SIZE_PREFIX);
  reader.lenient = layout.direction === 'response';
  const message: Message = { header: {}, body: {}, trailing: NO_BYTES };
  const problem = reader.attempt(() => {
    reader.path.push('Header');
    reader.struct(layout.header, message.header, spans?.header);
    reader.path.pop();
    reader.struct(layout.body, message.body, spans?.body);
  });
  if (problem) message.problem = problem;
  else if (reader.at < frame.length) message.trailing = frame.subarray(reader.at);
  return message;
}

/** Reads a struct that lies inside a `bytes` field. */
export function readStruct(
  bytes: Uint8Array,
  start: number,
  layout: StructLayout,
): { struct: Struct; problem: Problem | undefined } {
  const reader = new Reader(bytes, start);
  const struct: Struct = {};
  return { struct, problem: reader.attempt(() => reader.struct(layout, struct, undefined)) };
}
