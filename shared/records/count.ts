import { int16At, int32At } from '../bytes.ts';
import { ATTRIBUTES_AT, CODECS, COUNT_AT, LENGTH_AT, LOG_OVERHEAD, MAGIC_AT } from './batch.ts';

/** Counts records from batch headers alone. A compressed message set of the old format counts as one. */
export function countRecords(records: Uint8Array, codecs: Set<string>): number {
  let count = 0;
  for (let at = 0; at + MAGIC_AT < records.length; ) {
    const end = at + LOG_OVERHEAD + int32At(records, at + LENGTH_AT);
    if (end <= at + MAGIC_AT || end > records.length) break;
    const batch = records[at + MAGIC_AT] === 2;
    const attributes = batch ? int16At(records, at + ATTRIBUTES_AT) : (records[at + MAGIC_AT + 1] ?? 0);
    if (attributes & 7) codecs.add(CODECS[attributes & 7] ?? 'unknown codec');
    count += batch ? Math.max(0, int32At(records, at + COUNT_AT)) : 1;
    at = end;
  }
  return count;
}
