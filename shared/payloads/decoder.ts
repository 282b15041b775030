// Decides how a key or value reads. In order: the user's choice for its topic, the schema that its id names, the
// one type of the local schema files that fits, and what its bytes suggest.
import { formatBytes, listed } from '../format.ts';
import { guessReading, looksLong } from './guess.ts';
import { MAX_DECODED_BYTES } from './limits.ts';
import { type Decoded, type Payload, type Reading, readPayload, textOf } from './payload.ts';
import { type Content, fitting, type LocalType, Misfit, misfit, type SchemaSource } from './schema.ts';
import { headerId, ID_HEADER, PREFIX_BYTES, prefixedId, type SchemaId } from './schema-id.ts';
import { type RecordPart, TOPIC_FORMATS, type TopicFormat } from './topic-formats.ts';

export type { RecordPart };

type Parts = Record<RecordPart, Uint8Array | null> & { headers: { key: string; value: Uint8Array | null }[] };

/** A payload's schema id, if it seems to have one, and what that leaves. */
interface Framing extends Content {
  schemaId?: SchemaId;
  start?: number;
}

/** As Confluent's deserializers do, it tries the last such header first, and then the prefix. */
function framingOf(record: Parts, part: RecordPart, bytes: Uint8Array): Framing {
  const header = record.headers.findLast(({ key }) => key === ID_HEADER[part])?.value;
  const named = header && headerId(header);
  if (named) return { bytes, schemaId: named.id, indexes: named.indexes };
  const schemaId = prefixedId(bytes);
  if (schemaId === undefined) return { bytes };
  return { bytes: bytes.subarray(PREFIX_BYTES), schemaId, start: PREFIX_BYTES, indexes: 'leading' };
}

function within(content: Content): Content {
  const isSmall = content.bytes.length <= MAX_DECODED_BYTES;
  return isSmall ? content : misfit(`it is over ${formatBytes(MAX_DECODED_BYTES)}`);
}

/** Reads the keys and values of one capture, with the schemas that are known so far. It never waits. */
export class PayloadDecoder {
  /** Grows whenever a payload may read differently than before. */
  revision = 0;

  private readonly schemas: SchemaSource;
  private readonly listeners = new Set<() => void>();
  private chosen = { key: new Map<string, string>(), value: new Map<string, string>() };
  private types: readonly LocalType[] = [];

  constructor(schemas: SchemaSource) {
    this.schemas = schemas;
  }

  /** In place of all earlier choices and local types. */
  configure(formats: readonly TopicFormat[], types: readonly LocalType[]): void {
    this.chosen = { key: new Map(), value: new Map() };
    for (const { topic, part, format } of formats) this.chosen[part].set(topic, format);
    this.types = types;
    this.changed();
  }

  /** Null for a null key or value. A schema that is missing is asked for. */
  read(topic: string, record: Parts, part: RecordPart, most?: number): Payload | null {
    const bytes = record[part];
    if (!bytes) return null;
    const [format, framing] = [this.chosen[part].get(topic), framingOf(record, part, bytes)];
    const reading = format ? this.asChosen(format, bytes, framing) : this.asFound(bytes, framing);
    return readPayload(bytes, most, reading);
  }

  /** Asks for the record's schemas, and decodes nothing. */
  askFor(record: Parts): void {
    for (const part of ['key', 'value'] as const) {
      const bytes = record[part];
      const id = bytes ? framingOf(record, part, bytes).schemaId : undefined;
      if (id !== undefined) this.schemas.find(id);
    }
  }

  /**
   * Whether this topic's keys or values, if they are text and their record has no `ID_HEADER`, read as that text.
   * A search may then compare their bytes.
   */
  keepsText(topic: string, part: RecordPart): boolean {
    const format = this.chosen[part].get(topic);
    return format ? format === 'text' || format === 'json' : this.types.length === 0;
  }

  /** Calls the listener after `revision` has grown, and never during a `read`. Returns what ends that. */
  onChange(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  changed(): void {
    this.revision++;
    for (const listener of this.listeners) listener();
  }

  private asChosen(format: string, bytes: Uint8Array, framing: Framing): Reading {
    const [plain, type] = [TOPIC_FORMATS.get(format), this.types.find(({ name }) => name === format)];
    if (plain) {
      const reading = fitting(() => plain.read(format === 'protobuf' ? within({ bytes }).bytes : bytes));
      return reading instanceof Misfit ? { problem: `Not read as ${format}: ${reading.reason}` } : reading;
    }
    // The choice is remembered for longer than its file is loaded.
    if (!type) {
      const found = this.asFound(bytes, framing);
      if (found.decoded && !found.decoded.guessed) return found;
      return { ...found, problem: `No schema file that is loaded has ${format}` };
    }
    const { schemaId, start } = framing;
    const decoded = fitting(() => type.decode(within(framing)));
    if (!(decoded instanceof Misfit)) return { schemaId, start, decoded };
    // Bare Avro may start like a schema id.
    const bare = start ? fitting(() => type.decode(within({ bytes }))) : decoded;
    return bare instanceof Misfit
      ? { problem: `Not read as ${format}: ${decoded.reason}` }
      : { decoded: bare };
  }

  private asFound(bytes: Uint8Array, framing: Framing): Reading {
    const { schemaId, start } = framing;
    if (schemaId === undefined) return this.asLocal(framing) ?? guessReading(bytes);
    const schema = this.schemas.find(schemaId);
    const isLong = start !== undefined && looksLong(bytes);
    if (typeof schema === 'function') {
      const decoded = fitting(() => schema(within(framing)));
      if (!(decoded instanceof Misfit))
        return { schemaId, start, decoded, chosen: decoded ? undefined : 'JSON' };
      const problem = `Not read with schema ${schemaId}: ${decoded.reason}`;
      return isLong ? guessReading(bytes) : { schemaId, start, problem };
    }
    const local = this.asLocal(framing) ?? (start ? this.asLocal({ bytes }) : undefined);
    if (local?.decoded) return local;
    const guess = guessReading(bytes);
    if (isLong) return schema.absent ? guess : { ...guess, problem: schema.problem };
    if (bytes.length === start) return schema.absent ? {} : { problem: schema.problem };
    const isJson = /^[[{]/.test(textOf(framing.bytes) ?? '');
    return { ...guess, schemaId, problem: isJson ? undefined : (local?.problem ?? schema.problem) };
  }

  /** Undefined unless a local type fits. */
  private asLocal(framing: Framing): Reading | undefined {
    const { bytes, schemaId, start } = framing;
    if (this.types.length === 0 || bytes.length === 0 || bytes.length > MAX_DECODED_BYTES) return undefined;
    // Short text fits many an Avro record. Protobuf that passes for text starts with a line feed.
    if (schemaId === undefined && bytes[0] !== 0x0a && textOf(bytes) !== undefined) return undefined;
    const fits = this.types.flatMap((type): Decoded[] => {
      const decoded = fitting(() => type.recognize(framing));
      return decoded instanceof Misfit ? [] : [decoded];
    });
    if (fits.length < 2) return fits[0] && { schemaId, start, decoded: fits[0] };
    const names = fits.map(({ type = '' }) => type);
    return { problem: `It fits ${listed(names, 5)}. Choose one as the topic's format` };
  }
}
