import { listed } from '../../format.ts';
import { API } from '../../protocol/api-keys.ts';
import { apiName, findApi } from '../../protocol/schemas.ts';
import { dialectOf } from '../clients.ts';
import type { Overview } from '../overview.ts';
import type { Claim } from '../rule.ts';
import type { ApiRanges, Sent, Story } from '../story.ts';
import { frameIds, requestName } from '../words.ts';

function removedInKafka4({ apiKey, version }: Sent): boolean {
  const oldest = findApi(apiKey)?.currentMin;
  return oldest === null || (oldest !== undefined && version < oldest);
}

/** Kafka 4 is known by what it no longer offers. */
function isKafka4(offered: ApiRanges): boolean {
  return (offered.get(API.Fetch)?.min ?? 0) >= (findApi(API.Fetch)?.currentMin ?? Infinity);
}

function offeredTo(story: Story, overview: Overview): ApiRanges | undefined {
  return story.versions?.offered ?? overview.clusterOf(story).offered;
}

function isOutside({ apiKey, version }: Sent, offered: ApiRanges): boolean {
  const range = offered.get(apiKey);
  // Any ApiVersions gets an answer, and a bare token has no version.
  if (apiKey === API.ApiVersions || apiKey === API.SaslAuthenticate) return false;
  return !range || version < range.min || version > range.max;
}

/** Whether the broker's ranges show that it would close on this request. Kafka 4 lists Produce v0, but refuses it. */
export function isRefusedVersion(request: Sent, story: Story, overview: Overview): boolean {
  const offered = offeredTo(story, overview);
  return !!offered && (isOutside(request, offered) || (isKafka4(offered) && removedInKafka4(request)));
}

/** kafka-python tries old requests, each with a Metadata v0 behind it, and takes a close for "too new". */
function isVersionProbe({ unanswered, opening }: Story): boolean {
  return (
    [...unanswered, ...opening].some(({ apiKey, version }) => apiKey === API.Metadata && version === 0) &&
    unanswered.every(({ version }) => version === 0) &&
    unanswered.at(-1)?.apiKey === API.Metadata
  );
}

export function versionUnsupported(story: Story, overview: Overview): Claim | undefined {
  const [request] = story.unanswered;
  if (!request || story.close?.by !== 'broker' || story.gap || isVersionProbe(story)) return undefined;
  const offered = offeredTo(story, overview);
  const loggedIn =
    story.logins.some(({ accepted }) => accepted) ||
    story.served > 0 ||
    overview.servedWithoutLoginAtClose(story);
  const refused = offered ? isRefusedVersion(request, story, overview) : loggedIn && removedInKafka4(request);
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
    fix: `Remove ${dialectOf(story).pinnedVersion} from the client, or move it to a release that fits the broker${removedInKafka4(request) ? ': Kafka 4 needs a client made for Kafka 2.1 or later' : ''}.`,
    frames: frameIds(story.versions, request),
  };
}

export function versionRemoved(story: Story, overview: Overview): Claim | undefined {
  const removed = [...story.used.values()].filter(removedInKafka4);
  const offered = offeredTo(story, overview);
  // Kaftap's own cap may be why the client chose so old a version.
  const capped = story.versions?.changes.map(({ path }) => path) ?? [];
  const chosen = removed.filter(({ apiKey }) => !capped.includes(`ApiKeys[${apiName(apiKey)}].MaxVersion`));
  if (chosen.length === 0 || (offered && isKafka4(offered))) return undefined;
  return {
    rule: 'version-removed-in-kafka-4',
    severity: 'warning',
    certainty: 'certain',
    summary: `The client uses ${listed(chosen.map(requestName).sort())}, which Kafka 4 removed.`,
    evidence: 'This broker answers such requests. A Kafka 4 broker closes the connection.',
    fix: `Before the brokers are upgraded, remove ${dialectOf(story).pinnedVersion} from the client, or upgrade it.`,
    frames: frameIds(...chosen),
  };
}
