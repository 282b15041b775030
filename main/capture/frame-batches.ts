// The record batches that one frame carries, with the offsets that its response gave them.
import { decodeFrame } from '../../shared/capture/decode.ts';
import { LABEL } from '../../shared/capture/frame.ts';
import { API } from '../../shared/protocol/api-keys.ts';
import { asStructs, type Struct } from '../../shared/protocol/value.ts';
import type { Decompress } from '../../shared/records/batch.ts';
import { carriesRecords } from '../../shared/records/drop-records.ts';
import { type Batch, readBatch } from '../../shared/records/read-batch.ts';
import { findRecordSets, type RecordSet } from '../../shared/records/record-sets.ts';
import type { Capture } from './capture.ts';
import { decompress } from './decompress.ts';
import { ROW } from './row-index.ts';

/** Enough to read a batch again without those before it. */
export interface BatchPlace {
  /** An index into `FrameBatches.sets`. */
  setIndex: number;
  start: number;
  /** The batch's line in the frame's Records tab. The lines of its records follow. */
  line: number;
  /** The records before it in its set. */
  before: number;
}

export interface CarriedBatch extends BatchPlace {
  frame: FrameBatches;
  set: RecordSet;
  batch: Batch;
}

/** From the index alone. */
export function mayCarryRecords({ index }: Capture, row: number): boolean {
  const apiKey = index.apiKey[row];
  return index.has(row, ROW.response)
    ? apiKey === API.Fetch || apiKey === API.ShareFetch
    : apiKey === API.Produce;
}

export class FrameBatches {
  readonly capture: Capture;
  readonly row: number;
  readonly sets: RecordSet[] = [];
  readonly produced: boolean;
  /** Why `sets` may lack some of the frame's records. */
  readonly missing: 'notKept' | 'unreadable' | undefined;

  private answers: Map<string, Struct> | undefined;

  constructor(capture: Capture, row: number) {
    this.capture = capture;
    this.row = row;
    const frame = capture.frameAt(row);
    this.produced = frame?.direction === 'request';
    if (!frame || !carriesRecords(frame)) return;
    // Masked bytes would read as corrupt batches.
    const decoded = frame.labels & LABEL.masked ? undefined : decodeFrame(frame);
    if (decoded) this.sets = findRecordSets(decoded, capture.topics);
    if (frame.labels & (LABEL['records-dropped'] | LABEL['not-kept'])) this.missing = 'notKept';
    else if (!decoded?.layout || decoded.problem) this.missing = 'unreadable';
  }

  /** The row of its request or response, or -1. */
  get partner(): number {
    return this.capture.index.partner[this.row] ?? -1;
  }

  open(place: BatchPlace, unpack: Decompress = decompress): CarriedBatch {
    const set = this.sets[place.setIndex];
    if (!set) throw new Error(`Row ${this.row} has no record set ${place.setIndex}`);
    return { ...place, frame: this, set, batch: readBatch(set.bytes, place.start, unpack) };
  }

  /** Lines are right only if every set is `wanted`. */
  *batches(wanted: (set: RecordSet) => boolean = () => true, unpack?: Decompress): Generator<CarriedBatch> {
    let line = 0;
    for (const [setIndex, set] of this.sets.entries()) {
      if (!wanted(set)) continue;
      for (let start = 0, before = 0; start < set.bytes.length; ) {
        const carried = this.open({ setIndex, start, line, before }, unpack);
        yield carried;
        start = carried.batch.end;
        before += carried.batch.count;
        line += 1 + carried.batch.count;
      }
    }
  }

  /** What the Produce response says of this set's partition. */
  answerTo({ topic, partition }: RecordSet): Struct | undefined {
    const response = this.answers ? undefined : this.capture.frameAt(this.partner);
    if (response) {
      this.answers = new Map();
      for (const each of asStructs(decodeFrame(response).body.Responses))
        for (const answer of asStructs(each.PartitionResponses))
          this.answers.set(`${answer.Index} ${this.capture.topics.of(each)}`, answer);
    }
    return this.answers?.get(`${partition} ${topic}`);
  }
}

/** The offset that the broker gave the first record of a produced batch. */
export function assignedOffset({ frame, set, before }: CarriedBatch): bigint | undefined {
  const { ErrorCode, BaseOffset } = frame.answerTo(set) ?? {};
  return ErrorCode === 0 && typeof BaseOffset === 'bigint' && BaseOffset >= 0n
    ? BaseOffset + BigInt(before)
    : undefined;
}
