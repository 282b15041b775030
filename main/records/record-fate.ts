// What the frames around a batch show of its records: their offsets, errors and transactions.

import { rangeOf } from '../../shared/bytes.ts';
import { LABEL } from '../../shared/capture/frame.ts';
import { API } from '../../shared/protocol/api-keys.ts';
import { errorName } from '../../shared/protocol/error-codes.ts';
import { scanFetchRequest } from '../../shared/protocol/scan-fetch.ts';
import { asNumber, asStructs } from '../../shared/protocol/value.ts';
import type { KafkaRecord } from '../../shared/records/batch.ts';
import type { RecordFate } from '../../shared/records/fate.ts';
import { readBatchFacts } from '../../shared/records/read-batch-facts.ts';
import type { RecordSet } from '../../shared/records/record-sets.ts';
import { assignedOffset, type CarriedBatch } from '../capture/frame-batches.ts';
import { ROW } from '../capture/row-index.ts';
import { transactionEnd } from './transaction-end.ts';

/** `index` is the record's place in its batch. */
export type FateOf = (record: KafkaRecord, index: number) => RecordFate;

/** How far back a session's requests are searched for the one that last named a partition (KIP-227). */
const LOOK_BACK = { requests: 20, rows: 100_000 };

const abortedBySet = new WeakMap<RecordSet, Set<string>>();

/** The base offsets of a fetched set's aborted batches, as its own markers or the broker's list show them. */
function abortedBatches(set: RecordSet): Set<string> {
  const known = abortedBySet.get(set);
  if (known) return known;
  const aborted = new Set<string>();
  const unended = new Map<string, string[]>();
  const lastMarkers = new Map<string, bigint>();
  for (const { producer, marker, offset } of readBatchFacts(set.bytes)) {
    if (!producer) continue;
    const offsets = unended.get(producer.id) ?? [];
    unended.set(producer.id, offsets);
    if (marker) lastMarkers.set(producer.id, BigInt(offset));
    else offsets.push(offset);
    for (const ended of marker ? offsets.splice(0) : []) if (marker === 'abort') aborted.add(ended);
  }
  for (const { ProducerId, FirstOffset } of asStructs(set.fields.AbortedTransactions)) {
    const id = String(ProducerId);
    if (typeof FirstOffset !== 'bigint' || FirstOffset <= (lastMarkers.get(id) ?? -1n)) continue;
    for (const offset of unended.get(id) ?? []) if (BigInt(offset) >= FirstOffset) aborted.add(offset);
  }
  abortedBySet.set(set, aborted);
  return aborted;
}

/** The offset that the consumer asked for, or 0 if that is not known. */
function fetchOffset({ frame: { capture, partner }, set }: CarriedBatch): number {
  const { index, topics } = capture;
  const isWanted = ({ topic, partition }: { topic: string; partition: number }): boolean =>
    partition === set.partition && topics.nameOf(topic) === topics.nameOf(set.topic);
  let left = LOOK_BACK.requests;
  for (let row = partner; row >= Math.max(0, partner - LOOK_BACK.rows) && left > 0; row--) {
    const isFetch = index.apiKey[row] === API.Fetch && !index.has(row, ROW.response);
    const frame = isFetch && index.connection[row] === index.connection[partner] && capture.frameAt(row);
    if (!frame) continue;
    const request = scanFetchRequest(rangeOf(frame.bytes), frame.version);
    const asked = request?.partitions.find(isWanted);
    if (asked || !request || request.sessionEpoch <= 0) return asked?.offset ?? 0;
    left--;
  }
  return 0;
}

/** How often a share consumer's record has been delivered; undefined if this consumer did not acquire it. */
export function deliveryCount({ fields }: RecordSet, offset: bigint): number | undefined {
  const range = asStructs(fields.AcquiredRecords).find(
    ({ FirstOffset, LastOffset }) => offset >= Number(FirstOffset) && offset <= Number(LastOffset),
  );
  return asNumber(range?.DeliveryCount);
}

function fetchedFate(carried: CarriedBatch): FateOf {
  const { set, batch, start } = carried;
  const aborted = !!batch.header?.transactional && abortedBatches(set).has(String(batch.header.offset));
  const isShared = set.fields.AcquiredRecords !== undefined;
  // A broker starts with the batch that holds the offset.
  const first = start === 0 && !isShared ? fetchOffset(carried) : 0;
  return ({ offset }) => {
    const delivered = isShared ? deliveryCount(set, offset) !== undefined : offset >= first;
    return { logOffset: String(offset), outcome: delivered ? 'delivered' : 'skipped', error: null, aborted };
  };
}

function producedFate(carried: CarriedBatch): FateOf {
  const { frame, set, batch } = carried;
  const { capture, row } = frame;
  const code = asNumber(frame.answerTo(set)?.ErrorCode);
  const silent = (capture.index.labels[row] ?? 0) & LABEL['no-response-expected'] ? 'acks-0' : 'unanswered';
  const outcome = code === undefined ? silent : code === 0 ? 'acknowledged' : 'failed';
  const producer = batch.header?.transactional && batch.header.producer;
  const aborted = !!producer && transactionEnd(capture, row, producer)?.committed === false;
  const base = assignedOffset(carried);
  return (_, index) => ({
    logOffset: base === undefined ? null : String(base + BigInt(index)),
    outcome,
    error: code ? errorName(code) : null,
    aborted,
  });
}

export function fatesIn(carried: CarriedBatch): FateOf {
  return carried.frame.produced ? producedFate(carried) : fetchedFate(carried);
}
