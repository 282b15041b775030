import { int16At, int32At, NO_BYTES } from '../bytes.ts';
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

const STEP = {
  none: 0,
  errorCode: 1,
  sized: 2,
  array: 3,
  optional: 4,
  tags: 5,
  topicName: 6,
  topicId: 7,
} as const;

/** A layout as a scan needs it: nested structs are laid flat, and runs of fixed-width fields are one skip. */
interface Step {
  /** Bytes to pass before the step itself. */
  skip: number;
  kind: (typeof STEP)[keyof typeof STEP];
  /** The width of a length, or 0 for a varint. */
  lengthBytes: number;
  /** -1 where null is allowed, else 0. */
  least: number;
  found: number;
  /** An array's item, an optional struct, or each tagged field by its tag. */
  inner: Step[][];
}

function addStep(steps: Step[], step: Partial<Step>): void {
  const before = steps.at(-1)?.kind === STEP.none ? steps.pop() : undefined;
  const { skip = 0, kind = STEP.none, lengthBytes = 0, least = 0, found = 0, inner = [] } = step;
  steps.push({ skip: skip + (before?.skip ?? 0), kind, lengthBytes, least, found, inner });
}

/** `lenient` allows null anywhere, as hosted services send it. */
function planStruct(steps: Step[], { fields, tagged, flexible }: StructLayout, lenient: boolean): Step[] {
  for (const field of fields) planField(steps, field, lenient);
  if (!flexible) return steps;
  const inner: Step[][] = [];
  for (const field of tagged) inner[field.tag] = planField([], field, lenient);
  addStep(steps, { kind: STEP.tags, inner });
  return steps;
}

function planField(steps: Step[], field: Field, lenient: boolean): Step[] {
  const { array, struct, nullable, compact } = field;
  const least = nullable || lenient ? -1 : 0;
  const sized = field.entity === 'topicName' ? STEP.topicName : STEP.sized;
  const fixedLengthBytes = field.type === 'string' ? 2 : 4;
  const planItem = (into: Step[]): Step[] => {
    const skip = fixedWidth(field.type);
    if (struct) planStruct(into, struct, lenient);
    else if (field.errorCode) addStep(into, { kind: STEP.errorCode });
    else if (field.name === 'TopicId') addStep(into, { kind: STEP.topicId });
    else if (skip > 0) addStep(into, { skip });
    else addStep(into, { kind: sized, lengthBytes: compact ? 0 : fixedLengthBytes, least });
    return into;
  };
  if (array) {
    const found = field.name === 'NodeEndpoints' ? FOUND.endpoints : 0;
    addStep(steps, { kind: STEP.array, lengthBytes: compact ? 0 : 4, least, found, inner: [planItem([])] });
  } else if (struct && nullable) {
    addStep(steps, { kind: STEP.optional, lengthBytes: field.tag < 0 ? 1 : 0, inner: [planItem([])] });
  } else {
    planItem(steps);
  }
  return steps;
}

const plans = new WeakMap<Layout, Step[]>();

function planOf(layout: Layout): Step[] {
  let plan = plans.get(layout);
  if (!plan) {
    const lenient = layout.direction === 'response';
    plan = planStruct(planStruct([], layout.header, lenient), layout.body, lenient);
    plans.set(layout, plan);
  }
  return plan;
}

const NO_STEPS: Step[] = [];

/** Called with the byte range of each topic name or id. */
type VisitTopic = (start: number, end: number, isId: boolean) => void;

export interface Scan {
  /** Bits of `FOUND`. */
  found: number;
  /** 0 for none, NaN for several different ones. */
  errorCode: number;
  /** The `topicBit` of each topic that the frame names. */
  topicBits: number;
}

/** All bits, for a topic whose name the bytes do not plainly give. */
export const ANY_TOPIC = -1;

/** A hash of a topic's name. Names with different bits are different. */
export function topicBit(bytes: Uint8Array, start: number, end: number): number {
  let hash = 0;
  for (let at = start; at < end; at++) {
    const byte = bytes[at] ?? 0;
    if (byte >= 0x80) return ANY_TOPIC;
    hash = (hash * 31 + byte) & 0xffff;
  }
  return 1 << (hash % 29);
}

