import type { Socket } from 'node:net';
import { type Address, formatAddress } from '../../shared/address.ts';
import { counted } from '../../shared/format.ts';
import type { PortRange } from '../../shared/options/parse-values.ts';
import type { Broker } from '../../shared/protocol/broker-addresses.ts';
import { errorCode, errorReason } from '../system-error.ts';
import type { Listeners } from './listeners.ts';
import type { Assignment, RememberedPorts } from './remembered-ports.ts';
import { addressKey } from './settings.ts';

const LAST_PORT = 65535;
/** When ports cannot be remembered, a broker's place in the range is its node id modulo this. */
const NODE_ID_SPAN = 1000;

export interface BrokerListenerOptions {
  listeners: Listeners;
  listenPort: number;
  /** The range that the user gave. Without one, new brokers get the ports after `listenPort`. */
  ports: PortRange | undefined;
  maxListeners: number;
  targets: readonly Address[];
  remembered: RememberedPorts;
  /** Local ports to leave alone although they are free, as a broker that is down may own them. */
  reserved(port: number, brokers: readonly Broker[]): boolean;
  accept(socket: Socket, broker: Broker): void;
  opened(broker: Broker, port: number): void;
  warn(code: string, message: string): void;
}

function sameAddress(one: Address, other: Address): boolean {
  return addressKey(one) === addressKey(other);
}

/** Only Metadata and DescribeCluster name the cluster. */
function inOtherCluster(one: Broker, other: Broker): boolean {
  return !!one.clusterId && !!other.clusterId && one.clusterId !== other.clusterId;
}

function isTaken(error: unknown): boolean {
  return errorCode(error) === 'EADDRINUSE' || errorCode(error) === 'EACCES';
}

/**
 * One listener for each advertised address, opened when a response first names it. Its port stays that
 * broker's, for this run and for later ones.
 */
export class BrokerListeners {
  private readonly options: BrokerListenerOptions;
  private readonly range: PortRange;
  private readonly targets: string[];
  /** The port that clients are told, for each address that a response of this run has named. */
  private readonly ports = new Map<string, number>();
  /** Where each open port leads. */
  private readonly listening = new Map<number, Assignment>();
  /** Ports that earlier runs gave out, for brokers that no response of this run has named yet, newest first. */
  private earlier: Assignment[] = [];
  /** Addresses that could get no listener in the last attempt. */
  private failed = new Set<string>();
  private exhausted: string | undefined;
  /** Ports are given out one at a time, so that their order is predictable. */
  private queue: Promise<void> = Promise.resolve();

  constructor(options: BrokerListenerOptions) {
    this.options = options;
    this.range = options.ports ?? { first: options.listenPort + 1, last: LAST_PORT };
    this.targets = options.targets.map(addressKey);
  }

  /** Opens the ports that this target's brokers had before, as running clients do not bootstrap again. */
  restore(): Promise<void> {
    const { remembered, maxListeners, opened, warn } = this.options;
    this.earlier = remembered.load().toReversed();
    const own = this.earlier.filter((each) => this.isOwn(each)).slice(0, maxListeners);
    const brokers = own.map(({ broker }) => broker);
    this.queue = this.queue.then(async () => {
      const lost: string[] = [];
      for (const assignment of own.toSorted((left, right) => left.port - right.port)) {
        const { port, broker, displaced } = assignment;
        const why = this.objection(port, brokers) ?? (await this.listen(assignment).catch(errorReason));
        if (why) lost.push(`${port} of broker ${broker.nodeId} (${why})`);
        else if (!displaced) opened(broker, port);
      }
      if (lost.length === 0) return;
      warn(
        'broker-port-lost',
        `Kaftap cannot reopen port ${lost.join(', port ')}. Restart any client that used Kaftap before and now fails.`,
      );
    });
    return this.queue;
  }

  portOf(broker: Broker): number | 'unknown' | 'unavailable' {
    const port = this.ports.get(addressKey(broker));
    if (port !== undefined) return port;
    if (this.failed.has(addressKey(broker))) return 'unavailable';
    if (!this.exhausted || this.listening.has(this.formerPort(broker, [broker])?.port ?? 0)) return 'unknown';
    this.refuse(broker, this.exhausted);
    return 'unavailable';
  }

  /** Calls `done` at a moment when `portOf` has an answer for each of the brokers. */
  open(brokers: readonly Broker[], done: () => void): void {
    this.queue = this.queue.then(async () => {
      const changed: Assignment[] = [];
      const promised = this.options.remembered.promised();
      for (const broker of brokers.toSorted((left, right) => left.nodeId - right.nodeId)) {
        if (this.ports.has(addressKey(broker))) continue;
        const assignment = await this.assign(broker, brokers, promised);
        if (assignment) changed.push(assignment);
        else this.failed.add(addressKey(broker));
      }
      changed.push(...this.displace(brokers));
      // Saved before any client is told of these ports, so that even a killed Kaftap can reopen them.
      if (changed.length > 0) this.options.remembered.save(changed);
      done();
      // A shortage of descriptors may pass, so the next response that names these brokers tries again.
      this.failed = new Set();
    });
  }

