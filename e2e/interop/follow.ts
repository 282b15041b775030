import { openFile } from '../../main/engine/opened-file.ts';
import { listRecords, stepsOf } from '../../main/testing/records.ts';
import type { RecordStep } from '../../shared/api/record-list.ts';

/** The way of the first record in a capture file that passes the filter. */
export async function follow(file: string, filter: string): Promise<RecordStep[] | undefined> {
  const source = await openFile(file, { changed: () => {} });
  try {
    await source.settled();
    const [record] = listRecords(source.capture, filter).records;
    return record && (await stepsOf(source.capture, record));
  } finally {
    await source.close();
  }
}
