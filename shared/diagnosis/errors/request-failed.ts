// The finding for an error code that is not routine, and that no other finding explains.
import { counted, listed } from '../../format.ts';
import { API } from '../../protocol/api-keys.ts';
import { ERROR, errorName, isRetriable } from '../../protocol/error-codes.ts';
import { isRebalance, routineWhen } from '../../protocol/routine-errors.ts';
import { apiName } from '../../protocol/schemas.ts';
import type { AnalyserFinding } from '../analyser.ts';
import type { Subject } from '../findings.ts';
import { brokerOf, clientName } from '../history.ts';
import { quoted, sentences } from '../words.ts';
import { adviceOn } from './advice.ts';
import { type ErrorSeries, streakLasted } from './error-tracker.ts';

/** A client that met a routine code for this long, and then closed, gave up. */
const GAVE_UP_MS = 5000;

/** The rules of logins and authorization report every one of these. */
const ALWAYS_EXPLAINED: ReadonlySet<number> = new Set([
  ERROR.TOPIC_AUTHORIZATION_FAILED,
  ERROR.GROUP_AUTHORIZATION_FAILED,
  ERROR.CLUSTER_AUTHORIZATION_FAILED,
  ERROR.TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
  ERROR.ILLEGAL_SASL_STATE,
  ERROR.SASL_AUTHENTICATION_FAILED,
]);

/** Admin clients give up at the first unknown topic. One that looks at it, or deletes it, may well expect that. */
const CHANGES_TOPIC = ['CreatePartitions', 'DeleteRecords', 'AlterConfigs', 'IncrementalAlterConfigs'];

function changesMissingTopic({ apiKey, code, streaks, latest }: ErrorSeries): boolean {
  const gaveUp = streaks.size > 0 && latest.close?.by === 'client';
  return gaveUp && code === ERROR.UNKNOWN_TOPIC_OR_PARTITION && CHANGES_TOPIC.includes(apiName(apiKey));
}

/** `complete` says that no traffic is missing, so a success that is not in the capture did not happen. */
function isFailure(series: ErrorSeries, complete: boolean): boolean {
  const { apiKey, code, lasted, streaks, latest } = series;
  if (ALWAYS_EXPLAINED.has(code) || (code === ERROR.UNKNOWN_TOPIC_ID && latest.withoutTopicId)) return false;
  if (!routineWhen(apiKey, code)) return true;
  // A rebalance may rightly take minutes. The group's own rules judge it.
  if (!complete || isRebalance(code)) return false;
  if (changesMissingTopic(series)) return true;
  const gaveUp = latest.close?.by === 'client';
  return lasted || (gaveUp && [...streaks.values()].some((streak) => streakLasted(streak, GAVE_UP_MS)));
}

/** Each code that a finding explains, once with every client and once with the subject that it names. */
function claimsOf(findings: readonly AnalyserFinding[]): Set<string> {
  return new Set(
    findings.flatMap(({ explains = [], histories, subject }) =>
      explains.flatMap((code) => [
        `${code} about ${subject?.name}`,
        ...histories.map((history) => `${code} to ${clientName(history)}`),
      ]),
    ),
  );
}

function subjectOf({ kind, name, histories }: ErrorSeries): Subject {
  if (kind === 'other') return { kind: 'broker', name: brokerOf(histories[0]) };
  return { kind: kind === 'transactional id' ? 'producer' : kind, name };
}

/** One code about one resource is one cause, whichever clients and APIs meet it. */
function causeOf({ listener, code, kind, name, apiKey }: ErrorSeries): string {
  return JSON.stringify(['request-failed', listener.cluster.serial, code, kind, name || apiKey]);
}

function findingOf(key: string, alike: [ErrorSeries, ...ErrorSeries[]]): AnalyserFinding {
  const [series] = alike;
  const { apiKey, code, kind, name, message, frames } = series;
  const [history] = series.histories;
  const others = new Set(alike.flatMap(({ histories }) => histories).filter((each) => each !== history));
  const count = alike.reduce((sum, each) => sum + each.count, 0);
  const apis = new Set(alike.map((each) => apiName(each.apiKey)));
  const [api, error] = [apiName(apiKey), errorName(code)];
  const resource = name && ` for ${kind === 'other' ? '' : `${kind} `}${quoted(name)}`;
  const summary = `The broker answered ${api}${resource} with ${error}.`;
  const resolved = alike.every(({ streaks }) => streaks.size === 0);
  const recordsLost = alike.some((each) => each.apiKey === API.Produce) && !isRetriable(code);
  return {
    rule: 'request-failed',
    key,
    subject: subjectOf(series),
    title: `${api} failed: ${error}`,
    severity: (resolved && !recordsLost) || alike.every(changesMissingTopic) ? 'warning' : 'error',
    resolved,
    certainty: 'certain',
    summary,
    evidence: sentences(
      `${counted(count, 'response')} (${listed([...apis])}) held error ${code}.`,
      message && `The broker said: ${quoted(message, 500)}.`,
      resolved && 'A later request succeeded.',
      recordsLost && 'Clients do not send records again after this error.',
    ),
    fix: changesMissingTopic(series)
      ? 'Check the name of the topic, and that this is the right cluster.'
      : adviceOn(series),
    frames,
    histories: [history, ...others],
  };
}

export function requestsFailed(
  all: readonly ErrorSeries[],
  others: readonly AnalyserFinding[],
  complete: boolean,
): AnalyserFinding[] {
  const claims = claimsOf(others);
  const isExplained = ({ code, name, latest }: ErrorSeries): boolean =>
    claims.has(`${code} about ${name}`) || claims.has(`${code} to ${clientName(latest)}`);
  const byCause = new Map<string, [ErrorSeries, ...ErrorSeries[]]>();
  for (const series of all) {
    if (!isFailure(series, complete) || isExplained(series)) continue;
    const alike = byCause.get(causeOf(series));
    if (alike) alike.push(series);
    else byCause.set(causeOf(series), [series]);
  }
  return [...byCause].map(([key, alike]) => findingOf(key, alike));
}