/** Walks a frame as the reader does, but builds nothing and steps over records. */
class Scanner extends Cursor implements Scan {
  found = 0;
  errorCode = 0;
  topicBits = 0;
  visitTopic: VisitTopic | undefined;

  /** Every frame passes through here, so lengths and empty tags are read in place, with the position in a local. */
  run(steps: Step[]): void {
    const { bytes, end } = this;
    let { at } = this;
    for (let index = 0; index < steps.length; index++) {
      const step = steps[index];
      if (!step) break;
      const { kind, lengthBytes } = step;
      at += step.skip;
      if (at + lengthBytes > end) throw new BadBytes('is cut short', at);
      if (kind === STEP.none) continue;
      if (kind === STEP.tags && at < end && bytes[at] === 0) {
        at++;
        continue;
      }
      if (kind !== STEP.sized && kind !== STEP.array && kind !== STEP.topicName) {
        this.at = at;
        this.uncounted(step);
        at = this.at;
        continue;
      }
      let length: number;
      if (lengthBytes === 0) {
        this.at = at;
        length = this.unsignedVarint() - 1;
        at = this.at;
      } else {
        length = lengthBytes === 2 ? int16At(bytes, at) : int32At(bytes, at);
        at += lengthBytes;
      }
      if (length < step.least || length > end - at) throw new BadBytes('has a bad length', at);
      if (length <= 0) continue;
      if (kind === STEP.array) {
        at = this.items(step, at, length);
        continue;
      }
      if (kind === STEP.topicName) this.visitTopic?.(at, at + length, false);
      at += length;
    }
    this.at = at;
  }

  /** Returns where the items end. */
  private items({ found, inner }: Step, start: number, count: number): number {
    const steps = inner[0] ?? NO_STEPS;
    this.found |= found;
    this.at = start;
    for (let item = 0; item < count; item++) this.run(steps);
    return this.at;
  }

  private uncounted(step: Step): void {
    if (step.kind === STEP.errorCode) this.noteError(this.int16());
    else if (step.kind === STEP.tags) this.tags(step);
    else if (step.kind === STEP.optional) this.optional(step);
    else this.topicId();
  }

  private topicId(): void {
    const start = this.skip(fixedWidth('uuid'));
    this.visitTopic?.(start, this.at, true);
  }

  private optional({ lengthBytes, inner }: Step): void {
    if (lengthBytes === 1 ? this.int8() >= 0 : this.unsignedVarint() > 0) this.run(inner[0] ?? NO_STEPS);
  }

  private tags({ inner }: Step): void {
    for (let count = this.unsignedVarint(); count > 0; count--) {
      const steps = inner[this.unsignedVarint()] ?? NO_STEPS;
      const start = this.skip(this.unsignedVarint());
      const { at, end } = this;
      this.at = start;
      this.end = at;
      this.run(steps);
      this.at = at;
      this.end = end;
    }
  }

  private noteError(code: number): void {
    if (code === 0) return;
    this.found |= FOUND.error;
    this.errorCode = this.errorCode === 0 || this.errorCode === code ? code : Number.NaN;
  }
}

const scanner = new Scanner(NO_BYTES, 0);

/** Finds out, much faster than decoding, whether the frame in `bytes[start, end)` has anything in `FOUND`. */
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
  try {
    scanner.run(planOf(layout));
    return scanner.found | (scanner.at < end ? FOUND.trailing : 0);
  } catch (error) {
    if (error instanceof BadBytes) return scanner.found | FOUND.malformed;
    throw error;
  } finally {
    scanner.bytes = NO_BYTES;
    scanner.visitTopic = undefined;
  }
}

export function visitTopics(bytes: Uint8Array, layout: Layout, visit: VisitTopic): void {
  scanner.visitTopic = visit;
  scanMessage(bytes, layout);
}

/** All that one pass over a response tells. It holds only until the next scan. */
export function scanResponse(bytes: Uint8Array, layout: Layout): Readonly<Scan> {
  scanner.topicBits = 0;
  scanner.visitTopic = noteTopic;
  scanMessage(bytes, layout);
  return scanner;
}

function noteTopic(start: number, end: number, isId: boolean): void {
  scanner.topicBits |= isId ? ANY_TOPIC : topicBit(scanner.bytes, start, end);
}
