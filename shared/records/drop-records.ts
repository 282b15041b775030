import { NO_BYTES } from '../bytes.ts';
import { type Frame, LABEL } from '../capture/frame.ts';
import { keepNothing } from '../masking/mask-frame.ts';
import { API } from '../protocol/api-keys.ts';
import type { Layout } from '../protocol/layout.ts';
import { readMessage } from '../protocol/reader.ts';
import { findLayout } from '../protocol/schemas.ts';
import { asBytes } from '../protocol/value.ts';
import { walkStructs } from '../protocol/walk.ts';
import { writeMessage } from '../protocol/writer.ts';

export function carriesRecords({ apiKey, direction }: Pick<Frame, 'apiKey' | 'direction'>): boolean {
  if (direction === 'request') return apiKey === API.Produce;
  return apiKey === API.Fetch || apiKey === API.ShareFetch || apiKey === API.FetchSnapshot;
}

/** The same array when there are no records, and undefined when they cannot be told from the rest. */
function withoutRecords(bytes: Uint8Array, layout: Layout | undefined): Uint8Array | undefined {
  const message = layout && readMessage(bytes, layout);
  if (!layout || !message || message.problem) return undefined;
  let dropped = message.trailing.length > 0;
  walkStructs(message.body, layout.body, (struct, { fields }) => {
    for (const { name, type } of fields) {
      if (type !== 'records' || !asBytes(struct[name])?.length) continue;
      struct[name] = NO_BYTES;
      dropped = true;
    }
  });
  return dropped ? writeMessage({ header: message.header, body: message.body }, layout) : bytes;
}

/** Empties a frame's record fields, in both its forms. `size` stays that of the frame on the wire. */
export function dropRecords(frame: Frame): void {
  // An API that we do not know may carry records too.
  const suspect =
    carriesRecords(frame) || (frame.labels & LABEL['unknown-api'] && frame.apiKey !== API.ApiVersions);
  if (!suspect || frame.labels & LABEL['not-kept']) return;
  const layout = findLayout(frame.apiKey, frame.version, frame.direction);
  const bytes = withoutRecords(frame.bytes, layout);
  if (bytes === frame.bytes) return;
  if (frame.notes?.masks) frame.notes = { ...frame.notes, masks: undefined };
  frame.forwarded &&= withoutRecords(frame.forwarded, layout);
  if (bytes) {
    frame.bytes = bytes;
    frame.labels |= LABEL['records-dropped'];
  } else {
    if (layout) frame.labels |= LABEL.malformed;
    keepNothing(frame, 'The frame cannot be decoded and may hold records, which this capture does not keep');
  }
}
