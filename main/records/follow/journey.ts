// Follows one record through a capture: who sent it, what the broker answered, who fetched it and who committed
// past it. `sightings.ts` finds the records that equal it, and `same-record.ts` those that are it.
import type { RecordJourney } from '../../../shared/api/record-list.ts';
import { decodeFrame } from '../../../shared/capture/decode.ts';
import { isRefusal } from '../../../shared/capture/fault.ts';
import { printable } from '../../../shared/format.ts';
import type { Capture } from '../../capture/capture.ts';
import { clusterOf } from '../cluster-of.ts';
import { type CarriedRecord, rowFacts } from '../listed-record.ts';
import { transactionEnd } from '../transaction-end.ts';
import { ConsumerProgress, type RowStep } from './consumer-progress.ts';
import { faultAt, isWithheld } from './fault-at.ts';
import { resendOf, sameRecord } from './same-record.ts';
import { findSightings, type Sighting, sightingOf } from './sightings.ts';

const MAX_STEPS = 500;
const READ_COMMITTED = 1;

function sameClusterAs(capture: Capture, connection: number): (row: number) => boolean {
  const cluster = clusterOf(capture, connection);
  const known = new Map([[connection, true]]);
  return (row) => {
    const other = capture.index.connection[row] ?? 0;
    const same = known.get(other) ?? clusterOf(capture, other) === cluster;
    known.set(other, same);
    return same;
  };
}

function* sendSteps(capture: Capture, sends: Sighting[]): Generator<RowStep> {
  for (const [at, send] of sends.entries()) {
    const { row, partner, outcome, error, logOffset } = send;
    const earlier = sends[at - 1];
    yield { kind: 'produced', row, outcome, resend: earlier ? resendOf(capture, earlier, send) : null };
    if (outcome === 'acknowledged') yield { kind: 'acknowledged', row: partner, offset: logOffset };
    const fault = faultAt(capture, partner);
    if (error) yield { kind: 'failed', row: partner, error, injected: !!fault && isRefusal(fault) };
  }
  const last = sends.at(-1);
  const end = last?.transaction && transactionEnd(capture, last.row, last.transaction);
  if (end) yield { kind: 'transaction-ended', ...end };
}

function asksForCommitted(capture: Capture, requestRow: number): boolean {
  const request = capture.frameAt(requestRow);
  return !!request && decodeFrame(request).body.IsolationLevel === READ_COMMITTED;
}

function* fetchSteps(capture: Capture, fetches: Sighting[], progress: ConsumerProgress): Generator<RowStep> {
  const served = new Set<string>();
  for (const { row, outcome, logOffset, aborted, connection, partner, deliveryCount = 1 } of fetches) {
    if (outcome === 'skipped') continue;
    const [first, ...others] = progress.groupsOf(row);
    const group = first === undefined || others.length > 0 ? null : printable(first);
    // Consumers that have nothing to do with each other may share a client id.
    const consumer = group === null ? `connection ${connection}` : `group ${group}`;
    const dropped = aborted && asksForCommitted(capture, partner);
    const again = served.has(consumer) || deliveryCount > 1;
    yield { kind: 'fetched', row, offset: logOffset ?? '', group, again, aborted, dropped };
    if (!dropped && !isWithheld(capture, row)) served.add(consumer);
  }
}

/** Yields wherever it may be paused. */
export function* followRecord(followed: CarriedRecord): Generator<void, RecordJourney> {
  const { frame, set } = followed.carried;
  const { capture } = frame;
  const own = sightingOf(followed);
  const inCluster = sameClusterAs(capture, own.connection);
  const { sightings, complete } = yield* findSightings(followed, own, inCluster);
  const { sends, fetches } = yield* sameRecord(capture, own, sightings);

  const offsets = [...new Set([...sends, ...fetches].flatMap(({ logOffset }) => logOffset ?? []))].map(
    BigInt,
  );
  const progress = new ConsumerProgress(capture, set, offsets, (sends[0] ?? fetches[0] ?? own).row);
  for (let row = 0, end = capture.index.rows; row < end; row++) {
    if (!progress.wants(row) || !inCluster(row)) continue;
    progress.read(row);
    yield;
  }

  const steps = [...sendSteps(capture, sends), ...fetchSteps(capture, fetches, progress), ...progress.steps]
    .sort((one, other) => one.row - other.row)
    .map((step) => ({
      ...step,
      ...rowFacts(capture, step.row),
      withheld: isWithheld(capture, step.row),
    }));
  const start = steps[0]?.time ?? 0;
  return {
    steps: steps.slice(0, MAX_STEPS).map((step) => ({ ...step, after: step.time - start })),
    complete: complete && steps.length <= MAX_STEPS,
  };
}
