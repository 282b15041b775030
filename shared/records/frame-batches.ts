import type { BatchFacts } from '../capture/batch-facts.ts';
import type { Decoded } from '../capture/decode.ts';
import type { Frame } from '../capture/frame.ts';
import { asBytes, type Struct } from '../protocol/value.ts';
import { walkStructs } from '../protocol/walk.ts';
import { type IdentifyContent, readBatchFacts } from './read-batch-facts.ts';

/**
 * The batches of each partition in a frame, by its struct in `decoded.body`, in the frame's order. They come from the
 * records or, in an export without them, from the notes. Whatever reads batches here works on both.
 */
export function batchesByPartition(
  { notes }: Frame,
  { body, layout }: Decoded,
  identify?: IdentifyContent,
): Map<Struct, BatchFacts[]> {
  const partitions = new Map<Struct, BatchFacts[]>();
  if (!layout) return partitions;
  walkStructs(body, layout.body, (struct) => {
    if (struct.Records === undefined) return;
    const records = asBytes(struct.Records);
    const noted = notes?.batches?.[partitions.size] ?? [];
    partitions.set(struct, records?.length ? [...readBatchFacts(records, identify)] : noted);
  });
  return partitions;
}
