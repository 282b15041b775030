// Why a consumer of an existing topic gets no records, or not those that it asked for. Each rule gives one finding
// for a client and a topic, however many partitions show it.
import { counted, formatDuration, listed } from '../../format.ts';
import { brokerSetting, phrase, phrases } from '../../options/phrase.ts';
import { ERROR } from '../../protocol/error-codes.ts';
import type { AnalyserFinding } from '../analyser.ts';
import { settingOf } from '../client-settings.ts';
import { familyOf } from '../clients.ts';
import { frameIds, quoted, sentences, shellWord } from '../words.ts';
import { LONG_WAIT_MS } from './follow-fetches.ts';
import { connectionsOf, lengthOf, type OutOfRange, type Position, type Reader } from './state.ts';

const MAX_DESCRIBED_PARTITIONS = 3;

function describeEach<Item>(items: Item[], describe: (item: Item) => string): string {
  const rest = items.length - MAX_DESCRIBED_PARTITIONS;
  return sentences(
    ...items.slice(0, MAX_DESCRIBED_PARTITIONS).map(describe),
    rest > 0 && `It is similar in ${counted(rest, 'more partition')}.`,
  );
}

function startedAtEnd(
  { topic, wait, firstRecord, moved }: Reader,
  positions: Position[],
): AnalyserFinding | undefined {
  if (firstRecord || moved || !wait) return undefined;
  const skipping = positions.flatMap(({ startAtEnd, partition, logStartOffset, responseId }) =>
    startAtEnd && responseId > 0 && startAtEnd.offset > Math.max(0, logStartOffset)
      ? { ...startAtEnd, partition, logStartOffset }
      : [],
  );
  const [first] = skipping;
  const fetch = first?.frames.at(-1);
  if (!first || !fetch || wait.last.time - fetch.time < LONG_WAIT_MS) return undefined;
  const skipped = skipping.reduce((sum, each) => sum + each.offset - Math.max(0, each.logStartOffset), 0);
  return {
    rule: 'started-at-end',
    severity: 'warning',
    // Before Fetch v5 nothing shows where the log starts, so retention may have emptied it.
    certainty: first.logStartOffset < 0 ? 'possible' : 'certain',
    summary: `Group ${quoted(first.group)} had no committed offset in ${quoted(topic)}, so it started at the end and has read nothing.`,
    evidence: sentences(
      `OffsetFetch found no offset, and the client fetched from the end of the log: ${listed(skipping.map(({ partition, offset }) => `offset ${offset} of partition ${partition}`))}.`,
      `That leaves up to ${counted(skipped, 'record')} unread. No new one came in ${formatDuration(wait.last.time - fetch.time)}.`,
    ),
    fix: phrase`To read the records that are already there, set ${settingOf(fetch.history, 'fromStart')}. That counts only while the group has no committed offset: if it has one by now, stop its members and reset it, or take a new group id. If only new records are wanted, nothing is wrong.`,
    command: `kafka-consumer-groups.sh --bootstrap-server BROKER --group ${shellWord(first.group)} --topic ${shellWord(topic)} --reset-offsets --to-earliest --dry-run`,
    frames: frameIds(...first.frames, wait.last),
    histories: connectionsOf(fetch, wait.last),
  };
}

/** Whether the client went back to the start of the log from past its end, and so passed over nothing. */
function lostNothing({ offset, reset }: OutOfRange): boolean {
  return (
    !!reset && reset.offset >= 0 && reset.offset < offset && reset.offset <= Math.max(0, reset.logStartOffset)
  );
}

function describeReset({ partition, offset, reset }: OutOfRange & { partition: number }): string {
  const refused = `In partition ${partition}, a Fetch from offset ${offset} got OFFSET_OUT_OF_RANGE`;
  if (!reset) return `${refused}, and the capture shows no Fetch from another offset.`;
  if (reset.offset < 0) return `${refused}. The client went on, but a gap hides from where.`;
  const { offset: to, highWatermark, logStartOffset } = reset;
  if (to > offset) {
    const kept = logStartOffset < 0 ? 0 : to - logStartOffset;
    const stillThere = kept > 0 ? `, ${kept.toLocaleString('en-US')} of them still in the log` : '';
    return `${refused}. The client went on from ${to}, which skips up to ${counted(to - offset, 'record')}${stillThere}.`;
  }
  if (highWatermark < 0) return `${refused}. The client went back to ${to}.`;
  const passed = logStartOffset < 0 ? 0 : to - logStartOffset;
  const effects = [
    highWatermark > to && `reads up to ${counted(highWatermark - to, 'record')}, perhaps for the second time`,
    passed > 0 && `skips the ${counted(passed, 'record')} before that`,
  ].filter(Boolean);
  return `${refused}, as the log ends at ${highWatermark}. The client went back to ${to}${effects.length > 0 ? `, so it ${effects.join(' and ')}` : ''}.`;
}

