import { fromUtf8, int32At, toHex } from '../bytes.ts';
import { decodeFrame } from '../capture/decode.ts';
import type { Change, Frame } from '../capture/frame.ts';
import { counted, formatDuration, printable } from '../format.ts';
import { MAX_FIELD_NODES } from '../limits.ts';
import type { Range } from '../masking/mask.ts';
import { errorName } from '../protocol/error-codes.ts';
import { itemKey } from '../protocol/item-key.ts';
import { SIZE_PREFIX, type Span, type Spans } from '../protocol/reader.ts';
import { apiName } from '../protocol/schemas.ts';
import type { TopicNames } from '../protocol/subjects.ts';
import { asNumber, isStruct, type Value } from '../protocol/value.ts';
import type { FieldNode } from './frame-detail.ts';

const PREVIEW_BYTES = 24;
const MAX_TEXT_BYTES = 1000;
/** Milliseconds from 2001 to 2286 are taken for a date, and smaller ones for a duration. */
const [FIRST_DATE, LAST_DATE] = [1e12, 1e13];

function bytesText(bytes: Uint8Array, type: string): string {
  if (bytes.length === 0) return 'empty';
  if (type === 'records') return counted(bytes.length, 'byte');
  const head = bytes.subarray(0, MAX_TEXT_BYTES);
  if (head.every((byte) => byte < 0x7f) && head.filter((byte) => byte >= 0x20).length >= head.length * 0.7) {
    return printable(fromUtf8(head));
  }
  return `${toHex(bytes.subarray(0, PREVIEW_BYTES))}${bytes.length > PREVIEW_BYTES ? '…' : ''} (${counted(bytes.length, 'byte')})`;
}

/** A value as one line of text, safe to print. */
export function valueText(value: Value | undefined, type = 'bytes'): string {
  if (value === undefined) return 'cut short';
  if (typeof value === 'string') return value === '' ? '""' : printable(value);
  if (value instanceof Uint8Array) return bytesText(value, type);
  if (Array.isArray(value)) {
    const plain = value.length > 0 && value.length <= 8 && !value.some(isStruct);
    return plain ? value.map((item) => valueText(item)).join(', ') : counted(value.length, 'item');
  }
  if (!isStruct(value)) return String(value);
  const { MinVersion: min, MaxVersion: max } = value;
  return typeof min === 'number' && typeof max === 'number' ? `${min}..${max}` : '';
}

class TreeBuilder {
  private budget = MAX_FIELD_NODES;
  private readonly changes: Map<string, Change>;
  private readonly masks: readonly Range[];
  private readonly names: TopicNames;

  constructor(frame: Frame, names: TopicNames) {
    this.changes = new Map(frame.notes?.changes?.map((change) => [change.path, change]));
    this.masks = frame.notes?.masks ?? [];
    this.names = names;
  }

  fields(spans: readonly Span[], prefix: string): FieldNode[] {
    return spans.map((span) => this.node(span, span.field.name, prefix + span.field.name));
  }

  private items(array: Span, path: string): FieldNode[] {
    const nodes: FieldNode[] = [];
    const taken = new Set<string>();
    for (const span of array.children) {
      if (this.budget <= 0) {
        const name = `${counted(array.children.length - nodes.length, 'more item')}, not listed`;
        nodes.push({ name, path: `${path}[…]`, type: '', value: '', start: span.start, end: array.end });
        break;
      }
      const struct = isStruct(span.value) ? span.value : undefined;
      const natural = struct && itemKey(struct, span.field.struct);
      const key = natural === undefined || taken.has(natural) ? undefined : natural;
      if (key) taken.add(key);
      const name = struct && natural && natural === struct.TopicId ? this.names.of(struct) : natural;
      nodes.push(
        this.node(
          span,
          name === undefined ? `[${span.index}]` : printable(name),
          `${path}[${key ?? span.index}]`,
        ),
      );
    }
    return nodes;
  }

  private node(span: Span, name: string, path: string): FieldNode {
    const { field, start, end, value } = span;
    const array = field.array && span.index < 0;
    this.budget--;
    const node: FieldNode = {
      name,
      path,
      type: `${array ? '[]' : ''}${field.type}${field.tag >= 0 && span.index < 0 ? `, tag ${field.tag}` : ''}`,
      value: valueText(value, field.type),
      start,
      end,
    };
    if (span.children.length > 0)
      node.children = array ? this.items(span, path) : this.fields(span.children, `${path}.`);
    else Object.assign(node, this.meaning(span));
    const change = this.changes.get(path);
    if (change) node.change = change;
    return node;
  }

  private meaning({ field, value, start, end }: Span): Pick<FieldNode, 'meaning' | 'tone'> {
    if (this.masks.some((mask) => mask[0] < end && mask[1] > start))
      return { meaning: 'masked', tone: 'masked' };
    if (field.name === 'TopicId' && typeof value === 'string') {
      const name = this.names.of({ TopicId: value });
      return name === value ? {} : { meaning: printable(name ?? 'none') };
    }
    const number = asNumber(value);
    if (number === undefined) return {};
    if (field.errorCode) return { meaning: errorName(number), tone: number === 0 ? 'ok' : 'error' };
    if (field.name.endsWith('ApiKey')) return { meaning: apiName(number) };
    if (!/Ms$|Timestamp$/.test(field.name) || number < 1000 || number >= LAST_DATE) return {};
    return { meaning: number >= FIRST_DATE ? new Date(number).toISOString() : formatDuration(number) };
  }
}

/** The fields of a frame, as received or as forwarded, each with its byte range. */
export function fieldTree(frame: Frame, bytes: Uint8Array, names: TopicNames): FieldNode[] {
  const spans: Spans = { header: [], body: [] };
  const { trailing, problem } = decodeFrame(frame, bytes, spans);
  const builder = new TreeBuilder(frame, names);
  const nodes: FieldNode[] = [];
  const add = (
    name: string,
    type: string,
    value: string,
    start: number,
    end: number,
    children?: FieldNode[],
  ): void => {
    nodes.push({ name, path: name, type, value, start, end, children });
  };
  if (bytes.length >= SIZE_PREFIX) add('Size', 'int32', String(int32At(bytes, 0)), 0, SIZE_PREFIX);
  const headerEnd = spans.body[0]?.start ?? spans.header.at(-1)?.end ?? SIZE_PREFIX;
  if (spans.header.length > 0)
    add('Header', 'struct', '', SIZE_PREFIX, headerEnd, builder.fields(spans.header, 'Header.'));
  nodes.push(...builder.fields(spans.body, ''));
  const unread = problem ? (frame.notes?.readable ?? bytes.length) : bytes.length - trailing.length;
  if (unread < bytes.length)
    add('Undecoded', 'bytes', counted(bytes.length - unread, 'byte'), unread, bytes.length);
  return nodes;
}
