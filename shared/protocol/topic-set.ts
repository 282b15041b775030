// Tells whether a frame names one of a few topics, mostly without looking at the frame again.
import { toUtf8 } from '../bytes.ts';
import type { Layout } from './layout.ts';
import { ANY_TOPIC, topicBit, visitTopics } from './scan.ts';
import { topicText } from './scan-topics.ts';
import type { TopicNames } from './subjects.ts';

export class TopicSet {
  private readonly names = new Set<string>();
  private bits = 0;

  get size(): number {
    return this.names.size;
  }

  has(name: string): boolean {
    return this.names.has(name);
  }

  add(name: string): void {
    if (this.has(name)) return;
    const bytes = toUtf8(name);
    this.names.add(name);
    // Bytes that are not UTF-8 may stand for a name that is not ASCII.
    this.bits |= bytes.length === name.length ? topicBit(bytes, 0, bytes.length) : ANY_TOPIC;
  }

  /** False only if a frame with these `Scan.topicBits` names none of the topics. */
  mayBeIn(topicBits: number): boolean {
    return (this.bits & topicBits) !== 0;
  }

  /** As `isIn`, but an id that `known` lacks may be any topic's, and an id also stands for itself. */
  mayBeNamedIn(frame: Uint8Array, layout: Layout, known: TopicNames): boolean {
    let found = false;
    visitTopics(frame, layout, (start, end, isId) => {
      const text = topicText(frame, start, end, isId);
      const name = isId ? known.nameOf(text) : text;
      found ||= this.names.has(name) || (isId && (name === text || this.names.has(text)));
    });
    return found;
  }

  /** Whether a frame names one of the topics, itself or by an id that `known` has. */
  isIn(frame: Uint8Array, layout: Layout, known: TopicNames): boolean {
    let found = false;
    visitTopics(frame, layout, (start, end, isId) => {
      const text = topicText(frame, start, end, isId);
      found ||= this.names.has(isId ? known.nameOf(text) : text);
    });
    return found;
  }
}
