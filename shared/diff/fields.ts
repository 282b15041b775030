// Compares two structs field by field. The items of an array are matched by their key, not by position.

import type { Json } from '../capture/sasl-facts.ts';
import { valueText } from '../describe/field-tree.ts';
import { valueJson } from '../describe/json.ts';
import { counted, listed, printable } from '../format.ts';
import { MAX_DIFF_FIELDS } from '../limits.ts';
import { errorName } from '../protocol/error-codes.ts';
import { itemKey } from '../protocol/item-key.ts';
import type { Direction, Field, StructLayout } from '../protocol/layout.ts';
import type { TopicNames } from '../protocol/subjects.ts';
import { asStructs, isStruct, type Struct, type Value } from '../protocol/value.ts';
import type { DiffField, DiffState } from './result.ts';

/** A longer byte string is described rather than printed, in JSON too. */
const MAX_PRINTED_BYTES = 1024;
/** Characters of a value that is shown in full. */
const MAX_WHOLE_TEXT = 20_000;
const MASK = /\*{3}|^\*+$|\(masked\)/;

/** One side's fields. */
export interface Content {
  struct: Struct;
  layout?: StructLayout;
  topics?: TopicNames;
  /** Some values are masked, or records were not kept, so equal ones may not have been equal on the wire. */
  hidden?: boolean;
  /** The capture does not hold it, so a field that it lacks may well have been sent. */
  lost?: boolean;
}

interface Place {
  value: Value | undefined;
  field?: Pick<Field, 'struct'> & Partial<Field>;
  content: Content;
}

function member({ value, field, content }: Place, name: string): Place {
  const named = (each: Field): boolean => each.name === name;
  return {
    value: isStruct(value) && Object.hasOwn(value, name) ? value[name] : undefined,
    field: field?.struct?.fields.find(named) ?? field?.struct?.tagged.find(named),
    content,
  };
}

function items({ value, field, content }: Place): Map<string, Place> {
  const places = new Map<string, Place>();
  const repeats = new Map<string, number>();
  for (const [index, item] of asStructs(value).entries()) {
    const own = itemKey(item, field?.struct);
    // Newer versions name a topic by its id alone.
    const key = (own !== undefined && own === item.TopicId ? content.topics?.of(item) : own) ?? `${index}`;
    const count = (repeats.get(key) ?? 0) + 1;
    repeats.set(key, count);
    places.set(count > 1 ? `${key} (${count})` : key, { value: item, field, content });
  }
  return places;
}

function isTable(value: Value | undefined): boolean {
  return Array.isArray(value) && value.every(isStruct);
}

function equal(one: Value | undefined, other: Value | undefined): boolean {
  if (one instanceof Uint8Array && other instanceof Uint8Array)
    return one.length === other.length && one.every((byte, at) => byte === other[at]);
  if (typeof one === 'bigint' || typeof other === 'bigint') return String(one) === String(other);
  if (!Array.isArray(one) || !Array.isArray(other)) return one === other;
  // Names form a set. Numbers do not: the first replica is the preferred leader.
  const texts = (list: Value[]): string[] => list.map((item) => JSON.stringify(valueJson(item)));
  const ordered = (list: Value[]): string[] =>
    typeof list[0] === 'string' ? texts(list).sort() : texts(list);
  return ordered(one).join() === ordered(other).join();
}

function isHidden({ value, field, content }: Place): boolean {
  if (!content.hidden) return false;
  return field?.type === 'records' || (!isStruct(value) && MASK.test(valueText(value)));
}

function textOf(place: Place): string | null {
  const { value, field } = place;
  if (value === undefined) return null;
  if (field?.errorCode && typeof value === 'number') return errorName(value);
  const text = valueText(value, field?.type);
  if (text || !isStruct(value)) return text;
  return listed(
    Object.keys(value).map((name) => {
      const part = member(place, name);
      return `${printable(name)} ${isStruct(part.value) ? '…' : textOf(part)}`;
    }),
    4,
  );
}

