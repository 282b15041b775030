// What `show --records` prints below a frame.
import { jsonLine } from '../../shared/describe/json.ts';
import { jsonPieces } from '../../shared/describe/json-pieces.ts';
import { printable } from '../../shared/format.ts';
import { previewOf } from '../../shared/payloads/formats.ts';
import type { KafkaRecord } from '../../shared/records/batch.ts';
import { batchJson, batchLine, dateOf, recordJson, recordLine } from '../../shared/records/describe.ts';
import { blobFacts } from '../../shared/records/group-blobs.ts';
import { type Batch, readBatches } from '../../shared/records/read-batch.ts';
import type { RecordSet } from '../../shared/records/record-sets.ts';
import type { Capture } from '../capture/capture.ts';
import { decompress } from '../records/decompress.ts';
import { recordSetsAt } from '../records/frame-records.ts';
import { groupBlobsAt } from '../records/group-blobs.ts';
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

function recordText(batch: Batch, record: KafkaRecord): string {
  const { offset, key, value } = recordLine(batch, record, PRINTED_BYTES);
  const headers = record.headers.map(
    (header) => `${printable(header.key)}=${previewOf(header.value, PRINTED_BYTES)}`,
  );
  const parts = [
    `offset ${offset}`,
    dateOf(record)?.toISOString(),
    key && `key ${key}`,
    headers.length > 0 && `headers ${headers.join(', ')}`,
    batch.header?.control ? value : `value ${value}`,
  ];
  return `${INDENT}  ${parts.filter(Boolean).join('  ')}`;
}

export function* recordLines(capture: Capture, row: number, json: boolean): Generator<Line> {
  const frame = capture.index.frameId[row] ?? 0;
  for (const set of recordSetsAt(capture, row)) {
    for (const batch of readBatches(set.bytes, decompress)) {
      yield json ? jsonLine(batchJson(frame, set, batch)) : batchText(set, batch);
      for (const record of batch.records())
        yield json ? jsonPieces(recordJson(frame, set, batch, record)) : recordText(batch, record);
    }
  }
  for (const { type, ...blob } of groupBlobsAt(capture, row)) {
    const facts = blobFacts({ type, ...blob }).map(({ name, value }) => `${name}: ${value}`);
    yield json ? jsonLine({ type, frame, ...blob }) : INDENT + facts.join('  ');
  }
}
