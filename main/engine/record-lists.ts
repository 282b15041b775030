// The engine's questions about the records of a whole capture. Nothing is read before the first of them.
import type {
  FoundRecord,
  RecordJourney,
  RecordListPage,
  RecordPlace,
} from '../../shared/api/record-list.ts';
import { jsonPieces } from '../../shared/describe/json-pieces.ts';
import type { RowQuery } from '../../shared/describe/rows.ts';
import { formatBytes } from '../../shared/format.ts';
import { MAX_COPIED_RECORD_BYTES } from '../../shared/limits.ts';
import { unsearchedSentences } from '../../shared/records/unsearched.ts';
import { UserError } from '../../shared/user-error.ts';
import type { Capture } from '../capture/capture.ts';
import { CaptureFilter } from '../capture/capture-filter.ts';
import type { LogTarget } from '../capture/log-writer.ts';
import { inSlices } from '../capture/slices.ts';
import { writeWholeFile } from '../capture/whole-file.ts';
import { followRecord } from '../records/follow/journey.ts';
import { FrameRecords } from '../records/frame-records.ts';
import { carriedRecordJson, passingRecords } from '../records/listed-record.ts';
import { RecordIndex } from '../records/record-index.ts';
import { foundRecord } from '../records/record-terms.ts';

const MAX_KEPT_INDEXES = 4;
const WRITTEN_LENGTH = 256 * 1024;

/** Writes the matches as JSON lines, and returns how many there were. It yields wherever it may be paused. */
function* writeMatches(
  capture: Capture,
  query: RowQuery,
  write: (text: string) => void,
): Generator<void, number> {
  const filter = new CaptureFilter(capture, query);
  const end = Math.min(query.until ?? Infinity, capture.index.rows);
  let [records, text] = [0, ''];
  for (let row = query.from ?? 0; row < end; row++) {
    const choice = filter.recordsOf(row);
    yield;
    if (!choice) continue;
    for (const carried of filter.open(row).batches()) {
      for (const found of passingRecords(filter, carried, choice)) {
        for (const piece of jsonPieces(carriedRecordJson(found))) text += piece;
        text += '\n';
        records++;
        if (text.length < WRITTEN_LENGTH) continue;
        write(text);
        text = '';
        yield;
      }
      yield;
    }
  }
  if (records === 0)
    throw new UserError(['No record matches.', ...unsearchedSentences(filter.unsearched)].join(' '));
  write(text);
  return records;
}

export class RecordLists {
  private readonly capture: Capture;
  private readonly indexes = new Map<string, RecordIndex>();
  private readonly frames: FrameRecords;
  private following = 0;

  constructor(capture: Capture, frames = new FrameRecords(capture)) {
    this.frames = frames;
    this.capture = capture;
  }

  page(query: RowQuery, start: number, count: number): RecordListPage {
    const { connection, client, filter = '', from, until } = query;
    const key = JSON.stringify([connection, client, filter, from]);
    const index = this.indexes.get(key) ?? new RecordIndex(this.capture, query);
    this.indexes.delete(key);
    this.indexes.set(key, index);
    for (const oldest of [...this.indexes.keys()].slice(0, -MAX_KEPT_INDEXES)) this.indexes.delete(oldest);
    return index.page(start, count, until);
  }

  async found(place: RecordPlace): Promise<FoundRecord | null> {
    const found = await this.frames.recordAt(place);
    return found ? foundRecord(found) : null;
  }

  async follow(place: RecordPlace): Promise<RecordJourney | null> {
    const turn = ++this.following;
    const found = await this.frames.recordAt(place);
    return (found && (await inSlices(followRecord(found), () => turn === this.following))) ?? null;
  }

  async json(query: RowQuery): Promise<{ text: string; records: number }> {
    let text = '';
    const records = await inSlices(
      writeMatches(this.capture, query, (more) => {
        text += more;
        if (text.length > MAX_COPIED_RECORD_BYTES)
          throw new UserError(
            `The matches are over ${formatBytes(MAX_COPIED_RECORD_BYTES)} of JSON: export them to a file`,
          );
      }),
    );
    return { text, records: records ?? 0 };
  }

  write(query: RowQuery, target: LogTarget, signal: AbortSignal): Promise<void> {
    return writeWholeFile(target, async (write) => {
      await inSlices(writeMatches(this.capture, query, write), () => !signal.aborted);
      signal.throwIfAborted();
    });
  }
}
