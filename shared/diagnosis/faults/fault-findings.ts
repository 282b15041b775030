// The finding `fault-injected`, and what it takes the place of.

import { type Fault, faultName } from '../../capture/fault.ts';
import { counted, formatDuration, listed } from '../../format.ts';
import { phrase } from '../../options/phrase.ts';
import { API } from '../../protocol/api-keys.ts';
import { ERROR, isRetriable } from '../../protocol/error-codes.ts';
import { apiName } from '../../protocol/schemas.ts';
import type { AnalyserFinding } from '../analyser.ts';
import { settingOf } from '../client-settings.ts';
import { brokerOf, type ConnectionHistory, clientName } from '../history.ts';
import { type RuleFinding, type RuleId, titleOf } from '../rule.ts';
import { quoted, sentences } from '../words.ts';
import type { FaultCase, FaultEpisode, FaultTracker } from './fault-tracker.ts';

/** A client that has not tried again for this long will not. */
const QUIET_MS = 10_000;

/** Most clients recover sooner, and need no finding in the meantime. */
const PATIENCE_MS = 2000;

/** What a client that was hit may rightly show afterwards, through no fault of a broker. */
const CONSEQUENCES: ReadonlySet<RuleId> = new Set([
  'slow-broker',
  'duplicate-write',
  'acks0-write-lost',
  'sequence-broken',
  'session-timed-out',
  'poll-interval-exceeded',
  'rebalance-loop',
  'request-storm',
  'client-per-message',
]);
const CONSEQUENT_CODES = [
  ERROR.OUT_OF_ORDER_SEQUENCE_NUMBER,
  ERROR.UNKNOWN_MEMBER_ID,
  ERROR.ILLEGAL_GENERATION,
  ERROR.FENCED_MEMBER_EPOCH,
];

/** A client sends these of its own accord, and does not wait for the last one when it stops. */
const BACKGROUND: readonly number[] = [
  API.Fetch,
  API.ShareFetch,
  API.Heartbeat,
  API.ConsumerGroupHeartbeat,
  API.StreamsGroupHeartbeat,
  API.LeaveGroup,
];

/** What the client did next. `next` completes "The client …". */
interface Reaction extends Pick<RuleFinding, 'severity' | 'resolved' | 'certainty' | 'fix'> {
  title: string;
  next: string;
  evidence?: string | false;
}

interface Circumstances {
  now: number;
  /** The capture has ended, and lacks no frames. */
  complete: boolean;
  histories(): ConnectionHistory[];
}

function duplicated(
  { fault, histories }: FaultCase,
  { records, topic, frames }: NonNullable<FaultCase['duplicated']>,
): Reaction {
  return {
    title: 'records duplicated',
    severity: 'error',
    // The capture holds a lost reply, which shows that the write was stored. A late one may never have been read.
    certainty: fault.action === 'lose-reply' ? 'certain' : 'likely',
    next: `resent and duplicated ${counted(records, 'record')} in topic ${quoted(topic)}`,
    evidence: `The broker got the batch in frame ${frames[0]}, and stored it again from frame ${frames[1]}. It has no producer id, by which a broker could tell a retry.`,
    fix: phrase`Use ${settingOf(histories[0], 'idempotence')}, or have consumers tolerate duplicates.`,
  };
}

function lostUnacknowledged({ lostWrites, histories }: FaultCase): Reaction {
  return {
    title: 'records lost',
    severity: 'error',
    certainty: 'certain',
    next: `lost ${counted(lostWrites, 'write')} with \`acks=0\`, and cannot know it`,
    fix: phrase`Use ${settingOf(histories[0], 'allAcks')} if every record matters.`,
  };
}

const GAVE_UP: Reaction = {
  title: 'the client gave up',
  severity: 'error',
  certainty: 'likely',
  next: 'gave up',
  evidence: 'No later request of that kind succeeded before it ended or was stopped.',
  fix: 'If the application must survive this, have it handle the error and try again, or give the client more retries and time.',
};

function carriedOn({ fault: { code } }: FaultCase, { writes, apiKey }: FaultEpisode): Reaction {
  const batches = [...writes.values()];
  const splits = code === ERROR.MESSAGE_TOO_LARGE && batches.some(({ records }) => records > 1);
  if (batches.length > 0 && code !== undefined && !isRetriable(code) && !splits) {
    const records = batches.reduce((sum, each) => sum + each.records, 0);
    const evidence = 'It did not send them again, and went on with others.';
    return { ...GAVE_UP, next: `gave up on ${counted(records, 'record')}`, evidence };
  }
  return {
    title: 'the client carried on',
    severity: 'warning',
    certainty: 'possible',
    next: `carried on without repeating that ${apiName(apiKey)}`,
    evidence: batches.length > 0 && 'It may have dropped the records, or sent them again in other batches.',
    fix:
      batches.length > 0
        ? 'Check the topic for missing and repeated records.'
        : 'Check that the application can do without that request.',
  };
}

function recovered({ fault, recoveries, longestMs, deduplicated, withheld }: FaultCase): Reaction {
  const inTime = fault.action === 'expire-session' && withheld === 0;
  // A throttled request is answered at once. The wait comes after it.
  const slowed = fault.action === 'throttle' && longestMs < (fault.ms ?? 0);
  const after = `${recoveries > 1 ? 'at most ' : ''}${formatDuration(longestMs)}`;
  return {
    title: 'the client recovered',
    severity: 'warning',
    resolved: true,
    certainty: 'certain',
    next: inTime ? 're-authenticated in time' : slowed ? 'was only slowed down' : `recovered after ${after}`,
    evidence:
      deduplicated > 0 && 'It sent the records again with a producer id, so the broker stored them once.',
    fix: 'Nothing, if the application can afford that wait.',
  };
}

