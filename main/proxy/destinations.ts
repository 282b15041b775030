// Where a proxied connection goes: the broker of its listener or, on the bootstrap port, the first target that answers.
import { lookup } from 'node:dns/promises';
import type { Socket } from 'node:net';
import { type Address, formatAddress, isLoopback } from '../../shared/address.ts';
import { UserError } from '../../shared/user-error.ts';
import type { LogRecorder } from '../capture/log-recorder.ts';
import { now } from '../clock.ts';
import { lacksDescriptors } from '../system-error.ts';
import { type Dialled, dial, foreignAddresses } from './dial.ts';
import { lookupFor } from './keep-hosts.ts';
import { type Listeners, socketAddress } from './listeners.ts';
import { type ProxySettings, routeFor } from './settings.ts';

export class Destinations {
  private readonly settings: ProxySettings;
  private readonly listeners: Listeners;
  private readonly recorder: LogRecorder;
  /** The target that answered last, and is tried first. */
  private preferredTarget = 0;

  constructor(settings: ProxySettings, listeners: Listeners, recorder: LogRecorder) {
    this.settings = settings;
    this.listeners = listeners;
    this.recorder = recorder;
  }

  /** The addresses to try, in order. `broker` is undefined for a client on the bootstrap port. */
  candidates(broker: Address | undefined): Address[] {
    const { targets } = this.settings;
    return broker
      ? [broker]
      : [...targets.slice(this.preferredTarget), ...targets.slice(0, this.preferredTarget)];
  }

  /** Whether Kaftap would dial this port on loopback to reach a target or one of `brokers`. */
  dialsLocalPort(port: number, brokers: readonly Address[]): boolean {
    return [...this.settings.targets, ...brokers]
      .map((broker) => routeFor(broker, this.settings.routes))
      .some((dialled) => dialled.port === port && isLoopback(dialled.host));
  }

  /** Records nothing. */
  dialOne(broker: Address, signal: AbortSignal): Promise<Dialled> {
    const { routes, keepHosts, ipv4Only } = this.settings;
    const routed = routeFor(broker, routes);
    const find = ipv4Only
      ? (host: string) => lookup(host, { all: true, family: 4 })
      : lookupFor(broker, routed, keepHosts);
    return dial(routed, (address) => this.listeners.includes(address), signal, find);
  }

  /** Dials each candidate until one answers, and records every attempt. */
  async dialFirst(
    connection: number,
    candidates: Address[],
    signal: AbortSignal,
  ): Promise<{ socket: Socket; broker: Address } | undefined> {
    const { routes, targets } = this.settings;
    for (const broker of candidates) {
      const routed = routeFor(broker, routes);
      const result = await this.dialOne(broker, signal);
      this.checkDescriptors();
      if (signal.aborted) {
        if (result.ok) result.socket.destroy();
        return undefined;
      }
      const about = { time: now(), connection, broker: formatAddress(broker) };
      if (result.ok) {
        const { socket } = result;
        const dialled = formatAddress(socketAddress(socket.remoteAddress, socket.remotePort));
        this.recorder.event({ type: 'connected', ...about, dialled });
        if (targets.includes(broker)) this.preferredTarget = targets.indexOf(broker);
        return { socket, broker };
      }
      const { code, message } = result;
      this.recorder.event({ type: 'dial-failed', ...about, dialled: formatAddress(routed), code, message });
    }
    return undefined;
  }

  /** With no descriptor left, libuv closes new connections and reports nothing, so the user is warned beforehand. */
  private checkDescriptors(): void {
    if (!lacksDescriptors()) return;
    const message =
      'Kaftap ran out of file descriptors, so some new connections may have been closed unrecorded. Raise the limit with ulimit -n.';
    this.recorder.notice('descriptor-limit', now(), message);
  }
}

/** Refuses a target that is Kaftap's own listener. One that cannot be looked up now passes: its first dial reports that. */
export async function refuseLoop(settings: ProxySettings, port: number, listeners: Listeners): Promise<void> {
  for (const given of settings.targets) {
    const target = routeFor(given, settings.routes);
    if (target.port !== port) continue;
    const find = lookupFor(given, target, settings.keepHosts);
    const addresses = await foreignAddresses(target, (address) => listeners.includes(address), find).catch(
      () => undefined,
    );
    if (addresses?.length === 0) {
      throw new UserError(
        `${formatAddress(target)} is Kaftap's own listener: give the broker's address, or a route to it`,
        'target',
      );
    }
  }
}
