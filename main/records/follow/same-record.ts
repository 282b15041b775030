// Which sightings are one record: its sends, and the fetches of what those wrote.
import type { Capture } from '../../capture/capture.ts';
import { isWithheld } from './fault-at.ts';
import type { Sighting } from './sightings.ts';

/** librdkafka's `message.timeout.ms`, which is longer than Java's `delivery.timeout.ms`. */
const LONGEST_RETRY_MS = 300_000;

/** Whether a fetched record is what a send wrote. A send that failed or got no answer may have written it too. */
function wrote(send: Sighting, fetched: Sighting): boolean {
  if (fetched.row < send.row) return false;
  if (send.logOffset !== null) return send.logOffset === fetched.logOffset;
  if (send.sequence !== fetched.sequence) return false;
  return (
    send.sequence !== undefined ||
    (send.timestamp !== null && send.timestamp === fetched.timestamp && send.position === fetched.position)
  );
}

/** Without a sequence number, only a client that had reason to doubt its first send is taken to repeat it. */
export function resendOf(capture: Capture, first: Sighting, later: Sighting): 'certain' | 'likely' | null {
  if (later.row <= first.row) return null;
  if (first.producer !== undefined && first.producer === later.producer)
    return first.sequence === later.sequence ? 'certain' : null;
  if (later.time - first.time > LONGEST_RETRY_MS) return null;
  if (first.client !== later.client || first.outcome === 'acks-0') return null;
  const answered = first.partner >= 0 && first.partner < later.row && !isWithheld(capture, first.partner);
  const doubted = answered ? first.outcome === 'failed' : first.connection !== later.connection;
  const alike = first.timestamp === later.timestamp || first.position === later.position;
  return doubted && alike ? 'likely' : null;
}

/** Of several equal records that were in flight, the one that fits best; else the first. */
function nextSend(capture: Capture, send: Sighting, sends: Sighting[]): Sighting | undefined {
  const rank = ({ sequence, timestamp, position }: Sighting): number =>
    (sequence !== undefined && sequence === send.sequence ? 4 : 0) +
    (timestamp === send.timestamp ? 2 : 0) +
    (position === send.position ? 1 : 0);
  return sends
    .filter((later) => resendOf(capture, send, later))
    .sort((one, other) => rank(other) - rank(one))[0];
}

/** Each in the capture's order. Yields wherever it may be paused. */
export function* sameRecord(
  capture: Capture,
  own: Sighting,
  sightings: Sighting[],
): Generator<void, { sends: Sighting[]; fetches: Sighting[] }> {
  const allSends = sightings.filter(({ produced }) => produced);
  const writersOf = (fetched: Sighting): Sighting[] => {
    const writers = allSends.filter((send) => wrote(send, fetched));
    const acknowledged = writers.filter(({ logOffset }) => logOffset !== null);
    return acknowledged.length > 0 ? acknowledged : writers;
  };
  const sends = own.produced ? [own] : writersOf(own).slice(-1);
  for (const earlier of allSends.toReversed()) {
    const [first] = sends;
    if (first && resendOf(capture, earlier, first) && nextSend(capture, earlier, allSends) === first)
      sends.unshift(earlier);
    yield;
  }
  for (let last = sends.at(-1); last; yield) {
    last = nextSend(capture, last, allSends);
    if (last) sends.push(last);
  }
  const fetches: Sighting[] = [];
  for (const seen of sightings) {
    if (seen.produced) continue;
    const isOwnOffset = !own.produced && seen.logOffset === own.logOffset;
    if (isOwnOffset || writersOf(seen).some((send) => sends.includes(send))) fetches.push(seen);
    yield;
  }
  return { sends, fetches };
}
