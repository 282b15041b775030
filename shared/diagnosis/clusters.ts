// Which proxy, listener and cluster each connection of a capture belongs to.
import { formatAddress } from '../address.ts';
import type { EventOf } from '../capture/events.ts';
import { MAX_LISTENERS } from '../limits.ts';
import { changesPath } from '../options/changes.ts';
import type { ProxySetup } from '../options/proxy-options.ts';
import { asNumber, asStructs, asText, type Struct } from '../protocol/value.ts';
import { brokerOf, type ConnectionHistory } from './history.ts';

/** The number of the proxy whose events carry none: that of `kaftap proxy` or the window. */
export const MAIN_PROXY = 0;

/**
 * One way into a cluster, with its own TLS and login settings. All connections through one proxy reach the
 * same listener, on whichever broker, until its target, TLS or routes change. Without a proxy, each broker address counts as a listener.
 */
export interface Listener {
  readonly key: string;
  /** Changes when Metadata shows which cluster it belongs to. */
  cluster: Cluster;
}

export interface Cluster {
  /** Unique in the capture. */
  readonly serial: number;
  /** Kafka's cluster id. Metadata has it from v2 on. */
  id: string | undefined;
  /** Whether any Metadata response has listed its brokers. */
  described: boolean;
  readonly listeners: Set<Listener>;
  /** By node id, whether Metadata has ever left out a broker that it listed before, as it does one that stops. */
  readonly wasDelisted: Map<number, boolean>;
}

/** A proxy's set-up, from the time that it came into force. */
interface Period {
  since: number;
  setup: ProxySetup;
  listenerKey: string;
}

/** The number of the proxy that a connection would have come through. Undefined for one that a hook saw. */
export function proxyNumberOf(opened: EventOf<'open'> | undefined): number | undefined {
  return opened?.proxy ?? (opened?.process ? undefined : MAIN_PROXY);
}

/** Each listener is a cluster of its own until a Metadata response ties it to others. */
export class Clusters {
  /** Grows when a listener changes cluster. */
  revision = 0;
  /** Called when `from` turns out to be part of `into`. Nothing belongs to `from` afterwards. */
  readonly onJoin: ((from: Cluster, into: Cluster) => void)[] = [];

  private readonly proxies = new Map<number, Period[]>();
  private readonly listeners = new Map<string, Listener>();
  /** Past the limit of listeners, each connection gets one that no other shares. */
  private readonly unshared = new WeakMap<ConnectionHistory, Listener>();
  private lastSerial = 0;

  addProxyEvent(event: EventOf<'start' | 'options' | 'caps'>): void {
    const number = event.type === 'options' ? MAIN_PROXY : (event.proxy ?? MAIN_PROXY);
    const periods = this.periodsOf(number);
    const [last, since] = [periods.at(-1), event.time];
    if (event.type === 'caps') {
      const setup = last && { ...last.setup, options: { ...last.setup.options, caps: event.caps } };
      if (setup) periods.push({ ...last, since, setup });
      return;
    }
    const setup = { listen: event.listen, targets: event.targets, options: event.options };
    const samePath = event.type === 'options' && !changesPath(event);
    const listenerKey = last && samePath ? last.listenerKey : `proxy ${number}.${periods.length}`;
    const sameTarget = periods.findLast((period) => period.setup.targets.join() === setup.targets.join());
    const [earlier, listener] = sameTarget
      ? [this.listener(sameTarget.listenerKey), this.listener(listenerKey)]
      : [];
    if (earlier && listener) this.move(listener, earlier.cluster);
    periods.push({ since, setup, listenerKey });
    this.proxies.set(number, periods);
  }

  /** A proxy's latest set-up. */
  proxy(number: number | undefined): ProxySetup | undefined {
    return this.periodsOf(number).at(-1)?.setup;
  }

  /** The set-up in force when the connection opened. Undefined for one that did not pass through Kaftap. */
  proxyOf(history: ConnectionHistory): ProxySetup | undefined {
    return this.periodOf(history)?.setup;
  }

  /** The same for all connections that went through one proxy with one target, TLS and routes. */
  pathOf(history: ConnectionHistory): string {
    return this.periodOf(history)?.listenerKey ?? 'direct';
  }

