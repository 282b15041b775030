// What `show --records` prints below a frame.

import { jsonLine } from '../../shared/describe/json.ts';
import { jsonPieces } from '../../shared/describe/json-pieces.ts';
import { printable } from '../../shared/format.ts';
import { previewOf } from '../../shared/payloads/formats.ts';
import type { KafkaRecord } from '../../shared/records/batch.ts';
import { batchJson, batchLine, dateOf, recordJson, recordLine } from '../../shared/records/describe.ts';
import type { RecordFate } from '../../shared/records/fate.ts';
import { offsetText } from '../../shared/records/fate.ts';
import { blobFacts } from '../../shared/records/group-blobs.ts';
import type { Batch } from '../../shared/records/read-batch.ts';
import type { RecordSet } from '../../shared/records/record-sets.ts';
import type { CaptureFilter } from '../capture/capture-filter.ts';
import { type CarriedBatch, FrameBatches } from '../capture/frame-batches.ts';
import { groupBlobsAt } from '../records/group-blobs.ts';
import { carriedRecordJson, passingRecords } from '../records/listed-record.ts';
import { type Line, styled } from './output.ts';

const INDENT = ' '.repeat(9);
/** `--json` prints values whole. */
const PRINTED_BYTES = 4096;

function batchText(set: RecordSet, batch: Batch): string {
  const { place, summary, problem } = batchLine(set, batch);
  const fault =
    problem && styled(problem.kind === 'partial' ? 'dim' : 'red', `  ${problem.kind}: ${problem.message}`);
  return `${INDENT}${place}: ${summary}${fault ?? ''}`;
}

/** A transaction's marker has no fate. */
function recordText({ frame, set, batch }: CarriedBatch, record: KafkaRecord, fate?: RecordFate): string {
  const { offset, key, value, problem } = recordLine(
    set,
    batch,
    record,
    frame.capture.payloads,
    PRINTED_BYTES,
  );
  const headers = record.headers.map(
    (header) => `${printable(header.key)}=${previewOf(header.value, PRINTED_BYTES)}`,
  );
  const parts = [
    fate ? offsetText(fate, (error) => styled('red', error)) : `offset ${offset}`,
    dateOf(record)?.toISOString(),
    key && `key ${key}`,
    headers.length > 0 && `headers ${headers.join(', ')}`,
    batch.header?.control ? value : `value ${value}`,
    problem && styled('dim', `(${problem})`),
  ];
  return `${INDENT}  ${parts.filter(Boolean).join('  ')}`;
}

function* batchLines(filter: CaptureFilter, row: number, json: boolean): Generator<Line> {
  const choice = filter.readsRecords ? filter.recordsOf(row) : true;
  if (!choice) return;
  const frame = new FrameBatches(filter.capture, row);
  const id = filter.capture.index.frameId[row] ?? 0;
  for (const carried of frame.batches()) {
    const { set, batch } = carried;
    if (choice !== true && filter.countIn(carried, choice, 1) === 0) continue;
    yield json ? jsonLine(batchJson(id, set, batch)) : batchText(set, batch);
    for (const found of passingRecords(filter, carried, choice))
      yield json ? jsonPieces(carriedRecordJson(found)) : recordText(carried, found.record, found.fate);
    for (const marker of batch.header?.control ? batch.records() : [])
      yield json
        ? jsonPieces(recordJson(id, set, batch, marker, filter.capture.payloads))
        : recordText(carried, marker);
  }
}

/** Under a filter on record fields, only the records that pass it. */
export function* recordLines(filter: CaptureFilter, row: number, json: boolean): Generator<Line> {
  const { capture } = filter;
  const frame = capture.index.frameId[row] ?? 0;
  yield* batchLines(filter, row, json);
  for (const { type, ...blob } of groupBlobsAt(capture, row)) {
    const facts = blobFacts({ type, ...blob }).map(({ name, value }) => `${name}: ${value}`);
    yield json ? jsonLine({ type, frame, ...blob }) : INDENT + facts.join('  ');
  }
}
