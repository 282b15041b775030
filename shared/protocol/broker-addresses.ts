// Where responses name brokers.
import type { Address } from '../address.ts';
import { API } from './api-keys.ts';
import { itemKey } from './item-key.ts';
import { asNumber, asStructs, asText, type Struct } from './value.ts';

export interface Broker extends Address {
  nodeId: number;
  /** Known where the response names the cluster too. */
  clusterId?: string;
}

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

export interface BrokerMention {
  broker: Broker;
  holder: Struct;
  /** The path of `holder`, the struct with Host and Port. It ends in a dot, or is empty at the top. */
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
