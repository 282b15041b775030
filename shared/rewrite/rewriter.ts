import { type Change, LABEL } from '../capture/frame.ts';
import { API } from '../protocol/api-keys.ts';
import type { Layout } from '../protocol/layout.ts';
import { readMessage } from '../protocol/reader.ts';
import { FOUND, scanMessage } from '../protocol/scan.ts';
import { writeMessage } from '../protocol/writer.ts';
import { ADDRESS_FIELDS, type Broker, type LocateBroker, rewriteAddresses } from './addresses.ts';
import { rewriteVersions, type VersionPolicy } from './versions.ts';

export interface RewriteRules {
  versions: VersionPolicy;
  locate: LocateBroker;
}

export interface Rewritten {
  kind: 'rewritten';
  bytes: Uint8Array;
  label: number;
  changes: Change[];
}

export interface NeedsListeners {
  kind: 'needs-listeners';
  brokers: Broker[];
}

/** Whether the answer to such a request must be held until it is whole. */
export function mayRewrite(apiKey: number, version: number, rules: RewriteRules): boolean {
  if (apiKey === API.ApiVersions) return rules.versions.mode !== 'off';
  return version >= (ADDRESS_FIELDS.get(apiKey)?.since ?? Number.POSITIVE_INFINITY);
}

/** A large cluster's topics are most of its Metadata. They follow the brokers and its id, and pass as trailing bytes. */
function upToBrokers(layout: Layout): Layout {
  const { fields } = layout.body;
  const end = fields.findLastIndex(({ name }) => name === 'Brokers' || name === 'ClusterId') + 1;
  return { ...layout, body: { fields: fields.slice(0, end), tagged: [], flexible: false } };
}

/** Undefined when the response passes byte for byte, as one that does not parse always does. */
export function rewriteResponse(
  frame: Uint8Array,
  whole: Layout,
  rules: RewriteRules,
): Rewritten | NeedsListeners | undefined {
  const { apiKey } = whole;
  const found = scanMessage(frame, whole);
  if (found & FOUND.malformed) return undefined;
  if (ADDRESS_FIELDS.get(apiKey)?.rare && !(found & FOUND.endpoints)) return undefined;
  const layout = apiKey === API.Metadata ? upToBrokers(whole) : whole;
  const message = readMessage(frame, layout);
  if (message.problem) return undefined;
  const versions = apiKey === API.ApiVersions;
  const { changes, unknown } = versions
    ? { changes: rewriteVersions(message.body, rules.versions), unknown: [] }
    : rewriteAddresses(apiKey, message.body, rules.locate);
  if (unknown.length > 0) return { kind: 'needs-listeners', brokers: unknown };
  if (changes.length === 0) return undefined;
  const label = versions ? LABEL['versions-rewritten'] : LABEL['addresses-rewritten'];
  return { kind: 'rewritten', bytes: writeMessage(message, layout), label, changes };
}
