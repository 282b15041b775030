import type { BatchFacts } from '../capture/batch-facts.ts';
import { decodeFrame } from '../capture/decode.ts';
import { type Frame, LABEL } from '../capture/frame.ts';
import { MAX_NOTED_BATCHES } from '../limits.ts';
import { API } from '../protocol/api-keys.ts';
import { headerEnd, RESPONSE_BODY_AT } from '../protocol/request-head.ts';
import { asBytes } from '../protocol/value.ts';
import { carriesRecords, dropRecords } from './drop-records.ts';
import { batchesByPartition } from './frame-batches.ts';
import type { IdentifyContent } from './read-batch-facts.ts';

/** An API that Kaftap does not know may carry records too. */
function mayCarryRecords(frame: Frame): boolean {
  return (
    carriesRecords(frame) || ((frame.labels & LABEL['unknown-api']) !== 0 && frame.apiKey !== API.ApiVersions)
  );
}

/** Where records cannot be told from the rest, only the header stays, which names the client. */
function headerOnly(frame: Frame): Frame {
  const { bytes, notes } = frame;
  const header = frame.direction === 'request' ? Math.max(0, headerEnd(bytes)) : RESPONSE_BODY_AT;
  const readable = Math.min(header, notes?.readable ?? bytes.length);
  // What follows `readable` is masked already.
  if ((notes?.readable ?? bytes.length) <= header) return frame;
  const problem =
    notes?.problem ?? 'The frame cannot be decoded and may hold records, which this export leaves out';
  return {
    ...frame,
    bytes: bytes.subarray(0, readable),
    forwarded: undefined,
    labels: frame.labels | LABEL['not-kept'],
    notes: { ...notes, problem, readable, masks: undefined },
  };
}

/** Keeps a frame's notes small enough for a packet comment. */
function bounded(partitions: BatchFacts[][]): BatchFacts[][] {
  let room = MAX_NOTED_BATCHES;
  return partitions.map((batches) => {
    const listed = batches.slice(0, room);
    const rest = batches.slice(room);
    room -= listed.length;
    if (!rest[0] || rest.length === 1) return batches;
    const sum = (name: 'size' | 'count'): number => rest.reduce((total, batch) => total + batch[name], 0);
    const totals = { size: sum('size'), count: sum('count'), folded: rest.length };
    return [...listed, { ...rest[0], ...totals, contentId: undefined }];
  });
}

/** The frame with the facts of its batches in place of its records. The same object if it has none. */
export function leaveOutRecords(frame: Frame, identify: IdentifyContent): Frame {
  if (!mayCarryRecords(frame)) return frame;
  const decoded = decodeFrame(frame);
  if (decoded.problem || frame.labels & LABEL['unknown-api']) {
    const cut = headerOnly(frame);
    return cut === frame ? frame : { ...cut, labels: cut.labels | decoded.labels };
  }
  const bare = { ...frame };
  dropRecords(bare);
  if (bare.bytes === frame.bytes) return frame;
  if (frame.labels & LABEL.masked) return bare;
  const batches = bounded([...batchesByPartition(frame, decoded, identify).values()]);
  return { ...bare, notes: { ...bare.notes, batches } };
}

/** Whether keys, values or headers of records are among the frame's bytes. */
export function holdsRecords(frame: Frame): boolean {
  if (!mayCarryRecords(frame) || frame.labels & LABEL['records-dropped']) return false;
  const decoded = decodeFrame(frame);
  if (decoded.problem || frame.labels & LABEL['unknown-api']) return headerOnly(frame) !== frame;
  return [...batchesByPartition(frame, decoded).keys()].some(({ Records }) => asBytes(Records)?.length);
}
