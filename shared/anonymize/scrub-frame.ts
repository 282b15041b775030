import { NO_BYTES } from '../bytes.ts';
import { carriesRecords } from '../conversation/drop-records.ts';
import { type Change, type Frame, type FrameNotes, LABEL } from '../conversation/frame.ts';
import { findToken } from '../conversation/redact.ts';
import { decodeFrame } from '../describe/decode.ts';
import { MASK_BYTE, type Range } from '../masking/mask.ts';
import { API } from '../protocol/api-keys.ts';
import { readMessage, SIZE_PREFIX, type Spans } from '../protocol/reader.ts';
import { writeMessage } from '../protocol/writer.ts';
import { scrubFacts } from './scrub-facts.ts';
import { maskedToken, scrubStruct } from './scrub-message.ts';
import { ifPresent, type Scrubber } from './scrubber.ts';

interface Scrubbed {
  bytes: Uint8Array;
  labels: number;
  problem: string | undefined;
  masks: Range[] | undefined;
}

function tokenMask(token: Uint8Array, start: number): Range[] | undefined {
  return token[0] === MASK_BYTE ? [[start, start + token.length]] : undefined;
}

function scrubBytes(frame: Frame, original: Uint8Array, scrubber: Scrubber): Scrubbed {
  const { layout, header, body, labels, problem } = decodeFrame(frame, original);
  if (!layout || problem || labels & LABEL['unknown-api']) {
    if (layout) scrubStruct(header, layout.header, scrubber);
    const why = problem ?? 'The frame cannot be decoded, so an anonymized capture does not keep it';
    return { bytes: NO_BYTES, labels: labels | LABEL['not-kept'], problem: why, masks: undefined };
  }
  if (labels & LABEL['raw-sasl']) {
    const token = maskedToken(original.subarray(SIZE_PREFIX));
    const bytes = new Uint8Array(original);
    bytes.set(token, SIZE_PREFIX);
    return { bytes, labels, problem, masks: tokenMask(token, SIZE_PREFIX) };
  }
  const bytes = writeMessage(
    { header: scrubStruct(header, layout.header, scrubber), body: scrubStruct(body, layout.body, scrubber) },
    layout,
  );
  if (frame.apiKey !== API.SaslAuthenticate) {
    const dropped = carriesRecords(frame) ? LABEL['records-dropped'] : 0;
    return { bytes, labels: labels | dropped, problem, masks: undefined };
  }
  const spans: Spans = { header: [], body: [] };
  readMessage(bytes, layout, spans);
  const { token, start } = findToken(spans.body);
  return { bytes, labels, problem, masks: tokenMask(token, start) };
}

function scrubChange({ path, from, to, reason }: Change, scrubber: Scrubber): Change {
  const scrub = <Value>(value: Value): Value | string =>
    typeof value === 'string' ? scrubber.text(value) : value;
  return {
    path: path.replace(/(?<=\[).*(?=\])/s, scrubber.text),
    from: scrub(from),
    to: scrub(to),
    reason: scrubber.text(reason),
  };
}

/** `size` stays that of the frame on the wire. */
export function scrubFrame(frame: Frame, scrubber: Scrubber): Frame {
  const { bytes, labels, problem, masks } = scrubBytes(frame, frame.bytes, scrubber);
  const notes = {
    sasl: ifPresent(frame.notes?.sasl, (facts) => scrubFacts(facts, scrubber)),
    login: frame.notes?.login,
    changes: frame.notes?.changes?.map((change) => scrubChange(change, scrubber)),
    // Kaftap's own words about the bytes, which quote none of them.
    problem,
    readable: problem === undefined ? undefined : 0,
    foreign: frame.notes?.foreign,
    masks,
  } satisfies Record<keyof FrameNotes, unknown>;
  return {
    ...frame,
    bytes,
    labels: masks ? labels | LABEL.masked : labels,
    forwarded: problem
      ? undefined
      : ifPresent(frame.forwarded, (sent) => scrubBytes(frame, sent, scrubber).bytes),
    notes: Object.values(notes).some((note) => note !== undefined) ? notes : undefined,
  };
}
