import { listed } from '../../format.ts';
import { phrase } from '../../options/phrase.ts';
import { API } from '../../protocol/api-keys.ts';
import { apiName, findApi } from '../../protocol/schemas.ts';
import { settingOf } from '../client-settings.ts';
import type { ApiRanges, ConnectionHistory, SentFrame } from '../history.ts';
import type { RuleFinding } from '../rule.ts';
import { frameIds, requestName } from '../words.ts';
import type { CaptureFacts } from './capture-facts.ts';

function removedInKafka4({ apiKey, version }: SentFrame): boolean {
  const oldest = findApi(apiKey)?.currentMin;
  return oldest === null || (oldest !== undefined && version < oldest);
}

/** Kafka 4 is known by what it no longer offers. */
function isKafka4(offered: ApiRanges): boolean {
  return (offered.get(API.Fetch)?.min ?? 0) >= (findApi(API.Fetch)?.currentMin ?? Infinity);
}

function isOutside({ apiKey, version }: SentFrame, offered: ApiRanges): boolean {
  const range = offered.get(apiKey);
  // Any ApiVersions gets an answer, and a bare token has no version.
  if (apiKey === API.ApiVersions || apiKey === API.SaslAuthenticate) return false;
  return !range || version < range.min || version > range.max;
}

/** Whether the broker's ranges show that it would close on this request. Kafka 4 lists Produce v0, but refuses it. */
export function isRefusedVersion(
  request: SentFrame,
  history: ConnectionHistory,
  captureFacts: CaptureFacts,
): boolean {
  const offered = captureFacts.offeredTo(history);
  return !!offered && (isOutside(request, offered) || (isKafka4(offered) && removedInKafka4(request)));
}

/** kafka-python tries old requests, each with a Metadata v0 behind it, and takes a close for "too new". */
function isVersionProbe({ unanswered, opening }: ConnectionHistory): boolean {
  return (
    [...unanswered, ...opening].some(({ apiKey, version }) => apiKey === API.Metadata && version === 0) &&
    unanswered.every(({ version }) => version === 0) &&
    unanswered.at(-1)?.apiKey === API.Metadata
  );
}

export function versionUnsupported(
  history: ConnectionHistory,
  captureFacts: CaptureFacts,
): RuleFinding | undefined {
  const [request] = history.unanswered;
  if (!request || history.close?.by !== 'broker' || history.gap || isVersionProbe(history)) return undefined;
  const offered = captureFacts.offeredTo(history);
  const loggedIn =
    history.logins.some(({ accepted }) => accepted) ||
    history.served > 0 ||
    captureFacts.servedWithoutLoginAtClose(history);
  const refused = offered
    ? isRefusedVersion(request, history, captureFacts)
    : loggedIn && removedInKafka4(request);
  if (!refused) return undefined;
  const range = offered?.get(request.apiKey);
  const outside = offered && isOutside(request, offered);
  const lists = range
    ? `lists ${apiName(request.apiKey)} v${range.min} to v${range.max}`
    : 'does not list that API';
  return {
    rule: 'version-unsupported',
    certainty: outside ? 'certain' : 'likely',
    summary: `The broker does not accept ${requestName(request)}.`,
    evidence: `The broker closed on that request. ${outside ? `It ${lists}.` : 'Kafka 4 removed that version.'}`,
    fix: phrase`Remove ${settingOf(history, 'pinnedVersion')} from the client, or move it to a release that fits the broker${removedInKafka4(request) ? ': Kafka 4 needs a client made for Kafka 2.1 or later' : ''}.`,
    frames: frameIds(history.versions, request),
  };
}

export function versionRemoved(
  history: ConnectionHistory,
  captureFacts: CaptureFacts,
): RuleFinding | undefined {
  const removed = [...history.used.values()].filter(removedInKafka4);
  const offered = captureFacts.offeredTo(history);
  // Kaftap's own cap may be why the client chose so old a version.
  const capped = history.versions?.changes.filter(({ field }) => field === 'MaxVersion') ?? [];
  const chosen = removed.filter(({ apiKey }) => !capped.some(({ api }) => api === apiName(apiKey)));
  if (chosen.length === 0 || (offered && isKafka4(offered))) return undefined;
  return {
    rule: 'version-removed-in-kafka-4',
    severity: 'warning',
    certainty: 'certain',
    summary: `The client uses ${listed(chosen.map(requestName).sort())}, which Kafka 4 removed.`,
    evidence: 'This broker answers such requests. A Kafka 4 broker closes the connection.',
    fix: phrase`Before the brokers are upgraded, remove ${settingOf(history, 'pinnedVersion')} from the client, or upgrade it.`,
    frames: frameIds(...chosen),
  };
}