  private async assign(
    broker: Broker,
    all: readonly Broker[],
    promised: ReadonlySet<number>,
  ): Promise<Assignment | undefined> {
    const { maxListeners, opened, warn, remembered } = this.options;
    if (this.ports.size >= maxListeners) {
      this.exhausted = `the limit of ${counted(maxListeners, 'broker listener')} is reached`;
      this.refuse(broker, this.exhausted);
      return undefined;
    }
    const former = this.formerPort(broker, all);
    const clusterId = broker.clusterId ?? former?.broker.clusterId;
    for (const port of this.candidates(broker, former, promised)) {
      if (this.objection(port, all)) continue;
      const before = this.listening.get(port);
      const assignment = { port, targets: this.targets, broker: { ...broker, clusterId } };
      try {
        await this.listen(assignment);
      } catch (error) {
        if (isTaken(error)) continue;
        this.refuse(broker, errorReason(error));
        return undefined;
      }
      this.ports.set(addressKey(broker), port);
      this.earlier = this.earlier.filter((each) => each.port !== port);
      if (!before || before.displaced || !sameAddress(before.broker, broker)) opened(broker, port);
      if (port !== former?.port && promised.has(port)) {
        warn(
          'broker-port-reused',
          `The range of broker ports has no unused port, so ${port} and perhaps others now lead to different brokers than before. Stop any client that used them, or widen the range.`,
        );
      }
      return assignment;
    }
    const { first, last } = this.range;
    const kept = this.earlier.some(({ port }) => port >= first && port <= last);
    this.exhausted = `no port from ${first} to ${last} is free${kept ? ` (some are kept for absent brokers: widen the range, or delete ${remembered.path})` : ''}`;
    this.refuse(broker, this.exhausted);
    return undefined;
  }

  /** The port that this broker had in an earlier run, at this address or else at another. */
  private formerPort(broker: Broker, all: readonly Broker[]): Assignment | undefined {
    const sameNode = this.earlier.filter(
      (each) => each.broker.nodeId === broker.nodeId && !this.objection(each.port, all),
    );
    const atAddress = sameNode.filter((each) => sameAddress(each.broker, broker));
    return (
      atAddress.find((each) => this.isOwn(each)) ??
      // The same cluster, reached through another target.
      atAddress.find((each) => broker.clusterId && each.broker.clusterId === broker.clusterId) ??
      sameNode.find((each) => this.isOwn(each) && !inOtherCluster(each.broker, broker))
    );
  }

  /** The ports to try for a broker, best first. */
  private *candidates(
    broker: Broker,
    former: Assignment | undefined,
    promised: ReadonlySet<number>,
  ): Generator<number> {
    if (former) yield former.port;
    if (this.exhausted) return;
    const { first, last } = this.range;
    const size = last - first + 1;
    // If ports cannot be saved, they are derived from node ids, so that they are the same after a restart.
    const start = this.options.remembered.unwritable ? broker.nodeId % NODE_ID_SPAN : 0;
    for (let step = 0; step < size; step++) {
      const port = first + ((start + step) % size);
      if (!promised.has(port) && !this.listening.has(port)) yield port;
    }
    // As a last resort, take ports that earlier runs gave to another cluster's brokers.
    const held = new Set(this.ports.values());
    for (const each of this.earlier)
      if (this.isOwn(each) && !inOtherCluster(each.broker, broker)) held.add(each.port);
    yield* [...promised]
      .filter((port) => port >= first && port <= last && !held.has(port))
      .sort((left, right) => left - right);
  }

  /** Finds remembered ports whose address now belongs to another node id, makes them refuse clients, and returns them. */
  private displace(brokers: readonly Broker[]): Assignment[] {
    const displaced = this.earlier.filter((each) => {
      const there = brokers.filter((broker) => sameAddress(broker, each.broker));
      return (
        this.isOwn(each) && there.length > 0 && there.every(({ nodeId }) => nodeId !== each.broker.nodeId)
      );
    });
    for (const each of displaced) each.displaced = true;
    return displaced;
  }

  /** Makes the port lead to the broker, whether or not it is open already. */
  private async listen(assignment: Assignment): Promise<undefined> {
    const { port } = assignment;
    if (!this.listening.has(port)) {
      await this.options.listeners.open(port, (socket) => {
        const { broker, displaced } = this.listening.get(port) ?? assignment;
        if (displaced) socket.destroy();
        else this.options.accept(socket, broker);
      });
    }
    this.listening.set(port, assignment);
  }

  /** Why this port must not be a broker's listener, if there is a reason. */
  private objection(port: number, brokers: readonly Broker[]): string | undefined {
    const { ports, reserved } = this.options;
    if (ports && (port < ports.first || port > ports.last)) return 'outside the range of broker ports';
    return reserved(port, brokers) ? "now a broker's own port" : undefined;
  }

  private isOwn({ targets }: Assignment): boolean {
    return targets.some((target) => this.targets.includes(target));
  }

  private refuse(broker: Broker, why: string): void {
    this.options.warn(
      'broker-listener-limit',
      `The broker at ${formatAddress(broker)} has no listener, because ${why}. Clients get its own address and bypass Kaftap.`,
    );
  }
}
