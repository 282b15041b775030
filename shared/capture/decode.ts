import { NO_BYTES } from '../bytes.ts';
import { type FoundError, findErrors } from '../protocol/errors.ts';
import type { Layout } from '../protocol/layout.ts';
import { readMessage, SIZE_PREFIX, type Spans } from '../protocol/reader.ts';
import { FOUND, scanMessage } from '../protocol/scan.ts';
import { findLayout } from '../protocol/schemas.ts';
import type { Struct } from '../protocol/value.ts';
import { type Frame, LABEL } from './frame.ts';
import { layoutOf } from './frame-layout.ts';

export interface Decoded {
  layout: Layout | undefined;
  header: Struct;
  body: Struct;
  /** Bytes past the last field; for an unknown API, its whole body. */
  trailing: Uint8Array;
  problem: string | undefined;
  /** The frame's labels, with `malformed` if only decoding shows it. */
  labels: number;
  errors: FoundError[];
}

/** Decodes a recorded frame, as received unless other `bytes` are given. It fills `spans` if asked. */
export function decodeFrame(frame: Frame, bytes: Uint8Array = frame.bytes, spans?: Spans): Decoded {
  const { apiKey, version, direction, notes } = frame;
  const layout = layoutOf(apiKey, version, direction, frame.labels);
  const decoded: Decoded = {
    layout,
    header: {},
    body: {},
    trailing: NO_BYTES,
    problem: notes?.problem,
    labels: frame.labels,
    errors: [],
  };
  const readable = bytes.subarray(0, notes?.readable);
  if (!layout || (notes?.problem && readable.length <= SIZE_PREFIX)) return decoded;

  if (frame.labels & LABEL['raw-sasl']) {
    const value = bytes.subarray(SIZE_PREFIX);
    const field = findLayout(apiKey, 0, 'request')?.body.fields[0];
    const start = SIZE_PREFIX;
    if (field)
      spans?.body.push({
        field,
        index: -1,
        start,
        contentStart: start,
        end: bytes.length,
        value,
        children: [],
      });
    decoded.body = { AuthBytes: value };
    return decoded;
  }

  const { header, body, trailing, problem } = readMessage(readable, layout, spans);
  if (problem && !decoded.problem) {
    decoded.problem = problem.message;
    decoded.labels |= LABEL.malformed;
  }
  const hasErrors = direction === 'response' && (problem || scanMessage(readable, layout) & FOUND.error);
  return {
    ...decoded,
    header,
    body,
    trailing,
    errors: hasErrors ? findErrors(body, layout.body) : [],
  };
}