  /** The `pathOf` a connection that opens through the proxy now. */
  latestPath(proxy: number): string | undefined {
    return this.periodsOf(proxy).at(-1)?.listenerKey;
  }

  /** Whether the proxy's target, TLS or routes have changed since the connection opened. */
  isOutdated(history: ConnectionHistory): boolean {
    const latest = this.periodsOf(proxyNumberOf(history.opened)).at(-1);
    return latest?.listenerKey !== this.periodOf(history)?.listenerKey;
  }

  listenerOf(history: ConnectionHistory): Listener {
    const key = this.periodOf(history)?.listenerKey ?? brokerOf(history);
    const shared = this.listener(key);
    if (shared) return shared;
    const own = this.unshared.get(history) ?? this.newListener(`connection ${history.connection}`);
    this.unshared.set(history, own);
    return own;
  }

  clusterOf(history: ConnectionHistory): Cluster {
    return this.listenerOf(history).cluster;
  }

  /**
   * Ties the connection's listener to those with the same cluster id, and to the brokers that the response
   * lists. Clusters with different ids stay apart, since both may advertise a name such as `kafka:9092`.
   */
  learnMetadata(history: ConnectionHistory, response: Struct): void {
    const id = asText(response.ClusterId) || undefined;
    const brokers = asStructs(response.Brokers);
    if (!id && brokers.length === 0) return;
    const own = this.listenerOf(history);
    if (id && own.cluster.id !== id) {
      const same = [...this.listeners.values()].find(({ cluster }) => cluster.id === id)?.cluster;
      // A listener's own answer overrules what another cluster advertised for its address.
      if (own.cluster.id) this.move(own, same ?? this.newCluster());
      else if (same) this.join(own.cluster, same);
      own.cluster.id = id;
    }
    if (!own.cluster.described) this.revision++;
    own.cluster.described = true;
    this.learnListed(own.cluster, new Set(brokers.flatMap(({ NodeId }) => asNumber(NodeId) ?? [])));
    for (const { Host, Port } of brokers) {
      const address = formatAddress({ host: asText(Host) ?? '', port: asNumber(Port) ?? 0 });
      const other = this.listener(address)?.cluster;
      if (other && other !== own.cluster && !(other.id && own.cluster.id)) this.join(other, own.cluster);
    }
  }

  private periodOf({ opened }: ConnectionHistory): Period | undefined {
    const periods = this.periodsOf(proxyNumberOf(opened));
    return periods.findLast(({ since }) => since <= (opened?.time ?? 0)) ?? periods[0];
  }

  private periodsOf(proxy: number | undefined): Period[] {
    return (proxy !== undefined && this.proxies.get(proxy)) || [];
  }

  private learnListed({ wasDelisted }: Cluster, listed: Set<number>): void {
    for (const [nodeId, delisted] of wasDelisted) {
      if (delisted || listed.has(nodeId)) continue;
      wasDelisted.set(nodeId, true);
      this.revision++;
    }
    for (const nodeId of listed)
      if (!wasDelisted.has(nodeId) && wasDelisted.size < MAX_LISTENERS) wasDelisted.set(nodeId, false);
  }

  private join(from: Cluster, into: Cluster): void {
    into.id ??= from.id;
    for (const listener of [...from.listeners]) this.move(listener, into);
    for (const joined of this.onJoin) joined(from, into);
  }

  private move(listener: Listener, into: Cluster): void {
    listener.cluster.listeners.delete(listener);
    listener.cluster = into;
    into.listeners.add(listener);
    this.revision++;
  }

  private listener(key: string): Listener | undefined {
    if (!this.listeners.has(key) && this.listeners.size < MAX_LISTENERS)
      this.listeners.set(key, this.newListener(key));
    return this.listeners.get(key);
  }

  private newListener(key: string): Listener {
    const listener = { key, cluster: this.newCluster() };
    listener.cluster.listeners.add(listener);
    return listener;
  }

  private newCluster(): Cluster {
    return {
      serial: ++this.lastSerial,
      id: undefined,
      described: false,
      listeners: new Set(),
      wasDelisted: new Map(),
    };
  }
}
