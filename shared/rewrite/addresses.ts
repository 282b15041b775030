// The proxy's two frame hooks are in this folder. This one replaces brokers' addresses in responses with those of
// Kaftap's listeners, so that a client stays on Kaftap after it has bootstrapped. `versions.ts` is the other.

import { type Address, formatAddress } from '../address.ts';
import { copyOf } from '../bytes.ts';
import { type Change, LABEL } from '../capture/frame.ts';
import { API } from '../protocol/api-keys.ts';
import { ADDRESS_FIELDS, type Broker, findBrokers } from '../protocol/broker-addresses.ts';
import type { Layout } from '../protocol/layout.ts';
import { readMessage, SIZE_PREFIX } from '../protocol/reader.ts';
import { FOUND, scanMessage } from '../protocol/scan.ts';
import { findLayout } from '../protocol/schemas.ts';
import type { Struct } from '../protocol/value.ts';
import { writeMessage } from '../protocol/writer.ts';
import { type FrameHook, type Outcome, PASS } from '../relay/frame-hook.ts';
import { tailLayout, writePadded } from './same-length.ts';

/** Where this client reaches a broker through Kaftap. `unavailable`: there is no listener, and will be none. */
type LocateBroker = (broker: Broker) => Address | 'unknown' | 'unavailable';

export interface ListenerDirectory {
  locate: LocateBroker;
  /** Calls `done` at a moment when `locate` has an answer for each of the brokers. */
  openListeners(brokers: Broker[], done: () => void): void;
}

const REASON = 'keeps the client on Kaftap';
const HIDDEN_REASON = 'Kaftap’s address does not fit in a response that is partly forwarded';

/** Points a response at Kaftap's listeners, in place; or changes nothing and names the brokers that lack one. */
function rewriteAddresses(
  apiKey: number,
  body: Struct,
  locate: LocateBroker,
): { changes: Change[]; unknown: Broker[] } {
  const mentions = findBrokers(apiKey, body).map((mention) => ({
    ...mention,
    local: locate(mention.broker),
  }));
  const unknown = mentions.filter(({ local }) => local === 'unknown').map(({ broker }) => broker);
  const changes: Change[] = [];
  if (unknown.length > 0) return { changes, unknown };
  for (const { broker, holder, prefix, local } of mentions) {
    if (typeof local === 'string') continue;
    if (local.host !== broker.host)
      changes.push({ path: `${prefix}Host`, from: broker.host, to: local.host, reason: REASON });
    if (local.port !== broker.port)
      changes.push({ path: `${prefix}Port`, from: broker.port, to: local.port, reason: REASON });
    holder.Host = local.host;
    holder.Port = local.port;
  }
  return { changes, unknown };
}

/** Topics are most of a large Metadata response. They follow the brokers and the cluster id, and are copied undecoded. */
function upToBrokers(layout: Layout): Layout {
  const { fields } = layout.body;
  const end = fields.findLastIndex(({ name }) => name === 'Brokers' || name === 'ClusterId') + 1;
  return { ...layout, body: { fields: fields.slice(0, end), tagged: [], flexible: false } };
}

/** A response that names a broker without a listener waits for one. One that does not parse passes as it is. */
export function addressRewriter({ locate, openListeners }: ListenerDirectory): FrameHook {
  /** `write` is called only if `body` has changed. */
  const rewrite = (apiKey: number, body: Struct, write: (changes: Change[]) => Outcome): Outcome => {
    const { changes, unknown } = rewriteAddresses(apiKey, body, locate);
    if (unknown.length > 0) return { kind: 'wait', until: (resume) => openListeners(unknown, resume) };
    return changes.length > 0 ? write(changes) : PASS;
  };
  return {
    direction: 'response',
    wants: ({ apiKey, version }) =>
      version >= (ADDRESS_FIELDS.get(apiKey)?.since ?? Number.POSITIVE_INFINITY),
    handle(frame, { apiKey, version }) {
      const whole = findLayout(apiKey, version, 'response');
      if (!whole) return PASS;
      const found = scanMessage(frame, whole);
      if (found & FOUND.malformed) return PASS;
      if (ADDRESS_FIELDS.get(apiKey)?.rare && !(found & FOUND.endpoints)) return PASS;
      const layout = apiKey === API.Metadata ? upToBrokers(whole) : whole;
      const message = readMessage(frame, layout);
      if (message.problem) return PASS;
      return rewrite(apiKey, message.body, (changes) => ({
        kind: 'replace',
        bytes: writeMessage(message, layout),
        labels: LABEL['addresses-rewritten'],
        changes,
      }));
    },
    handleTail(outline, { apiKey, version }, tailSize) {
      const whole = findLayout(apiKey, version, 'response');
      if (!whole || !(scanMessage(outline, whole) & FOUND.endpoints)) return PASS;
      const layout = tailLayout(whole);
      const length = SIZE_PREFIX + tailSize;
      const message = readMessage(outline.subarray(-length), layout);
      if (message.problem) return PASS;
      const replace = (
        tail: Uint8Array | undefined,
        labels: number,
        changes: Change[],
      ): Outcome | undefined => {
        if (!tail) return undefined;
        const bytes = copyOf(outline);
        bytes.set(tail.subarray(SIZE_PREFIX), outline.length - tailSize);
        return { kind: 'replace', bytes, labels, changes };
      };
      const named = findBrokers(apiKey, message.body);
      // Without the addresses, a client uses those that it has, or asks for Metadata.
      const hide = (): Outcome | undefined =>
        replace(
          writePadded({ ...message, body: { ...message.body, NodeEndpoints: [] } }, layout, length),
          LABEL['hint-hidden'],
          named.map(({ prefix, broker }) => ({
            path: prefix.slice(0, -1),
            from: formatAddress(broker),
            to: null,
            reason: HIDDEN_REASON,
          })),
        );
      return rewrite(
        apiKey,
        message.body,
        (changes) =>
          replace(writePadded(message, layout, length), LABEL['addresses-rewritten'], changes) ??
          hide() ??
          PASS,
      );
    },
  };
}
