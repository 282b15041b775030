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

/** How a batch's records end. */
interface Ending {
  count: number;
  problem: BatchProblem | null;
}

function problemOf(error: unknown): BatchProblem {
  if (error instanceof BatchProblem) return error;
  if (error instanceof BadBytes) return new BatchProblem('corrupt', `A record ${error.reason}`);
  throw error;
}

/** One pass over the records of a batch that can be read. */
export class RecordWalk {
  readonly cursor: RecordCursor;
  /** The current record's place in its batch. */
  index = -1;

  private readonly ended: (ending: Ending) => void;

  constructor(cursor: RecordCursor, ended: (ending: Ending) => void) {
    this.cursor = cursor;
    this.ended = ended;
  }

  /** False after the last record, and at bad bytes. */
  next(): boolean {
    let problem: BatchProblem | null = null;
    try {
      if (this.cursor.next()) {
        this.index++;
        return true;
      }
    } catch (error) {
      problem = problemOf(error);
    }
    this.ended({ count: this.index + 1, problem });
    return false;
  }
}

/** `count` and `problem` cost a walk, unless one has reached the end. So a search asks for them after its own. */
export class Batch {
  /** Its bytes in the records field, as [start, end). */
  readonly start: number;
  readonly end: number;
  readonly header: BatchHeader | null = null;

  private readonly newCursor: (() => RecordCursor) | undefined;
  private ending: Ending | undefined;

  constructor(bytes: Uint8Array, start: number, decompress: Decompress) {
    this.start = start;
    this.end = bytes.length;
    try {
      this.end = endOfEntry(bytes, start);
      const entry = bytes.subarray(start, this.end);
      const magic = entry[MAGIC_AT] ?? 0;
      if (magic > 2) corrupt(`No record format has the magic byte ${magic}`);
      const format = magic === 2 ? RECORD_BATCH : MESSAGE_SET;
      this.header = format.header(entry);
      this.newCursor = format.open(entry, this.header, decompress);
    } catch (error) {
      this.ending = { count: 0, problem: problemOf(error) };
    }
  }

  /** How many records can be read. With a problem, these are the ones before it. */
  get count(): number {
    return this.readToEnd()?.count ?? 0;
  }

  get problem(): BatchProblem | null {
    return this.readToEnd()?.problem ?? null;
  }

  /** Undefined if the batch could not be opened. */
  walk(): RecordWalk | undefined {
    return (
      this.newCursor &&
      new RecordWalk(this.newCursor(), (ending) => {
        this.ending ??= ending;
      })
    );
  }

  /** Made one at a time, as 64 MiB can hold millions. */
  *records(): Generator<KafkaRecord> {
    for (const walk = this.walk(); walk?.next(); ) yield walk.cursor.record();
  }

  private readToEnd(): Ending | undefined {
    const walk = this.ending ? undefined : this.walk();
    while (walk?.next());
    return this.ending;
  }
}

function endOfEntry(bytes: Uint8Array, start: number): number {
  const present = bytes.length - start;
  const length = int32At(bytes, start + LENGTH_AT);
  if (present >= LOG_OVERHEAD && length < SHORTEST_LENGTH)
    corrupt(`A batch cannot be ${length} bytes long, so the batches after it cannot be found`);
  if (present < LOG_OVERHEAD || present < LOG_OVERHEAD + length) {
    const whole = present < LOG_OVERHEAD ? '' : ` of ${counted(LOG_OVERHEAD + length, 'byte')}`;
    throw new BatchProblem('partial', `The data ends ${counted(present, 'byte')} into a batch${whole}`);
  }
  return start + LOG_OVERHEAD + length;
}

/** Reads the entry at `start` of a records field. The next one starts at its `end`, which is always further on. */
export function readBatch(bytes: Uint8Array, start: number, decompress: Decompress): Batch {
  return new Batch(bytes, start, decompress);
}

export function* readBatches(bytes: Uint8Array, decompress: Decompress): Generator<Batch> {
  for (let start = 0; start < bytes.length; ) {
    const batch = readBatch(bytes, start, decompress);
    yield batch;
    start = batch.end;
  }
}
