import type { Address } from '../address.ts';
import type { Change } from '../capture/frame.ts';
import { API } from '../protocol/api-keys.ts';
import { itemKey } from '../protocol/item-key.ts';
import { asNumber, asStructs, asText, type Struct } from '../protocol/value.ts';

export interface Broker extends Address {
  nodeId: number;
  /** Known where the response names the cluster too. */
  clusterId?: string;
}

/** Where this client reaches a broker through Kaftap. `unavailable`: there is no listener, and will be none. */
export type LocateBroker = (broker: Broker) => Address | 'unknown' | 'unavailable';

interface AddressField {
  /** The array whose items have Host and Port. */
  list: string;
  since: number;
  /** The list is nearly always absent or empty, so a scan decides whether to read the frame. */
  rare: boolean;
}

/** Every response that sends a client to a broker. FindCoordinator v0-3 has Host and Port at the top. */
export const ADDRESS_FIELDS: ReadonlyMap<number, AddressField> = new Map([
  [API.Metadata, { list: 'Brokers', since: 0, rare: false }],
  [API.FindCoordinator, { list: 'Coordinators', since: 0, rare: false }],
  [API.DescribeCluster, { list: 'Brokers', since: 0, rare: false }],
  [API.Produce, { list: 'NodeEndpoints', since: 10, rare: true }],
  [API.Fetch, { list: 'NodeEndpoints', since: 16, rare: true }],
  [API.ShareFetch, { list: 'NodeEndpoints', since: 0, rare: true }],
  [API.ShareAcknowledge, { list: 'NodeEndpoints', since: 0, rare: true }],
]);

const REASON = 'keeps the client on Kaftap';

export interface BrokerMention {
  broker: Broker;
  holder: Struct;
  /** The holder's path, with its dot. */
  prefix: string;
}

/** The brokers that a response names, without sentinels such as FindCoordinator's error node. */
export function findBrokers(apiKey: number, body: Struct): BrokerMention[] {
  const list = ADDRESS_FIELDS.get(apiKey)?.list;
  if (!list) return [];
  const clusterId = asText(body.ClusterId);
  return [body, ...asStructs(body[list])].flatMap((holder, index) => {
    const host = asText(holder.Host);
    const port = asNumber(holder.Port) ?? -1;
    const nodeId = asNumber(holder.NodeId ?? holder.BrokerId) ?? -1;
    if (!host || port < 1 || port > 65535 || nodeId < 0) return [];
    const prefix = holder === body ? '' : `${list}[${itemKey(holder) ?? index - 1}].`;
    return { broker: { nodeId, host, port, ...(clusterId && { clusterId }) }, holder, prefix };
  });
}

/** Points a response at Kaftap's listeners, in place; or changes nothing and names the brokers that lack one. */
export function rewriteAddresses(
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
