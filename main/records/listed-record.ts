// One record as the list of all records shows it, and as JSON.
import type { ListedRecord } from '../../shared/api/record-list.ts';
import { printable } from '../../shared/format.ts';
import type { KafkaRecord } from '../../shared/records/batch.ts';
import { recordJson, recordLine } from '../../shared/records/describe.ts';
import type { RecordFate } from '../../shared/records/fate.ts';
import type { Capture } from '../capture/capture.ts';
import type { CaptureFilter, RecordChoice } from '../capture/capture-filter.ts';
import type { CarriedBatch } from '../capture/frame-batches.ts';
import { type FateOf, fatesIn } from './record-fate.ts';

export interface CarriedRecord {
  carried: CarriedBatch;
  /** Its place in its batch. */
  index: number;
  record: KafkaRecord;
  fate: RecordFate;
}

/** The records of a batch that pass, after the first `skipped` of them. */
export function* passingRecords(
  filter: CaptureFilter,
  carried: CarriedBatch,
  choice: RecordChoice,
  skipped = 0,
): Generator<CarriedRecord> {
  let fateOf: FateOf | undefined;
  let left = skipped;
  for (const { cursor, index } of filter.matchesIn(carried, choice)) {
    if (left-- > 0) continue;
    const record = cursor.record();
    fateOf ??= fatesIn(carried);
    yield { carried, index, record, fate: fateOf(record, index) };
  }
}

/** What a list shows of any row. */
export function rowFacts(
  capture: Capture,
  row: number,
): Pick<ListedRecord, 'row' | 'frame' | 'time' | 'connection' | 'client'> {
  const { frameId, time, connection } = capture.index;
  return {
    row,
    frame: frameId[row] ?? 0,
    time: time[row] ?? 0,
    connection: connection[row] ?? 0,
    client: printable(capture.clientIdAt(row) ?? ''),
  };
}

export function listedRecord({ carried, index, record, fate }: CarriedRecord): ListedRecord {
  const { frame, set, batch, line } = carried;
  const { key, value } = recordLine(set, batch, record, frame.capture.payloads);
  return {
    ...rowFacts(frame.capture, frame.row),
    line: line + 1 + index,
    direction: frame.produced ? 'produced' : 'fetched',
    topic: printable(set.topic),
    partition: set.partition,
    ...fate,
    key,
    value,
  };
}

/** For `jsonPieces`. */
export function carriedRecordJson({ carried: { frame, set, batch }, record, fate }: CarriedRecord): object {
  const id = frame.capture.index.frameId[frame.row] ?? 0;
  return { ...recordJson(id, set, batch, record, frame.capture.payloads), ...fate };
}
