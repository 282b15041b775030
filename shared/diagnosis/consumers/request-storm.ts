// Metadata requests, or Fetches that bring nothing, in a tight loop on one connection.
import { counted, formatDuration } from '../../format.ts';
import { MAX_FINDINGS } from '../../limits.ts';
import { phrase } from '../../options/phrase.ts';
import type { AnalyserFinding } from '../analyser.ts';
import { settingOf } from '../client-settings.ts';
import { familyOf } from '../clients.ts';
import { brokerOf } from '../history.ts';
import { frameIds } from '../words.ts';
import { type Consumption, type Link, lengthOf, type Mark, type Storm } from './state.ts';

/** A storm is at least this many requests a second, for this long. Clients' own retries come ten a second. */
const MIN_RATE = 25;
const MIN_LENGTH_MS = 3000;
/** A storm has ended when the connection has gone on for this long without one. */
const CALM_MS = 10_000;

/** `repeats` says that the exchange brought nothing new. Any other ends the burst. */
export function countRequest(
  state: Consumption,
  link: Link,
  kind: Storm['kind'],
  mark: Mark,
  repeats: boolean,
  fetch?: Pick<Storm, 'maxWaitMs' | 'minBytes'>,
): void {
  const burst = link.bursts[kind];
  const storm = link.storms[kind];
  if (storm) storm.latestTime = mark.time;
  if (!repeats || !burst) {
    link.bursts[kind] = repeats ? { first: mark, last: mark, count: 1 } : undefined;
    return;
  }
  burst.last = mark;
  burst.count++;
  if (lengthOf(burst) < MIN_LENGTH_MS) return;
  link.bursts[kind] = undefined;
  if (burst.count < (MIN_RATE * lengthOf(burst)) / 1000) return;
  if (storm) storm.lastTime = mark.time;
  else if (state.storms.length < MAX_FINDINGS) {
    const { maxWaitMs = 0, minBytes = 0 } = fetch ?? {};
    link.storms[kind] = { ...burst, kind, maxWaitMs, minBytes, lastTime: mark.time, latestTime: mark.time };
    state.storms.push(link.storms[kind]);
  }
}

export function stormFinding(storm: Storm): AnalyserFinding {
  const { kind, first, last, count, maxWaitMs, minBytes } = storm;
  const { history } = first;
  const rate = `${counted(count, 'time')} in ${formatDuration(lengthOf(storm))}`;
  const words =
    kind === 'fetch'
      ? {
          summary: 'The consumer sends Fetches in a tight loop, and they bring no records.',
          evidence: `One connection fetched nothing ${rate}. Each Fetch lets the broker wait ${maxWaitMs} ms for ${counted(minBytes, 'byte')}.`,
          fix: phrase`Let the broker hold a Fetch until records come: set ${settingOf(history, 'fetchWait')}. A record is still delivered as soon as it arrives.`,
        }
      : {
          summary: 'The client asks for the same Metadata in a tight loop.',
          evidence: `One connection asked ${rate}, and no answer held an error.`,
          fix: phrase`Look for code that lists topics or partitions in a loop or for each record, and keep its result. Also check that ${settingOf(history, 'metadataAge')} is minutes, not milliseconds.`,
        };
  return {
    rule: 'request-storm',
    severity: 'warning',
    resolved: storm.latestTime - storm.lastTime > CALM_MS,
    certainty: 'certain',
    key: familyOf(history).name,
    subject: { kind: 'broker', name: brokerOf(history) },
    ...words,
    frames: frameIds(first, last),
    histories: [history],
  };
}