function leftEarly({ apiKey }: FaultEpisode): Reaction {
  return {
    title: 'no outcome',
    severity: 'warning',
    certainty: 'possible',
    next: `had not got its ${apiName(apiKey)} response when it ended`,
    evidence: 'A consumer often has such a request under way when it stops, so this may be a normal end.',
    fix: 'Let the client run for longer than the fault lasts.',
  };
}

function undecided({ episode, requests }: FaultCase): Reaction {
  const answered = episode ? 'has not recovered so far' : 'was not held up';
  return {
    title: 'no outcome yet',
    severity: 'warning',
    certainty: 'certain',
    next: requests === 0 ? 'has not needed a new session so far' : answered,
    fix: 'Let the client run on, to see what it does.',
  };
}

/** It is open, or was until Kaftap stopped. */
function wasInUse({ close, injected }: ConnectionHistory): boolean {
  return !close || (close.by === 'kaftap' && !injected?.withheld);
}

/** A background request is only late, and the client has not dropped the connection to try again on another. */
function isOnlyLate({ action }: Fault, { apiKey, history: { close }, lastHit }: FaultEpisode): boolean {
  const retried = !!close && lastHit > close.time;
  return (action === 'delay' || action === 'throttle') && BACKGROUND.includes(apiKey) && !retried;
}

/** The client has got over this fault before, and has not yet had as long since a routine request was hit again. */
function isDueToRecover(
  { recoveries, longestMs }: FaultCase,
  { apiKey, since }: FaultEpisode,
  now: number,
): boolean {
  const routine = BACKGROUND.includes(apiKey) || apiKey === API.Metadata;
  return recoveries > 0 && routine && now - since < longestMs + PATIENCE_MS;
}

function reactionOf(hit: FaultCase, { now, complete, histories }: Circumstances): Reaction {
  const { episode } = hit;
  if (hit.duplicated) return duplicated(hit, hit.duplicated);
  if (hit.lostWrites > 0) return lostUnacknowledged(hit);
  if (episode && isOnlyLate(hit.fault, episode)) {
    if (hit.recoveries === 0 && (complete || episode.history.close)) return leftEarly(episode);
  } else if (episode && !isDueToRecover(hit, episode, now)) {
    const quiet = now - episode.lastHit > QUIET_MS;
    const connected = histories().some((history) => clientName(history) === hit.client && wasInUse(history));
    if (episode.carriedOn && (complete || (quiet && (!connected || hit.withheld > 0))))
      return carriedOn(hit, episode);
    if (connected ? complete && quiet : complete || quiet) return GAVE_UP;
    if (now - episode.since > QUIET_MS) return undecided(hit);
  }
  return hit.recoveries > 0 ? recovered(hit) : undecided(hit);
}

function isFresh({ episode, recoveries, duplicated, lostWrites }: FaultCase, now: number): boolean {
  return !!episode && now - episode.since < PATIENCE_MS && recoveries + lostWrites === 0 && !duplicated;
}

function findingOf(
  hit: FaultCase,
  reaction: Reaction,
  consequences: readonly RuleFinding[],
): AnalyserFinding {
  const { fault, client, histories, frames, apis, requests, withheld } = hit;
  const { title, next, evidence, ...standing } = reaction;
  const name = faultName(fault);
  const aboutLogin = fault.action === 'refuse-login' || fault.action === 'expire-session';
  const titles = [...new Set(consequences.map((finding) => quoted(titleOf(finding))))];
  return {
    ...standing,
    rule: 'fault-injected',
    key: JSON.stringify(['fault-injected', client, name, title, hit.attempt]),
    subject: { kind: 'broker', name: brokerOf(histories[0]) },
    title: `Injected fault: ${title}`,
    summary: `Kaftap injected \`${name}\`${aboutLogin ? '' : ` into ${listed([...apis].map(apiName))}`}, and the client ${next}.`,
    evidence: sentences(
      'A fault rule did this, not the broker.',
      requests > 0 &&
        `It touched ${counted(requests, 'request')}${withheld > 0 ? `, of which the broker never saw ${withheld}` : ''}.`,
      evidence,
      titles.length > 0 && `What followed would otherwise be reported as ${listed(titles)}.`,
    ),
    explains: CONSEQUENT_CODES,
    frames,
    histories,
  };
}

/** Adds a finding for each case to those of the analysers, and leaves out those that the faults explain. */
export function withFaultFindings(
  found: AnalyserFinding[],
  tracker: FaultTracker,
  circumstances: Circumstances,
): AnalyserFinding[] {
  const cases = tracker.cases();
  const follows = ({ rule, histories }: AnalyserFinding, { client }: FaultCase): boolean =>
    CONSEQUENCES.has(rule) && histories.some((history) => clientName(history) === client);
  return [
    ...cases
      .filter((hit) => tracker.stopped || !isFresh(hit, circumstances.now))
      .map((hit) =>
        findingOf(
          hit,
          reactionOf(hit, circumstances),
          found.filter((finding) => follows(finding, hit)),
        ),
      ),
    ...found.filter((finding) => !cases.some((hit) => follows(finding, hit))),
  ];
}
