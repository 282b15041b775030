// Decodes Avro's binary encoding by walking a schema. A union's value stands without its branch's name.
import { toHex } from '../bytes.ts';
import { counted } from '../format.ts';
import type { Decoded, Json } from '../payloads/payload.ts';
import { smallVarint, unzigzag, varintEnd, varintOf } from '../payloads/protobuf-wire.ts';
import { Budget, misfit } from '../payloads/schema.ts';
import { uuidOf } from '../payloads/schema-id.ts';
import type { AvroType } from './avro-types.ts';
import { dateTimeOf, decimalOf, doubleOf, floatOf, stringOf, viewOf } from './scalars.ts';

const SECONDS_PER_DAY = 86_400n;
const DIGITS: Record<string, number> = { millis: 3, micros: 6, nanos: 9 };

/** Undefined for a logical type that is unknown, or a value that is out of its range. */
function logicalNumber(value: bigint, logical: string): string | undefined {
  if (logical === 'date') return dateTimeOf(value * SECONDS_PER_DAY, 0)?.split('T')[0];
  const [, kind, unit = ''] = /^(time|timestamp|local-timestamp)-(millis|micros|nanos)$/.exec(logical) ?? [];
  const text = kind && dateTimeOf(value, DIGITS[unit] ?? 0);
  if (kind === 'time') return text?.startsWith('1970-01-01T') ? text.split('T')[1] : undefined;
  return text && (kind === 'timestamp' ? `${text}Z` : text);
}

function bytesJson(bytes: Uint8Array, { logical, scale = 0 }: AvroType): Json {
  if (logical === 'uuid' && bytes.length === 16) return uuidOf(bytes);
  if (logical === 'duration' && bytes.length === 12) {
    const part = (at: number): number => viewOf(bytes).getUint32(at, true);
    return { months: part(0), days: part(4), milliseconds: part(8) };
  }
  return (logical === 'decimal' && decimalOf(bytes, scale)) || toHex(bytes);
}

class AvroReader {
  at = 0;

  private readonly bytes: Uint8Array;
  private readonly budget: Budget;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
    this.budget = new Budget(bytes.length);
  }

  read(type: AvroType, depth: number, name?: string): Json {
    this.budget.spend(depth, name);
    switch (type.kind) {
      case 'null':
        return null;
      case 'boolean':
        return [false, true][this.take(1)[0] ?? 0] ?? misfit('a boolean is neither 0 nor 1');
      case 'int': {
        const value = this.number();
        if (value !== (value | 0)) misfit('an int is out of range');
        return (type.logical && logicalNumber(BigInt(value), type.logical)) || value;
      }
      case 'long': {
        const value = unzigzag(varintOf(this.take(varintEnd(this.bytes, this.at) - this.at)));
        return (type.logical && logicalNumber(value, type.logical)) || String(value);
      }
      case 'float':
        return floatOf(this.take(4));
      case 'double':
        return doubleOf(this.take(8));
      case 'string':
        return stringOf(this.take(this.number()));
      case 'bytes':
      case 'fixed': {
        const json = bytesJson(this.take(type.kind === 'fixed' ? type.size : this.number()), type);
        if (typeof json === 'string') this.budget.spend(depth, json);
        return json;
      }
      case 'enum': {
        const symbol = type.symbols[this.number()] ?? misfit('an enum has no such symbol');
        this.budget.spend(depth, symbol);
        return symbol;
      }
      case 'array':
        return this.blocks(() => this.read(type.of, depth + 1));
      case 'map':
        return Object.fromEntries(
          this.blocks(() => [stringOf(this.take(this.number())), this.read(type.of, depth + 1)] as const),
        );
      case 'union':
        return this.read(type.branches[this.number()] ?? misfit('a union has no such branch'), depth);
      case 'record':
        return Object.fromEntries(
          type.fields.map((field) => [field.name, this.read(field.type, depth + 1, field.name)]),
        );
      case 'reference':
        return this.read(type.target ?? misfit('a type is not defined'), depth);
    }
  }

  private take(length: number): Uint8Array {
    if (length < 0) misfit('a length is negative');
    if (this.at + length > this.bytes.length) misfit('it ends too soon');
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }

  private number(): number {
    const end = varintEnd(this.bytes, this.at);
    if (end > this.bytes.length) misfit('it ends too soon');
    const zigzag = smallVarint(this.bytes, this.at, end);
    this.at = end;
    return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
  }

  /** A negative count is followed by the block's size. Only the budget bounds items that take no bytes. */
  private blocks<Item>(readItem: () => Item): Item[] {
    const items: Item[] = [];
    for (let count = this.number(); count !== 0; count = this.number()) {
      if (count < 0) this.number();
      for (let left = Math.abs(count); left > 0; left--) items.push(readItem());
    }
    return items;
  }
}

export function decodeAvro(type: AvroType, bytes: Uint8Array): Decoded {
  const reader = new AvroReader(bytes);
  const json = reader.read(type, 0);
  if (reader.at < bytes.length) misfit(`it has ${counted(bytes.length - reader.at, 'byte')} left over`);
  return { format: 'Avro', type: type.name, json };
}
