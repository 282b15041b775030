import type { BatchFacts } from '../capture/batch-facts.ts';
import { CODECS } from './batch.ts';

interface RecordCount {
  count: number;
  codecs: Set<string>;
  /** The transaction markers, which no consumer is given and which `count` leaves out. */
  markers: Record<'commit' | 'abort', number>;
}

/** Counts records from batch headers alone. A compressed message set of the old format counts as one. */
export function countRecords(batches: readonly BatchFacts[]): RecordCount {
  const markers = { commit: 0, abort: 0 };
  const codecs = new Set<string>();
  let count = 0;
  for (const batch of batches) {
    if (batch.attributes & 7) codecs.add(CODECS[batch.attributes & 7] ?? 'unknown codec');
    if (batch.marker && !batch.folded) markers[batch.marker]++;
    else count += batch.count;
  }
  return { count, codecs, markers };
}