/** As `textOf`, with every item and member. */
function wholeTextOf(place: Place, nested = false): string | null {
  const { value } = place;
  if (typeof value === 'string' && value !== '') return printable(value, MAX_WHOLE_TEXT);
  if (!isStruct(value) && !(Array.isArray(value) && value.length > 0)) return textOf(place);
  if (isStruct(value) && valueText(value)) return textOf(place);
  let text = '';
  for (const [name, part] of isStruct(value) ? Object.entries(value) : value.entries()) {
    if (text.length > MAX_WHOLE_TEXT) return `${text}, …`;
    const said =
      typeof name === 'string'
        ? `${printable(name)} ${wholeTextOf(member(place, name), true)}`
        : wholeTextOf({ ...place, value: part }, true);
    text += text ? `, ${said}` : said;
  }
  if (!nested) return text;
  return isStruct(value) ? `{${text}}` : `[${text}]`;
}

function textsOf(one: Place, other: Place): Pick<DiffField, 'left' | 'right' | 'whole'> {
  const [left, right] = [textOf(one), textOf(other)];
  const whole: DiffField['whole'] = [wholeTextOf(one), wholeTextOf(other)];
  return whole[0] === left && whole[1] === right ? { left, right } : { left, right, whole };
}

function jsonOf({ value }: Place): Json {
  const bulky = (each: Value | undefined): boolean =>
    each instanceof Uint8Array
      ? each.length > MAX_PRINTED_BYTES
      : typeof each === 'object' && each !== null && Object.values(each).some(bulky);
  return bulky(value) ? valueText(value, 'records') || 'present' : valueJson(value);
}

/** Collects the fields of one diff, and keeps it within its limit. */
export class FieldComparer {
  differences = 0;
  /** Fields that were compared but are not listed. */
  unlisted = 0;

  private readonly strict: boolean;
  private readonly listed = { different: 0, other: 0 };

  constructor(strict = false) {
    this.strict = strict;
  }

  /** Counts a difference, unless it is `expected`. */
  judge(expected: boolean): DiffState {
    if (expected && !this.strict) return 'ignored';
    this.differences++;
    return 'different';
  }

  compare(
    left: Content,
    right: Content,
    isExpected: (path: string) => boolean,
    direction?: Direction,
  ): DiffField[] {
    if (left.lost || right.lost) {
      const text = ({ lost }: Content): string => (lost ? 'not in the capture' : 'captured');
      const path = direction ? `Content of the ${direction}` : 'Content';
      const field = { path, direction, left: text(left), right: text(right) };
      return this.hasRoom('unknown')
        ? [{ ...field, state: 'unknown', note: 'the capture does not hold it' }]
        : [];
    }
    const fields: DiffField[] = [];
    const visit = (path: string, one: Place, other: Place): void => {
      if (isStruct(one.value) && isStruct(other.value)) {
        for (const name of new Set([...Object.keys(one.value), ...Object.keys(other.value)]))
          visit(path ? `${path}.${name}` : name, member(one, name), member(other, name));
        return;
      }
      const [ones, others] = isTable(one.value) && isTable(other.value) ? [items(one), items(other)] : [];
      if (ones && others && ones.size + others.size > 0) {
        for (const key of new Set([...ones.keys(), ...others.keys()]))
          visit(
            `${path}[${key}]`,
            ones.get(key) ?? { ...one, value: undefined },
            others.get(key) ?? { ...other, value: undefined },
          );
        return;
      }
      if (one.value === undefined && other.value === undefined) return;
      const same = isHidden(one) || isHidden(other) ? 'unknown' : 'same';
      const state = equal(one.value, other.value) ? same : this.judge(isExpected(path));
      if (!this.hasRoom(state)) return;
      const values: DiffField['values'] = state === 'different' ? [jsonOf(one), jsonOf(other)] : undefined;
      fields.push({
        path: printable(path),
        direction,
        state,
        ...textsOf(one, other),
        values,
      });
    };
    const root = (content: Content): Place => ({
      value: content.struct,
      field: { struct: content.layout },
      content,
    });
    visit('', root(left), root(right));
    return fields;
  }

  /** Differences and equal fields have separate limits, so that equal fields cannot crowd differences out. */
  private hasRoom(state: DiffState): boolean {
    if (this.listed[state === 'different' ? state : 'other']++ < MAX_DIFF_FIELDS) return true;
    this.unlisted++;
    return false;
  }

  get notes(): string[] {
    if (this.unlisted === 0) return [];
    const over = this.listed.different - MAX_DIFF_FIELDS;
    return [
      over > 0
        ? `${counted(over, 'more difference is', 'more differences are')} counted but not listed.`
        : `${counted(this.unlisted, 'equal or ignored field is', 'equal or ignored fields are')} not listed.`,
    ];
  }
}
