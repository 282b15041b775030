import { fromBase64, NO_BYTES, toUtf8 } from '../bytes.ts';
import type { Field, Layout, StructLayout } from './layout.ts';
import { type Message, SIZE_PREFIX } from './reader.ts';
import {
  asBytes,
  asList,
  asNumber,
  asStructs,
  asText,
  isStruct,
  type Struct,
  UNKNOWN_TAGS,
  type Value,
} from './value.ts';

/** A field without a value is written as zero or empty. */
class Writer {
  private bytes = new Uint8Array(256);
  private view = new DataView(this.bytes.buffer);
  private length = 0;

  /** Makes room for `count` bytes and returns where they start. It may replace `bytes` and `view`. */
  reserve(count: number): number {
    const start = this.length;
    this.length += count;
    if (this.length > this.bytes.length) {
      const larger = new Uint8Array(Math.max(this.length, this.bytes.length * 2));
      larger.set(this.bytes);
      this.bytes = larger;
      this.view = new DataView(larger.buffer);
    }
    return start;
  }

  finish(): Uint8Array {
    return this.bytes.subarray(0, this.length);
  }

  raw(bytes: Uint8Array): void {
    const at = this.reserve(bytes.length);
    this.bytes.set(bytes, at);
  }

  private integer(width: number, value: number): void {
    const at = this.reserve(width);
    for (let index = 0; index < width; index++) this.bytes[at + index] = value >> (8 * (width - 1 - index));
  }

  private unsignedVarint(value: number): void {
    let rest = value;
    for (; rest > 0x7f; rest >>>= 7) this.integer(1, rest | 0x80);
    this.integer(1, rest);
  }

  private lengthOf(field: Field, short: boolean, length: number): void {
    if (field.compact) this.unsignedVarint(length + 1);
    else this.integer(short ? 2 : 4, length);
  }

  struct(layout: StructLayout, struct: Struct): void {
    for (const field of layout.fields) this.field(field, struct[field.name]);
    if (!layout.flexible) return;
    const tags = asStructs(struct[UNKNOWN_TAGS]).map(({ tag, data }) => ({
      tag: asNumber(tag) ?? 0,
      data: asBytes(data) ?? NO_BYTES,
    }));
    for (const field of layout.tagged) {
      if (struct[field.name] === undefined) continue;
      const writer = new Writer();
      writer.field(field, struct[field.name]);
      tags.push({ tag: field.tag, data: writer.finish() });
    }
    this.unsignedVarint(tags.length);
    for (const { tag, data } of tags.sort((left, right) => left.tag - right.tag)) {
      this.unsignedVarint(tag);
      this.unsignedVarint(data.length);
      this.raw(data);
    }
  }

  private field(field: Field, value: Value | undefined): void {
    if (field.array) {
      this.lengthOf(field, false, value === null ? -1 : asList(value).length);
      for (const item of asList(value)) this.item(field, item);
    } else if (field.struct && field.nullable) {
      const absent = field.tag < 0 ? -1 : 0;
      this.integer(1, isStruct(value) ? 1 : absent);
      if (isStruct(value)) this.item(field, value);
    } else {
      this.item(field, value);
    }
  }

  private item(field: Field, value: Value | undefined): void {
    const number = asNumber(value) ?? 0;
    switch (field.type) {
      case 'struct':
        if (field.struct) this.struct(field.struct, isStruct(value) ? value : {});
        break;
      case 'bool':
        this.integer(1, value ? 1 : 0);
        break;
      case 'int8':
        this.integer(1, number);
        break;
      case 'int16':
      case 'uint16':
        this.integer(2, number);
        break;
      case 'int32':
      case 'uint32':
        this.integer(4, number);
        break;
      case 'int64':
      case 'float64': {
        const at = this.reserve(8);
        if (field.type === 'float64') this.view.setFloat64(at, number);
        else this.view.setBigInt64(at, typeof value === 'bigint' ? value : BigInt(number));
        break;
      }
      case 'uuid': {
        const id = fromBase64(asText(value) ?? '');
        this.raw(id?.length === 16 ? id : new Uint8Array(16));
        break;
      }
      default: {
        const bytes = typeof value === 'string' ? toUtf8(value) : (asBytes(value) ?? NO_BYTES);
        this.lengthOf(field, field.type === 'string', value === null ? -1 : bytes.length);
        this.raw(bytes);
      }
    }
  }
}

/** Writes a consumer-protocol blob: its version, then its struct. */
export function writeBlob(version: number, struct: Struct, layout: StructLayout): Uint8Array {
  const writer = new Writer();
  writer.raw(Uint8Array.of(version >> 8, version));
  writer.struct(layout, struct);
  return writer.finish();
}

/** Writes a whole frame, size prefix included. */
export function writeMessage(
  message: Pick<Message, 'header' | 'body'> & Partial<Message>,
  layout: Layout,
): Uint8Array {
  const writer = new Writer();
  writer.reserve(SIZE_PREFIX);
  writer.struct(layout.header, message.header);
  writer.struct(layout.body, message.body);
  writer.raw(message.trailing ?? NO_BYTES);
  const frame = writer.finish();
  new DataView(frame.buffer).setInt32(0, frame.length - SIZE_PREFIX);
  return frame;
}
