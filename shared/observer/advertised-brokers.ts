import { type Address, formatAddress, isLoopback } from '../address.ts';
import { decodeFrame } from '../capture/decode.ts';
import type { Frame } from '../capture/frame.ts';
import { formatIp, parseIp } from '../ip-address.ts';
import { MAX_BROKER_LISTENERS } from '../limits.ts';
import { API } from '../protocol/api-keys.ts';
import { ADDRESS_FIELDS, type Broker, findBrokers } from '../protocol/broker-addresses.ts';
import { readMessage } from '../protocol/reader.ts';
import { findLayout } from '../protocol/schemas.ts';
import type { Struct } from '../protocol/value.ts';

interface Advertised extends Broker {
  /** Undefined when the host is a name, not an IP address. */
  ip: string | undefined;
  /** When a client was first told of it. */
  since: number;
}

/** Nearly all of a Metadata response is its topics, which the index decodes. */
function bodyBeforeTopics(frame: Frame): Struct {
  const layout = findLayout(frame.apiKey, frame.version, 'response');
  if (!layout || frame.apiKey !== API.Metadata || frame.notes?.problem) return decodeFrame(frame).body;
  const fields = layout.body.fields.slice(
    0,
    layout.body.fields.findIndex(({ name }) => name === 'Topics'),
  );
  return readMessage(frame.bytes, { ...layout, body: { fields, tagged: [], flexible: false } }).body;
}

/** The brokers that responses have named so far, by which later connections are matched to a node id. */
export class AdvertisedBrokers {
  private readonly brokers = new Map<string, Advertised>();

  learn(frame: Frame): void {
    if (frame.direction !== 'response' || ADDRESS_FIELDS.get(frame.apiKey)?.rare !== false) return;
    for (const { broker } of findBrokers(frame.apiKey, bodyBeforeTopics(frame))) {
      const key = formatAddress(broker);
      if (this.brokers.has(key) || this.brokers.size >= MAX_BROKER_LISTENERS) continue;
      const ip = parseIp(broker.host);
      this.brokers.set(key, { ...broker, ip: ip && formatIp(ip), since: frame.time });
    }
  }

  /** The broker that advertises exactly this name and port, if any does. */
  nodeAt(address: Address): number | null {
    return this.brokers.get(formatAddress(address))?.nodeId ?? null;
  }

  /** The brokers that a dial at that time may have been meant for. Packets hold no names, so a name fits by its port alone. */
  candidates({ host, port }: Address, time: number): { brokers: Broker[]; exact: boolean } {
    const atPort = [...this.brokers.values()].filter((each) => each.port === port && each.since <= time);
    const exact = atPort.filter((each) =>
      each.ip ? each.ip === host : isLoopback(each.host) && isLoopback(host),
    );
    if (exact.length > 0) return { brokers: exact, exact: true };
    return { brokers: atPort.filter((each) => !each.ip && !isLoopback(each.host)), exact: false };
  }
}
