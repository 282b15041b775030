// Narrows the version ranges that a broker offers in ApiVersions: to those that Kaftap has reviewed, to the user's
// *caps* (a range for one API), and to raw SASL in the mode `legacy-sasl`.

import { unquoted } from '../address.ts';
import { type Change, LABEL } from '../capture/frame.ts';
import { knownLayout } from '../capture/frame-layout.ts';
import { versionChangePath } from '../capture/version-changes.ts';
import { responseVersion } from '../observer/pending-requests.ts';
import type { VersionMode } from '../options/proxy-options.ts';
import { API } from '../protocol/api-keys.ts';
import type { VersionRange } from '../protocol/definition.ts';
import { readMessage } from '../protocol/reader.ts';
import { FOUND, scanMessage } from '../protocol/scan.ts';
import { apiName, findApiNamed } from '../protocol/schemas.ts';
import { asNumber, asStructs, type Struct } from '../protocol/value.ts';
import { writeMessage } from '../protocol/writer.ts';
import { type FrameHook, PASS } from '../relay/frame-hook.ts';
import { UserError } from '../user-error.ts';
import { REVIEWED_VERSIONS } from './reviewed-versions.ts';

/** The reason given for a change that the user asked for. */
export const CAP_REASON = 'your cap';

export interface VersionPolicy {
  mode: VersionMode;
  caps: ReadonlyMap<number, VersionRange>;
}

interface Bound extends VersionRange {
  reason: string;
}

/** The maximum of a cap that names none. */
export const ANY = 0x7fff;
const NONE = { min: 0, max: -1 };

/** Reads `MIN..MAX`. `lead` is what the user wrote before it, such as `Fetch=`, so that advice can be typed as it is. */
export function parseRange(typed: string, lead: string): VersionRange {
  const text = `${lead}${typed}`;
  const [, first, dots, last] = /^v?(\d{1,4})?\s*(\.\.|-)?\s*v?(\d{1,4})?$/i.exec(typed) ?? [];
  const only = first ?? last;
  if (only === undefined)
    throw new UserError(`"${text}" is not a cap: use ${lead}MIN..MAX, such as ${lead}3..9`, 'caps');
  if (!dots) {
    throw new UserError(
      `"${text}" is ambiguous: use ${lead}..${only} for at most, or ${lead}${only}..${only} for exactly`,
      'caps',
    );
  }
  const range = { min: Number(first ?? 0), max: Number(last ?? ANY) };
  if (range.min > range.max)
    throw new UserError(`The cap "${text}" has its minimum above its maximum`, 'caps');
  return range;
}

function parseCap(typed: string): [number, VersionRange] {
  const text = unquoted(typed);
  const [, name, range = ''] = /^([\w-]+)\s*=\s*(.*)$/.exec(text) ?? [];
  if (name === undefined)
    throw new UserError(`"${text}" is not a cap: use API=MIN..MAX, such as Produce=3..9`, 'caps');
  const api = findApiNamed(name);
  if (!api)
    throw new UserError(`"${name}" is not a Kafka API: use a name such as Produce, or its key`, 'caps');
  return [api.key, parseRange(range, `${name}=`)];
}

export function parseVersionPolicy(mode: VersionMode, typedCaps: readonly string[]): VersionPolicy {
  const caps = new Map<number, VersionRange>();
  for (const typed of typedCaps.flatMap((text) => text.split(',')).filter((text) => text.trim() !== '')) {
    const [key, range] = parseCap(typed);
    if (caps.has(key)) throw new UserError(`${apiName(key)} has two caps: give one`, 'caps');
    caps.set(key, range);
  }
  if (mode === 'off' && caps.size > 0) {
    throw new UserError('Version mode "off" changes nothing, so it cannot apply a cap: use "known"', 'caps');
  }
  return { mode, caps };
}

