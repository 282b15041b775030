import type { Socket } from 'node:net';
import { type Address, formatAddress } from '../../shared/address.ts';
import { counted } from '../../shared/format.ts';
import type { Broker } from '../../shared/rewrite/addresses.ts';
import { errorCode, errorReason } from '../system-error.ts';
import type { Listeners } from './listeners.ts';
import { addressKey, type PortRange } from './settings.ts';

export interface BrokerListenerOptions {
  listeners: Listeners;
  ports: PortRange;
  maxListeners: number;
  /** Local ports to leave alone although they are free, as a broker that is down may own them. */
  reserved(port: number, brokers: readonly Broker[]): boolean;
  accept(socket: Socket, broker: Broker): void;
  opened(broker: Broker, port: number): void;
  refused(broker: Broker, why: string): void;
}

/** One listener for each advertised address, opened when a response first names it and kept for the run. */
export class BrokerListeners {
  private readonly options: BrokerListenerOptions;
  private readonly ports = new Map<string, number>();
  /** Addresses that could get no listener in the last attempt. */
  private failed = new Set<string>();
  private nextPort: number;
  private exhausted: string | undefined;
  /** Ports are given out one at a time, so that their order is predictable. */
  private queue: Promise<void> = Promise.resolve();

  constructor(options: BrokerListenerOptions) {
    this.options = options;
    this.nextPort = options.ports.first;
  }

  portOf(broker: Broker): number | 'unknown' | 'unavailable' {
    const port = this.ports.get(addressKey(broker));
    if (port !== undefined) return port;
    if (this.exhausted) this.options.refused(broker, this.exhausted);
    return this.exhausted || this.failed.has(addressKey(broker)) ? 'unavailable' : 'unknown';
  }

  /** Calls `done` at a moment when `portOf` has an answer for each of the brokers. */
  open(brokers: readonly Broker[], done: () => void): void {
    this.queue = this.queue.then(async () => {
      for (const broker of brokers.toSorted((left, right) => left.nodeId - right.nodeId)) {
        if (!this.ports.has(addressKey(broker)) && !this.exhausted) await this.openOne(broker, brokers);
      }
      done();
      // A shortage of descriptors may pass, so the next response that names these brokers tries again.
      this.failed = new Set();
    });
  }

  private async openOne(broker: Broker, all: readonly Broker[]): Promise<void> {
    const { listeners, ports, maxListeners, reserved, accept, opened, refused } = this.options;
    if (this.ports.size >= maxListeners) {
      this.exhausted = `the limit of ${counted(maxListeners, 'broker listener')} is reached`;
      return;
    }
    for (; this.nextPort <= ports.last; this.nextPort++) {
      if (reserved(this.nextPort, all)) continue;
      try {
        const port = await listeners.open(this.nextPort, (socket) => accept(socket, broker));
        this.nextPort++;
        this.ports.set(addressKey(broker), port);
        opened(broker, port);
        return;
      } catch (error) {
        if (errorCode(error) === 'EADDRINUSE' || errorCode(error) === 'EACCES') continue;
        this.failed.add(addressKey(broker));
        refused(broker, errorReason(error));
        return;
      }
    }
    this.exhausted = `no port from ${ports.first} to ${ports.last} is free`;
  }
}

export function unlistenedMessage(broker: Address, why: string): string {
  return `The broker at ${formatAddress(broker)} has no listener, because ${why}. Clients get its own address and bypass Kaftap.`;
}
