// Says what a verdict covers, so that "no findings" is not taken to clear traffic that was never seen.
import { counted, listed } from '../../format.ts';
import { errorName } from '../../protocol/error-codes.ts';
import { apiName } from '../../protocol/schemas.ts';
import type { ErrorSeries } from '../errors/error-tracker.ts';

/** Each kind of work that the rules judge, with the APIs that show it. */
const ACTIVITIES: [string, string[]][] = [
  ['SASL logins', ['SaslHandshake', 'SaslAuthenticate']],
  ['producing', ['Produce']],
  ['transactions', ['AddPartitionsToTxn', 'EndTxn']],
  ['fetching', ['Fetch']],
  ['consumer groups', ['JoinGroup', 'SyncGroup', 'Heartbeat', 'ConsumerGroupHeartbeat']],
];

function inWords(names: string[]): string {
  // Intl.ListFormat would take longer to load than a small capture does.
  return [names.slice(0, -1).join(', '), names.at(-1)].filter(Boolean).join(' and ');
}

/** `requests` has the number of requests of each API key. */
export function describeChecked(requests: ReadonlyMap<number, number>): string[] {
  const total = [...requests.values()].reduce((sum, count) => sum + count, 0);
  if (total === 0) return [];
  const used = new Set([...requests.keys()].map((key) => apiName(key)));
  const seen = ACTIVITIES.filter(([, apis]) => apis.some((api) => used.has(api))).map(([name]) => name);
  const unseen = ACTIVITIES.map(([name]) => name).filter((name) => !seen.includes(name));
  return [
    `Checked ${counted(total, 'request')} for faults in ${inWords(['connections', ...seen])}, and every response for error codes.`,
    ...(used.has('StreamsGroupHeartbeat') || used.has('ShareGroupHeartbeat')
      ? ['Share groups, and Streams groups with `group.protocol=streams`, are checked only for error codes.']
      : []),
    ...(unseen.length > 0 ? [`Not seen, and so not checked: ${inWords(unseen)}.`] : []),
  ];
}

/** For errors that would be routine had success followed, and that are too brief for a finding. */
export function describeUndecided(series: readonly ErrorSeries[]): string[] {
  const errors = new Set(series.map(({ apiKey, code }) => `${errorName(code)} from ${apiName(apiKey)}`));
  if (errors.size === 0) return [];
  return [
    `No success was seen after ${listed([...errors])}. A client may retry such an error, and the capture does not show whether that would work. The filter \`status == failed\` lists them.`,
  ];
}
