// The size prefix of a streamed response has gone out long before its tail is rewritten, so the tail must keep its
// length. Clients pass over tagged fields that they do not know (KIP-482), which makes those a safe padding.
import type { Layout } from '../protocol/layout.ts';
import { fieldsBeforeTail } from '../protocol/outline.ts';
import type { Message } from '../protocol/reader.ts';
import { asStructs, UNKNOWN_TAGS } from '../protocol/value.ts';
import { writeMessage } from '../protocol/writer.ts';

/** Far above any that Kafka uses. One takes a byte and the other two, for where the padding's length takes a byte more. */
const PADDING_TAGS = [0x7f, 0x3fff];
const MAX_TAG_OVERHEAD = 6;

/** Reads a tail, with four bytes before it, as if it were a frame. */
export function tailLayout(layout: Layout): Layout {
  const { body } = layout;
  return {
    ...layout,
    header: { fields: [], tagged: [], flexible: false },
    body: { ...body, fields: body.fields.slice(fieldsBeforeTail(body)) },
  };
}

/** Undefined if the message is longer than `length`, or shorter by one byte, as no tag is so small. */
export function writePadded(message: Message, layout: Layout, length: number): Uint8Array | undefined {
  const bare = writeMessage(message, layout);
  if (bare.length === length) return bare;
  const own = asStructs(message.body[UNKNOWN_TAGS]);
  const lacking = length - bare.length;
  for (const tag of PADDING_TAGS.filter((free) => own.every((used) => used.tag !== free))) {
    for (let size = lacking - 2; size >= Math.max(0, lacking - MAX_TAG_OVERHEAD); size--) {
      const body = { ...message.body, [UNKNOWN_TAGS]: [...own, { tag, data: new Uint8Array(size) }] };
      const padded = writeMessage({ ...message, body }, layout);
      if (padded.length === length) return padded;
    }
  }
  return undefined;
}
