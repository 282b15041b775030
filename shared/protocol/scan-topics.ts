import { copyOf, fromUtf8, toBase64Url } from '../bytes.ts';
import type { Layout } from './layout.ts';
import { visitTopics } from './scan.ts';

/** A longer name is no topic's, and is not worth remembering. */
const MAX_NAME_BYTES = 255;
const SLOTS = 1024;

interface KnownTopic {
  bytes: Uint8Array;
  isId: boolean;
  text: string;
}

/** Traffic repeats a few topics, and comparing their bytes is much quicker than decoding them. */
const recent: (KnownTopic | undefined)[] = new Array(SLOTS);
let latest: KnownTopic | undefined;

function isAt(topic: KnownTopic, frame: Uint8Array, start: number, end: number, isId: boolean): boolean {
  const { bytes } = topic;
  if (topic.isId !== isId || bytes.length !== end - start) return false;
  for (let at = end - 1; at >= start; at--) if (frame[at] !== bytes[at - start]) return false;
  return true;
}

function findTopic(frame: Uint8Array, start: number, end: number, isId: boolean): KnownTopic {
  let slot = 0;
  for (let at = start; at < end; at++) slot = (slot * 31 + (frame[at] ?? 0)) & (SLOTS - 1);
  const known = recent[slot];
  if (known && isAt(known, frame, start, end, isId)) return known;
  const bytes = copyOf(frame.subarray(start, end));
  const topic = { bytes, isId, text: isId ? toBase64Url(bytes) : fromUtf8(bytes) };
  recent[slot] = topic;
  return topic;
}

export function topicText(frame: Uint8Array, start: number, end: number, isId: boolean): string {
  if (end - start > MAX_NAME_BYTES) return fromUtf8(frame.subarray(start, end));
  if (!latest || !isAt(latest, frame, start, end, isId)) latest = findTopic(frame, start, end, isId);
  return latest.text;
}

/** The topic names and topic ids in a frame, up to any damage, without decoding the rest of it. */
export function scanTopics(frame: Uint8Array, layout: Layout): { names: string[]; ids: string[] } {
  const names: string[] = [];
  const ids: string[] = [];
  visitTopics(frame, layout, (start, end, isId) =>
    (isId ? ids : names).push(topicText(frame, start, end, isId)),
  );
  return { names, ids };
}