function ownBounds(key: number, policy: VersionPolicy): Bound[] {
  const reviewed = REVIEWED_VERSIONS[apiName(key)];
  const cap = policy.caps.get(key);
  return [
    reviewed
      ? { min: reviewed[0], max: reviewed[1], reason: 'beyond the versions that Kaftap has reviewed' }
      : { ...NONE, reason: 'an API that Kaftap does not know' },
    ...(cap ? [{ ...cap, reason: CAP_REASON }] : []),
  ];
}

function narrow(item: Struct, bounds: Bound[]): VersionRange {
  return {
    min: Math.max(asNumber(item.MinVersion) ?? 0, ...bounds.map((bound) => bound.min)),
    max: Math.min(asNumber(item.MaxVersion) ?? 0, ...bounds.map((bound) => bound.max)),
  };
}

/**
 * Java and KafkaJS choose raw SASL when SaslAuthenticate is not listed, but the broker chooses by the
 * handshake's version. So whatever takes away one of the two must take away the other.
 */
function rawSaslReason(items: Struct[], policy: VersionPolicy): string | undefined {
  if (policy.mode === 'legacy-sasl') return 'legacy-sasl makes clients use raw SASL';
  const lost = (key: number, needed: number): boolean => {
    const item = items.find((candidate) => candidate.ApiKey === key);
    if (!item || (asNumber(item.MaxVersion) ?? 0) < needed) return false;
    const { min, max } = narrow(item, ownBounds(key, policy));
    return max < Math.max(min, needed);
  };
  return lost(API.SaslHandshake, 1) || lost(API.SaslAuthenticate, 0)
    ? 'your cap makes clients use raw SASL, which needs SaslHandshake v0 and no SaslAuthenticate'
    : undefined;
}

/** Narrows the ranges in an ApiVersions response, in place. A maximum only falls and a minimum only rises. */
export function rewriteVersions(body: Struct, policy: VersionPolicy): Change[] {
  if (policy.mode === 'off') return [];
  const items = asStructs(body.ApiKeys);
  const rawSasl = rawSaslReason(items, policy);
  const changes: Change[] = [];
  body.ApiKeys = items.filter((item) => {
    const key = asNumber(item.ApiKey) ?? -1;
    const bounds = ownBounds(key, policy);
    if (rawSasl && key === API.SaslHandshake) bounds.push({ min: 0, max: 0, reason: rawSasl });
    if (rawSasl && key === API.SaslAuthenticate) bounds.push({ ...NONE, reason: rawSasl });
    const api = apiName(key);
    const range = narrow(item, bounds);
    if (range.min > range.max) {
      const emptying = bounds.find((_, index) => {
        const { min, max } = narrow(item, bounds.slice(0, index + 1));
        return min > max;
      });
      changes.push({
        path: versionChangePath(api, null),
        from: `${item.MinVersion}..${item.MaxVersion}`,
        to: null,
        reason: emptying?.reason ?? '',
      });
      return false;
    }
    for (const [field, end] of [
      ['MinVersion', 'min'],
      ['MaxVersion', 'max'],
    ] as const) {
      const from = asNumber(item[field]) ?? 0;
      if (from === range[end]) continue;
      const reason = bounds.find((bound) => bound[end] === range[end])?.reason ?? '';
      changes.push({ path: versionChangePath(api, field), from, to: range[end], reason });
      item[field] = range[end];
    }
    return true;
  });
  return changes;
}

/** A response that does not parse passes as it is. */
export function versionRewriter(policy: VersionPolicy): FrameHook {
  return {
    direction: 'response',
    wants: ({ apiKey }) => apiKey === API.ApiVersions && policy.mode !== 'off',
    handle(frame, head) {
      const layout = knownLayout(head.apiKey, responseVersion(frame, head), 'response');
      if (!layout || scanMessage(frame, layout) & FOUND.malformed) return PASS;
      const message = readMessage(frame, layout);
      const changes = message.problem ? [] : rewriteVersions(message.body, policy);
      if (changes.length === 0) return PASS;
      return {
        kind: 'replace',
        bytes: writeMessage(message, layout),
        labels: LABEL['versions-rewritten'],
        changes,
      };
    },
  };
}
