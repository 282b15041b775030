import type { BatchFacts } from '../capture/batch-facts.ts';
import { CODECS } from './batch.ts';

/** Counts records from batch headers alone. A compressed message set of the old format counts as one. */
export function countRecords(batches: readonly BatchFacts[]): { count: number; codecs: Set<string> } {
  const codecs = new Set<string>();
  let count = 0;
  for (const batch of batches) {
    if (batch.attributes & 7) codecs.add(CODECS[batch.attributes & 7] ?? 'unknown codec');
    count += batch.count;
  }
  return { count, codecs };
}
