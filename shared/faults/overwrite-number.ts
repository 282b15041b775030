import { copyOf } from '../bytes.ts';
import { type Fault, faultName } from '../capture/fault.ts';
import { LABEL } from '../capture/frame.ts';
import { readMessage, type Spans } from '../protocol/reader.ts';
import { findLayout } from '../protocol/schemas.ts';
import { asNumber } from '../protocol/value.ts';
import type { FrameHead, Outcome } from '../relay/frame-hook.ts';

/**
 * Changes one top-level number of a response, if its version has the field. Every other byte keeps its place, so
 * the masks of the frame as received also fit the copy.
 */
export function overwriteNumber(
  frame: Uint8Array,
  { apiKey, version }: FrameHead,
  name: 'ThrottleTimeMs' | 'SessionLifetimeMs',
  change: (value: number) => number,
  fault: Fault,
): Outcome {
  const layout = findLayout(apiKey, version, 'response');
  const spans: Spans = { header: [], body: [] };
  if (layout) readMessage(frame, layout, spans);
  const span = spans.body.find(({ field }) => field.name === name);
  const from = asNumber(span?.value);
  if (!span || from === undefined) return { kind: 'pass', fault };
  const to = change(from);
  const bytes = copyOf(frame);
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  if (span.field.type === 'int64') view.setBigInt64(span.start, BigInt(to));
  else view.setInt32(span.start, to);
  const changes = [{ path: name, from, to, reason: `the fault ${faultName(fault)}` }];
  return { kind: 'replace', bytes, labels: LABEL.injected, changes, fault };
}
