import { hash } from 'node:crypto';
import { MAX_COMPARED_BATCHES } from '../../shared/limits.ts';
import type { IdentifyContent } from '../../shared/records/read-batch-facts.ts';

/** Numbers contents in the order that they first appear. The hashes stay in memory. */
export function newContentIds(): IdentifyContent {
  let recent = new Map<string, number>();
  let older = new Map<string, number>();
  let last = 0;
  return (records) => {
    if (recent.size >= MAX_COMPARED_BATCHES) [older, recent] = [recent, new Map()];
    const key = hash('sha256', records, 'base64');
    const id = recent.get(key) ?? older.get(key) ?? ++last;
    recent.set(key, id);
    return id;
  };
}
