import crc32c from 'crc-32/crc32c.js';
import type { BatchFacts } from '../../capture/batch-facts.ts';
import { layoutOf } from '../../capture/frame-layout.ts';
import { FOUND, scanFrame } from '../../protocol/scan.ts';
import type { TopicNames } from '../../protocol/subjects.ts';
import { asNumber, asStructs } from '../../protocol/value.ts';
import { batchesByPartition } from '../../records/frame-batches.ts';
import { countRecords } from '../../records/read-batch-facts.ts';
import type { LazyFrame } from '../analyser.ts';

/** What one Produce request holds for one partition. */
export interface Write {
  topic: string;
  partition: number;
  /** The first batch, which since Kafka 0.11 is the only one. Undefined in a recording without records. */
  batch: BatchFacts | undefined;
  /** Undefined where `batch` is. */
  records: number | undefined;
}

/** With `identify`, each batch has a `contentId`, which costs a pass over its records. */
export function writesOf({ frame, decoded }: LazyFrame, topics: TopicNames, identify = false): Write[] {
  const batchesOf = batchesByPartition(frame, decoded, identify ? (bytes) => crc32c.buf(bytes) : undefined);
  return asStructs(decoded.body.TopicData).flatMap((topic) =>
    asStructs(topic.PartitionData).map((partition) => {
      const batches = batchesOf.get(partition) ?? [];
      return {
        topic: topics.of(topic) ?? '',
        partition: asNumber(partition.Index) ?? -1,
        batch: batches[0],
        records: batches[0] && batches.reduce((total, { count }) => total + count, 0),
      };
    }),
  );
}

/** Infinity if the capture does not tell. An ordinary request is not decoded. */
export function recordsIn(request: LazyFrame, topics: TopicNames): number {
  const { apiKey, version, direction, labels, notes } = request.frame;
  const { source, start, end } = request.range;
  const layout = layoutOf(apiKey, version, direction, labels);
  let total = 0;
  const records = (from: number, to: number): void => {
    total += countRecords(source, from, to) ?? Infinity;
  };
  if (layout && !notes && !(scanFrame(source, layout, start, end, { records }).found & FOUND.malformed))
    return total;
  return writesOf(request, topics).reduce((sum, write) => sum + (write.records ?? Infinity), 0);
}

/** Equal for a write and its retry. Undefined if the capture does not tell what was written. */
export function identityOf({ topic, partition, batch }: Write, restamps: boolean): string | undefined {
  if (batch?.contentId === undefined) return undefined;
  return [topic, partition, batch.size, batch.contentId, restamps ? '' : batch.firstTimestamp].join(' ');
}
