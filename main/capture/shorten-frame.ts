import { NO_BYTES } from '../../shared/bytes.ts';
import { type Frame, LABEL } from '../../shared/capture/frame.ts';
import { keepNothing, note } from '../../shared/masking/mask-frame.ts';
import { findErrors } from '../../shared/protocol/errors.ts';
import type { StructLayout } from '../../shared/protocol/layout.ts';
import { readMessage } from '../../shared/protocol/reader.ts';
import { findLayout } from '../../shared/protocol/schemas.ts';
import { asBytes, asStructs, type Struct } from '../../shared/protocol/value.ts';
import { walkStructs } from '../../shared/protocol/walk.ts';
import { writeMessage } from '../../shared/protocol/writer.ts';

const KEPT_ITEMS = 10;
const KEPT_FIELD_BYTES = 1024;

/** The first item with each error code, then others with errors, in their order. Without errors, the first few. */
function relevantItems(items: Struct[], layout: StructLayout): Struct[] {
  const firsts = new Map<number, number>();
  const failed: number[] = [];
  items.forEach((item, place) => {
    const errors = findErrors(item, layout);
    if (errors.length > 0 && failed.length < KEPT_ITEMS) failed.push(place);
    for (const { code } of errors) if (!firsts.has(code)) firsts.set(code, place);
  });
  if (failed.length === 0) return items.slice(0, KEPT_ITEMS);
  const kept = new Set([...new Set([...firsts.values(), ...failed])].slice(0, KEPT_ITEMS));
  return items.filter((_, place) => kept.has(place));
}

/** Cuts a frame's lists to a few items, among which is every error code. `size` stays that on the wire. */
export function shorten(frame: Frame): void {
  const layout = findLayout(frame.apiKey, frame.version, frame.direction);
  const message = layout && !frame.notes?.problem && readMessage(frame.bytes, layout);
  frame.forwarded = undefined;
  if (frame.notes) note(frame, { masks: undefined, changes: frame.notes.changes?.slice(0, KEPT_ITEMS) });
  if (!layout || !message || message.problem) {
    keepNothing(frame, frame.notes?.problem ?? 'The capture has no room for this frame');
    return;
  }
  walkStructs(message.body, layout.body, (struct, { fields, tagged }) => {
    for (const field of [...fields, ...tagged]) {
      const value = struct[field.name];
      if ((asBytes(value)?.length ?? 0) > KEPT_FIELD_BYTES) struct[field.name] = NO_BYTES;
      if (!Array.isArray(value) || value.length <= KEPT_ITEMS) continue;
      struct[field.name] = field.struct
        ? relevantItems(asStructs(value), field.struct)
        : value.slice(0, KEPT_ITEMS);
    }
  });
  const bytes = writeMessage({ header: message.header, body: message.body }, layout);
  if (bytes.length < frame.bytes.length) frame.labels |= LABEL.shortened;
  frame.bytes = bytes;
}
