import { int16At, int32At } from '../bytes.ts';
import { API } from './api-keys.ts';
import { BadBytes, Cursor } from './cursor.ts';
import type { Field, Layout, Primitive, StructLayout } from './layout.ts';
import { SIZE_PREFIX } from './reader.ts';

/** What a scan can find, as bits. */
export enum FOUND {
  error = 1,
  malformed = 2,
  endpoints = 4,
  trailing = 8,
}

/** 0 for a type whose values differ in length. */
export function fixedWidth(type: Primitive | 'struct'): number {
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

// The kinds of step. The first four begin with a length.
const SIZED = 0;
const TOPIC_NAME = 1;
const RECORDS = 2;
const ARRAY = 3;
const NEXT_ITEM = 4;
const TAGS = 5;
const ERROR_CODE = 6;
const THROTTLE_TIME = 7;
const TOPIC_ID = 8;
const OPTIONAL = 9;
const END = 10;

/** A layout as a scan needs it: one chain of steps, in which a run of fixed-width fields is one skip. */
class Step {
  readonly kind: number;
  /** Undefined at the end. An array's is what follows its last item. */
  readonly next: Step | undefined;
  /** The bytes of a value of fixed width, or of a length. 0 for a varint. */
  readonly width: number;
  /** Bytes to pass before the step itself. */
  skip = 0;
  /** -1 where null is allowed, else 0. */
  least = 0;
  found = 0;
  /** The start of an array's item, or of an optional struct. */
  inner: Step | undefined = undefined;
  /** By tag. */
  readonly tagged: Step[] = [];
  /** For `NEXT_ITEM`, its array. For that, how many items are left in the scan that is running. */
  array: Step = this;
  left = 0;

  constructor(kind: number, next?: Step, width = 0) {
    this.kind = kind;
    this.next = next;
    this.width = width;
  }
}

/** Plans are built from the end. `lenient` allows null anywhere, as hosted services send it. */
function planStruct({ fields, tagged, flexible }: StructLayout, next: Step, lenient: boolean): Step {
  const last = flexible ? new Step(TAGS, next) : next;
  for (const field of tagged) last.tagged[field.tag] = planField(field, new Step(END), lenient);
  return fields.reduceRight((step, field) => planField(field, step, lenient), last);
}

function planField(field: Field, next: Step, lenient: boolean): Step {
  if (field.array) {
    const array = planLength(ARRAY, field, next, lenient);
    const nextItem = new Step(NEXT_ITEM, next);
    nextItem.array = array;
    array.inner = planItem(field, nextItem, lenient);
    if (field.name === 'NodeEndpoints') array.found = FOUND.endpoints;
    return array;
  }
  if (!field.struct || !field.nullable) return planItem(field, next, lenient);
  const optional = new Step(OPTIONAL, next, field.tag < 0 ? 1 : 0);
  optional.inner = planItem(field, new Step(END), lenient);
  return optional;
}

function planItem(field: Field, next: Step, lenient: boolean): Step {
  const width = fixedWidth(field.type);
  if (field.struct) return planStruct(field.struct, next, lenient);
  if (field.errorCode) return new Step(ERROR_CODE, next, width);
  if (field.name === 'ThrottleTimeMs') return new Step(THROTTLE_TIME, next, width);
  if (field.name === 'TopicId') return new Step(TOPIC_ID, next, width);
  if (field.type === 'records') return planLength(RECORDS, field, next, lenient);
  if (width === 0) return planLength(field.entity === 'topicName' ? TOPIC_NAME : SIZED, field, next, lenient);
  next.skip += width;
  return next;
}

function planLength(kind: number, { type, compact, nullable }: Field, next: Step, lenient: boolean): Step {
  const fixed = kind !== ARRAY && type === 'string' ? 2 : 4;
  const step = new Step(kind, next, compact ? 0 : fixed);
  if (nullable || lenient) step.least = -1;
  return step;
}

interface Plan {
  layout: Layout;
  first: Step;
}

const plans = new WeakMap<Layout, Plan>();
/** By API key and direction. Traffic mostly has one version of each, and this is quicker than `plans`. */
const latestPlans = new Array<Plan | undefined>(256).fill(undefined);

function planOf(layout: Layout): Step {
  const slot = (layout.apiKey * 2 + (layout.direction === 'request' ? 0 : 1)) & 255;
  const latest = latestPlans[slot];
  if (latest?.layout === layout) return latest.first;
  const plan = plans.get(layout) ?? addPlan(layout);
  latestPlans[slot] = plan;
  return plan.first;
}

function addPlan(layout: Layout): Plan {
  const lenient = layout.direction === 'response';
  const body = planStruct(layout.body, new Step(END), lenient);
  const plan = { layout, first: planStruct(layout.header, body, lenient) };
  plans.set(layout, plan);
  return plan;
}

/** Gets the byte ranges of what a scan passes. */
interface Visitor {
  /** A topic's name or id. */
  topic?(start: number, end: number, isId: boolean): void;
  /** One partition's records, even if it has none. */
  records?(start: number, end: number): void;
}

export interface Scan {
  /** Bits of `FOUND`. */
  found: number;
  /** 0 for none, NaN for several different ones. */
  errorCode: number;
  /** The `topicBit` of each topic that the frame names. */
  topicBits: number;
  /** How long a response tells its client to wait. */
  throttleMs: number;
}

/** All bits, for a topic whose name the bytes do not plainly give. */
export const ANY_TOPIC = -1;

/** A hash of the length, middle and end of a topic's name. Names with different bits are different. */
export function topicBit(bytes: Uint8Array, start: number, end: number): number {
  const middle = bytes[start + ((end - start) >> 1)] ?? 0;
  return 1 << ((end - start + 3 * middle + 7 * (bytes[end - 1] ?? 0)) % 29);
}

/** Walks a frame as the reader does, but builds nothing and steps over records. */
class Scanner implements Scan {
  found = 0;
  errorCode = 0;
  topicBits = 0;
  throttleMs = 0;
  visitor: Visitor | undefined = undefined;

  /** Returns where the steps end. Every frame passes through here, so all but rare steps are taken in place. */
  run(first: Step, bytes: Uint8Array, start: number, end: number): number {
    let at = start;
    for (let step: Step | undefined = first; step; ) {
      const { kind, width }: Step = step;
      const from = at + step.skip;
      at = from + width;
      if (at > end) throw new BadBytes('is cut short', from);
      if (kind <= ARRAY) {
        let length: number;
        if (width === 2) length = int16At(bytes, from);
        else if (width === 4) length = int32At(bytes, from);
        else {
          length = (bytes[at++] ?? 0) - 1;
          if (length >= 0x7f) {
            const cursor = new Cursor(bytes, from, end);
            length = cursor.unsignedVarint() - 1;
            at = cursor.at;
          }
        }
        if (length < step.least || length > end - at || at > end)
          throw new BadBytes('has a bad length', from);
        if (kind === ARRAY) {
          if (length > 0) this.found |= step.found;
          step.left = length;
          step = length > 0 ? step.inner : step.next;
          continue;
        }
        const content = at;
        if (length > 0) at += length;
        if (kind === RECORDS) this.visitor?.records?.(content, at);
        else if (kind === TOPIC_NAME && length > 0) {
          this.topicBits |= topicBit(bytes, content, at);
          this.visitor?.topic?.(content, at, false);
        }
      } else if (kind === NEXT_ITEM) {
        if (--step.array.left > 0) {
          step = step.array.inner;
          continue;
        }
      } else if (kind === TAGS) {
        at = at < end && bytes[at] === 0 ? at + 1 : this.tags(step, new Cursor(bytes, from, end));
      } else if (kind === ERROR_CODE) this.noteError(int16At(bytes, from));
      else if (kind === THROTTLE_TIME) this.throttleMs = Math.max(0, int32At(bytes, from));
      else if (kind === TOPIC_ID) {
        this.topicBits = ANY_TOPIC;
        this.visitor?.topic?.(from, at, true);
      } else if (kind === OPTIONAL) at = this.optional(step, new Cursor(bytes, from, end));
      step = step.next;
    }
    return at;
  }

  private optional({ width, inner }: Step, cursor: Cursor): number {
    const present = width === 1 ? cursor.int8() >= 0 : cursor.unsignedVarint() > 0;
    return present && inner ? this.run(inner, cursor.bytes, cursor.at, cursor.end) : cursor.at;
  }

  private tags({ tagged }: Step, cursor: Cursor): number {
    for (let count = cursor.unsignedVarint(); count > 0; count--) {
      const field = tagged[cursor.unsignedVarint()];
      const start = cursor.skip(cursor.unsignedVarint());
      if (field) this.run(field, cursor.bytes, start, cursor.at);
    }
    return cursor.at;
  }

  private noteError(code: number): void {
    if (code === 0) return;
    this.found |= FOUND.error;
    this.errorCode = this.errorCode === 0 || this.errorCode === code ? code : Number.NaN;
  }
}

const scanner = new Scanner();

/** All that one pass over the frame in `bytes[start, end)` tells. It holds only until the next scan. */
export function scanFrame(
  bytes: Uint8Array,
  layout: Layout,
  start = 0,
  end: number = bytes.length,
  visitor?: Visitor,
): Readonly<Scan> {
  scanner.found = 0;
  scanner.errorCode = 0;
  scanner.topicBits = 0;
  scanner.throttleMs = 0;
  scanner.visitor = visitor;
  try {
    const at = scanner.run(planOf(layout), bytes, start + SIZE_PREFIX, end);
    if (at < end) scanner.found |= FOUND.trailing;
  } catch (error) {
    if (!(error instanceof BadBytes)) throw error;
    scanner.found |= FOUND.malformed;
  }
  // Every connection asks ApiVersions, and a broker throttles its later requests too.
  if (layout.apiKey === API.ApiVersions) scanner.throttleMs = 0;
  return scanner;
}

/** Finds out, much faster than decoding, whether the frame in `bytes[start, end)` has anything in `FOUND`. */
export function scanMessage(bytes: Uint8Array, layout: Layout, start?: number, end?: number): number {
  return scanFrame(bytes, layout, start, end).found;
}

export function visitTopics(bytes: Uint8Array, layout: Layout, topic: Visitor['topic']): void {
  scanFrame(bytes, layout, 0, bytes.length, { topic });
}
