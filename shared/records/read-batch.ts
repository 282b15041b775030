import { int32At } from '../bytes.ts';
import { counted } from '../format.ts';
import { BadBytes } from '../protocol/cursor.ts';
import {
  type BatchHeader,
  BatchProblem,
  corrupt,
  type Decompress,
  type KafkaRecord,
  LENGTH_AT,
  LOG_OVERHEAD,
  MAGIC_AT,
  type RecordCursor,
} from './batch.ts';
import { MESSAGE_SET } from './message-set.ts';
import { RECORD_BATCH } from './record-batch.ts';

/** A message of magic 0 with neither key nor value. */
const SHORTEST_LENGTH = 14;

export interface Batch {
  /** Its bytes in the records field, as [start, end). */
  start: number;
  end: number;
  header: BatchHeader | null;
  /** How many records can be read. With a problem, these are the ones before it. */
  count: number;
  problem: BatchProblem | null;
  /** Made one at a time, as 64 MiB can hold millions. */
  records(): Generator<KafkaRecord>;
  /** Good for `count` steps. Absent if there is no record to read. */
  cursor?: () => RecordCursor;
}

function problemOf(error: unknown): BatchProblem {
  if (error instanceof BatchProblem) return error;
  if (error instanceof BadBytes) return new BatchProblem('corrupt', `A record ${error.reason}`);
  throw error;
}

function* firstOf(count: number, cursor: RecordCursor): Generator<KafkaRecord> {
  for (let left = count; left > 0 && cursor.next(); left--) yield cursor.record();
}

/** Reads the entry at `start` of a records field. The next one starts at its `end`, which is always further on. */
export function readBatch(bytes: Uint8Array, start: number, decompress: Decompress): Batch {
  const batch: Batch = { start, end: bytes.length, header: null, count: 0, problem: null, *records() {} };
  try {
    const present = bytes.length - start;
    const length = int32At(bytes, start + LENGTH_AT);
    if (present >= LOG_OVERHEAD && length < SHORTEST_LENGTH)
      corrupt(`A batch cannot be ${length} bytes long, so the batches after it cannot be found`);
    if (present < LOG_OVERHEAD || present < LOG_OVERHEAD + length) {
      const whole = present < LOG_OVERHEAD ? '' : ` of ${counted(LOG_OVERHEAD + length, 'byte')}`;
      throw new BatchProblem('partial', `The data ends ${counted(present, 'byte')} into a batch${whole}`);
    }
    batch.end = start + LOG_OVERHEAD + length;
    const entry = bytes.subarray(start, batch.end);
    const magic = entry[MAGIC_AT] ?? 0;
    if (magic > 2) corrupt(`No record format has the magic byte ${magic}`);
    const format = magic === 2 ? RECORD_BATCH : MESSAGE_SET;
    batch.header = format.header(entry);
    const newCursor = format.open(entry, batch.header, decompress);
    const cursor = newCursor();
    batch.cursor = newCursor;
    batch.records = () => firstOf(batch.count, newCursor());
    while (cursor.next()) batch.count++;
  } catch (error) {
    batch.problem = problemOf(error);
  }
  return batch;
}

export function* readBatches(bytes: Uint8Array, decompress: Decompress): Generator<Batch> {
  for (let start = 0; start < bytes.length; ) {
    const batch = readBatch(bytes, start, decompress);
    yield batch;
    start = batch.end;
  }
}
