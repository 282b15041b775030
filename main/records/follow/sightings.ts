// A *sighting* is one passing of a record whose key, value and headers equal those of the followed one, in its
// partition. Equal records are common, so `same-record.ts` decides which of them are that very record.

import { equalTo } from '../../../shared/filter/bytes-tests.ts';
import {
  type BatchHeader,
  type KafkaRecord,
  type PayloadSpan,
  spanOf,
} from '../../../shared/records/batch.ts';
import type { RecordFate } from '../../../shared/records/fate.ts';
import type { RecordSet } from '../../../shared/records/record-sets.ts';
import { FrameBatches, mayCarryRecords } from '../../capture/frame-batches.ts';
import type { CarriedRecord } from '../listed-record.ts';
import { deliveryCount, type FateOf, fatesIn } from '../record-fate.ts';

/** For each kind of likeness, so that look-alikes cannot crowd out the record itself. */
const MAX_SIGHTINGS = 2000;

export interface Sighting extends RecordFate {
  row: number;
  time: number;
  /** The row of its frame's request or response, or -1. */
  partner: number;
  produced: boolean;
  connection: number;
  client: string | null;
  timestamp: number | null;
  /** Its place in its batch, and the batch's count. */
  position: string;
  /** An idempotent producer's id and epoch. */
  producer: string | undefined;
  /** That, with the record's own sequence number. */
  sequence: string | undefined;
  transaction: BatchHeader['producer'];
  deliveryCount: number | undefined;
}

export function sightingOf({ carried, index, record, fate }: CarriedRecord): Sighting {
  const { capture, row, partner, produced } = carried.frame;
  const { header, count } = carried.batch;
  // Compaction leaves holes in a stored batch, and sequence numbers follow the offsets.
  const delta = header?.magic === 2 ? Number(record.offset - header.offset) : index;
  const producer = header?.producer ? `${header.producer.id} ${header.producer.epoch}` : undefined;
  return {
    ...fate,
    row,
    time: capture.index.time[row] ?? 0,
    partner,
    produced,
    connection: capture.index.connection[row] ?? 0,
    client: capture.clientIdAt(row),
    timestamp: record.timestamp,
    position: `${index} of ${count}`,
    producer,
    sequence: producer && `${producer} ${(header?.producer?.sequence ?? 0) + delta}`,
    transaction: header?.transactional ? header.producer : null,
    deliveryCount: deliveryCount(carried.set, record.offset),
  };
}

function sameAs(bytes: Uint8Array | null): (span: PayloadSpan) => boolean {
  return bytes ? equalTo(bytes) : ({ length }) => length < 0;
}

function sameHeaders(ones: KafkaRecord['headers'], others: KafkaRecord['headers']): boolean {
  return (
    ones.length === others.length &&
    ones.every(({ key, value }, at) => key === others[at]?.key && sameAs(value)(spanOf(others[at].value)))
  );
}

/** Yields wherever it may be paused. The followed record's own sighting is `own`, and is always among them. */
export function* findSightings(
  followed: CarriedRecord,
  own: Sighting,
  inCluster: (row: number) => boolean,
): Generator<void, { sightings: Sighting[]; complete: boolean }> {
  const { capture } = followed.carried.frame;
  const { topic, partition } = followed.carried.set;
  const inPartition = (set: RecordSet): boolean => set.partition === partition && set.topic === topic;
  const [sameKey, sameValue] = [sameAs(followed.record.key), sameAs(followed.record.value)];
  const sightings: Sighting[] = [];
  const room = { exact: MAX_SIGHTINGS, timestamp: MAX_SIGHTINGS, position: MAX_SIGHTINGS };
  for (let row = 0, end = capture.index.rows; row < end; row++) {
    if (!mayCarryRecords(capture, row) || !inCluster(row)) continue;
    yield;
    for (const carried of new FrameBatches(capture, row).batches(inPartition)) {
      yield;
      const walk = carried.batch.header?.control ? undefined : carried.batch.walk();
      let fateOf: FateOf | undefined;
      while (walk?.next()) {
        const { cursor, index } = walk;
        if (!sameKey(cursor.key) || !sameValue(cursor.value)) continue;
        if (row === own.row && carried.start === followed.carried.start && index === followed.index) {
          sightings.push(own);
          continue;
        }
        const record = cursor.record();
        if (!sameHeaders(record.headers, followed.record.headers)) continue;
        fateOf ??= fatesIn(carried);
        const seen = sightingOf({ carried, index, record, fate: fateOf(record, index) });
        const likeness = likenessOf(seen, own);
        if (likeness && room[likeness]-- > 0) sightings.push(seen);
      }
    }
  }
  return { sightings, complete: Object.values(room).every((left) => left >= 0) };
}

function likenessOf(one: Sighting, other: Sighting): 'exact' | 'timestamp' | 'position' | undefined {
  if (one.logOffset !== null && one.logOffset === other.logOffset) return 'exact';
  if (one.sequence !== undefined && one.sequence === other.sequence) return 'exact';
  if (one.timestamp !== null && one.timestamp === other.timestamp) return 'timestamp';
  return one.position === other.position ? 'position' : undefined;
}
