import { NO_BYTES } from '../bytes.ts';
import { decodeFrame } from '../capture/decode.ts';
import { type Change, type Frame, type FrameNotes, LABEL } from '../capture/frame.ts';
import type { SaslFacts } from '../capture/sasl-facts.ts';
import { type Range, shifted } from '../masking/mask.ts';
import { findToken } from '../masking/mask-frame.ts';
import { API } from '../protocol/api-keys.ts';
import { readMessage, SIZE_PREFIX, type Spans } from '../protocol/reader.ts';
import { asBytes } from '../protocol/value.ts';
import { writeMessage } from '../protocol/writer.ts';
import { holdsRecords } from '../records/leave-out.ts';
import { scrubFacts, standInToken } from './scrub-facts.ts';
import { scrubStruct } from './scrub-message.ts';
import { ifPresent, type Scrubber } from './scrubber.ts';

interface Scrubbed {
  bytes: Uint8Array;
  labels: number;
  problem: string | undefined;
  masks: Range[] | undefined;
}

function scrubBytes(
  frame: Frame,
  original: Uint8Array,
  sasl: SaslFacts | undefined,
  scrubber: Scrubber,
): Scrubbed {
  const decoded = decodeFrame(frame, original);
  const { layout, labels, problem } = decoded;
  const header = layout ? scrubStruct(decoded.header, layout.header, scrubber) : {};
  if (!layout || problem || labels & LABEL['unknown-api']) {
    const why = problem ?? 'The frame cannot be decoded, so an anonymized capture does not keep it';
    return { bytes: NO_BYTES, labels: labels | LABEL['not-kept'], problem: why, masks: undefined };
  }
  const body = scrubStruct(decoded.body, layout.body, scrubber);
  if (frame.apiKey !== API.SaslAuthenticate) {
    const dropped = holdsRecords(frame) ? LABEL['records-dropped'] : 0;
    return {
      bytes: writeMessage({ header, body }, layout),
      labels: labels | dropped,
      problem,
      masks: undefined,
    };
  }
  const { token, masks } = standInToken(sasl, asBytes(decoded.body.AuthBytes)?.length ?? 0);
  const raw = (labels & LABEL['raw-sasl']) !== 0;
  const bytes = writeMessage(
    { header, body: { ...body, AuthBytes: token }, trailing: raw ? token : NO_BYTES },
    layout,
  );
  const spans: Spans = { header: [], body: [] };
  readMessage(bytes, layout, spans);
  const start = raw ? SIZE_PREFIX : findToken(spans.body).start;
  return { bytes, labels, problem, masks: masks.length > 0 ? shifted(masks, start) : undefined };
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
  const sasl = ifPresent(frame.notes?.sasl, (facts) => scrubFacts(facts, scrubber));
  const { bytes, labels, problem, masks } = scrubBytes(frame, frame.bytes, sasl, scrubber);
  const notes = {
    sasl,
    login: frame.notes?.login,
    fault: frame.notes?.fault,
    changes: frame.notes?.changes?.map((change) => scrubChange(change, scrubber)),
    // Kaftap's own words about the bytes, which quote none of them.
    problem,
    readable: problem === undefined ? undefined : 0,
    foreign: frame.notes?.foreign,
    masks,
    batches: frame.notes?.batches,
    recordBytes: frame.notes?.recordBytes,
    pieces: undefined,
    renamed: sasl?.user === undefined ? undefined : ('stand-in' as const),
  } satisfies Record<keyof FrameNotes, unknown>;
  return {
    ...frame,
    bytes,
    labels: masks ? labels | LABEL.masked : labels,
    forwarded: problem
      ? undefined
      : ifPresent(frame.forwarded, (sent) => scrubBytes(frame, sent, sasl, scrubber).bytes),
    notes: Object.values(notes).some((note) => note !== undefined) ? notes : undefined,
  };
}