function offsetOutOfRange({ topic }: Reader, positions: Position[]): AnalyserFinding | undefined {
  const all = positions.flatMap(({ outOfRange, partition }) =>
    outOfRange ? { ...outOfRange, partition } : [],
  );
  const [one] = all;
  if (!one) return undefined;
  const { history } = one.first;
  const isBehind = one.reset && one.reset.offset >= 0 ? one.reset.offset > one.offset : undefined;
  const behind = phrase`If the consumer fell behind, records were deleted before it read them: raise the topic's ${brokerSetting('retention.ms')} or ${brokerSetting('retention.bytes')}, or consume sooner.`;
  const ahead =
    'An offset past the end comes from a topic that was recreated or truncated, from another cluster, or from a wrong seek.';
  return {
    rule: 'offset-out-of-range',
    severity: all.every(lostNothing) ? 'warning' : 'error',
    resolved: all.every(({ reset }) => reset),
    certainty: 'certain',
    explains: [ERROR.OFFSET_OUT_OF_RANGE],
    summary: `The consumer asked for an offset that ${quoted(topic)} does not have.`,
    evidence: describeEach(all, describeReset),
    fix: phrases(
      isBehind !== false && behind,
      isBehind !== true && ahead,
      phrase`Where the client goes on is decided by ${settingOf(history, 'offsetReset')}.`,
    ),
    frames: frameIds(one.first, one.last, one.reset?.mark),
    histories: connectionsOf(one.first, ...all.map(({ last }) => last)),
  };
}

function openTransaction({ topic }: Reader, positions: Position[]): AnalyserFinding | undefined {
  const stalls = positions
    .flatMap(({ longStall, partition }) => (longStall ? { ...longStall, partition } : []))
    .sort((one, other) => Number(!!one.ended) - Number(!!other.ended));
  const [one] = stalls;
  if (!one) return undefined;
  return {
    rule: 'open-transaction',
    severity: 'warning',
    resolved: one.ended !== undefined,
    certainty: 'certain',
    summary: `An open transaction in ${quoted(topic)} holds back a \`read_committed\` consumer.`,
    evidence: describeEach(stalls, (stall) =>
      sentences(
        `In partition ${stall.partition}, the last stable offset stayed at ${stall.offset} for ${formatDuration(lengthOf(stall))}, with the high watermark at ${stall.highWatermark}.`,
        stall.ended && 'Then the transaction ended.',
      ),
    ),
    fix: phrase`Find the producer whose transaction starts at offset ${String(one.offset)}, and have it commit or abort sooner. If it has died, the broker aborts the transaction after that producer's \`transaction.timeout.ms\`. With ${settingOf(one.first.history, 'readUncommitted')} the consumer does not wait, but it also gets aborted records.`,
    command: `kafka-transactions.sh --bootstrap-server BROKER describe-producers --topic ${shellWord(topic)} --partition ${one.partition}`,
    frames: frameIds(one.first, one.last, one.ended),
    histories: connectionsOf(one.first, ...stalls.map(({ last }) => last)),
  };
}

function stuck({ topic }: Reader, positions: Position[]): AnalyserFinding | undefined {
  const runs = positions.flatMap(({ longRefetch, partition, offset }) =>
    longRefetch ? { ...longRefetch, partition, movedOn: offset > longRefetch.offset } : [],
  );
  const one = runs.find(({ movedOn }) => !movedOn) ?? runs[0];
  if (!one) return undefined;
  return {
    rule: 'consumer-stuck',
    severity: 'warning',
    resolved: one.movedOn,
    certainty: 'likely',
    summary: `A consumer of ${quoted(topic)} gets the same records again and again, and does not move past them.`,
    evidence: describeEach(runs, (run) =>
      sentences(
        `In partition ${run.partition}, it fetched offset ${run.offset} another ${counted(run.count, 'time')} in ${formatDuration(lengthOf(run))}, and got records each time.`,
        run.movedOn && 'Then it moved on.',
      ),
    ),
    fix: `Its handler or deserializer probably fails on the record at offset ${one.offset}, or on one just after it: look in the application's log. Mend that, or catch the error and set the record aside. If it seeks back or waits on purpose, nothing is wrong.`,
    frames: frameIds(one.first, one.last),
    histories: connectionsOf(one.first, ...runs.map(({ last }) => last)),
  };
}

export function positionFindings(reader: Reader): AnalyserFinding[] {
  const positions = [...reader.positions.values()].filter(
    ({ startAtEnd, outOfRange, longStall, longRefetch }) =>
      startAtEnd || outOfRange || longStall || longRefetch,
  );
  if (positions.length === 0) return [];
  const blocked = openTransaction(reader, positions);
  // Under `read_committed`, the end of the log is the start of an open transaction, which then explains the wait.
  return [
    blocked ?? startedAtEnd(reader, positions),
    offsetOutOfRange(reader, positions),
    stuck(reader, positions),
  ].flatMap((finding) =>
    finding
      ? {
          ...finding,
          key: familyOf(finding.histories[0]).name,
          subject: { kind: 'topic', name: reader.topic },
        }
      : [],
  );
}
