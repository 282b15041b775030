import { NO_BYTES } from '../bytes.ts';
import { BadBytes, Cursor } from './cursor.ts';
import type { Field, Layout, Primitive, StructLayout } from './layout.ts';
import { SIZE_PREFIX } from './reader.ts';

/** What a scan can find, as bits. */
export const FOUND = { error: 1, malformed: 2, endpoints: 4, trailing: 8 } as const;

function fixedWidth(type: Primitive | 'struct'): number {
  switch (type) {
    case 'int32':
    case 'uint32':
      return 4;
    case 'int64':
    case 'float64':
      return 8;
    case 'int16':
    case 'uint16':
      return 2;
    case 'bool':
    case 'int8':
      return 1;
    case 'uuid':
      return 16;
    default:
      return 0;
  }
}

/** Walks a frame as the reader does, but builds nothing and steps over records. */
class Scanner extends Cursor {
  found = 0;
  lenient = false;
  /** The error code seen so far: 0 for none, NaN for several different ones. */
  errorCode = 0;

  struct(layout: StructLayout): void {
    for (const field of layout.fields) this.field(field);
    if (!layout.flexible) return;
    for (let count = this.unsignedVarint(); count > 0; count--) {
      const tag = this.unsignedVarint();
      const start = this.skip(this.unsignedVarint());
      const field = layout.tagged.find((candidate) => candidate.tag === tag);
      if (!field) continue;
      const { at, end } = this;
      this.at = start;
      this.end = at;
      this.field(field);
      this.at = at;
      this.end = end;
    }
  }

  private field(field: Field): void {
    if (field.array) {
      const count = this.nullableLength(field, false);
      if (count > 0 && field.name === 'NodeEndpoints') this.found |= FOUND.endpoints;
      for (let index = 0; index < count; index++) this.item(field);
    } else if (field.struct && field.nullable) {
      if (field.tag < 0 ? this.int8() >= 0 : this.unsignedVarint() > 0) this.item(field);
    } else {
      this.item(field);
    }
  }

  private item(field: Field): void {
    if (field.struct) this.struct(field.struct);
    else if (field.errorCode) this.noteError(this.int16());
    else
      this.skip(fixedWidth(field.type) || Math.max(0, this.nullableLength(field, field.type === 'string')));
  }

  private noteError(code: number): void {
    if (code === 0) return;
    this.found |= FOUND.error;
    this.errorCode = this.errorCode === 0 || this.errorCode === code ? code : Number.NaN;
  }

  private nullableLength(field: Field, short: boolean): number {
    const length = this.length(field.compact, short);
    if (length < 0 && !field.nullable && !this.lenient) throw new BadBytes('is null', this.at);
    return length;
  }
}

const scanner = new Scanner(NO_BYTES, 0);

/** Tells, at a fraction of a read's cost, whether the frame in `bytes[start, end)` is worth reading. */
export function scanMessage(
  bytes: Uint8Array,
  layout: Layout,
  start = 0,
  end: number = bytes.length,
): number {
  scanner.bytes = bytes;
  scanner.at = start + SIZE_PREFIX;
  scanner.end = end;
  scanner.found = 0;
  scanner.errorCode = 0;
  scanner.lenient = layout.direction === 'response';
  try {
    scanner.struct(layout.header);
    scanner.struct(layout.body);
    return scanner.found | (scanner.at < end ? FOUND.trailing : 0);
  } catch (error) {
    if (error instanceof BadBytes) return scanner.found | FOUND.malformed;
    throw error;
  } finally {
    scanner.bytes = NO_BYTES;
  }
}

/** The one error code that a frame has, however often; 0 when it has none or several. */
export function soleErrorCode(bytes: Uint8Array, layout: Layout): number {
  scanMessage(bytes, layout);
  return scanner.errorCode || 0;
}
