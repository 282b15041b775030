import type { Socket } from 'node:net';
import { type Address, formatAddress, isLoopback, isWildcard } from '../../shared/address.ts';
import type { ProxyOptions } from '../../shared/api/proxy-options.ts';
import { MAX_BROKER_LISTENERS } from '../../shared/limits.ts';
import type { Broker } from '../../shared/rewrite/addresses.ts';
import { UserError } from '../../shared/user-error.ts';
import { LogRecorder } from '../capture/log-recorder.ts';
import type { LogWriter } from '../capture/log-writer.ts';
import { newSecretIds } from '../capture/secret-ids.ts';
import { now } from '../clock.ts';
import { errorReason, lacksDescriptors } from '../system-error.ts';
import { BrokerListeners, unlistenedMessage } from './broker-listeners.ts';
import { dial, foreignAddresses } from './dial.ts';
import { Link } from './link.ts';
import { Listeners, listenError } from './listeners.ts';
import { type ProxySettings, routeFor } from './settings.ts';

const LAST_PORT = 65535;

function socketAddress(host: string | undefined, port: number | undefined): Address {
  return { host: host?.replace(/^::ffff:(?=\d+\.)/, '') ?? 'unknown', port: port ?? 0 };
}

/** Listens for clients, links each to its broker, and records what passes. */
export class KafkaProxy {
  readonly recorder: LogRecorder;
  /** Caps may be changed while the proxy runs. Each connection keeps those that it began with. */
  readonly settings: ProxySettings;
  readonly address: Address;

  private readonly listeners: Listeners;
  private readonly brokers: BrokerListeners;
  private readonly links = new Set<Link>();
  private readonly identify = newSecretIds();
  private connections = 0;
  /** The target that answered last, and is tried first. */
  private preferredTarget = 0;

  /** `openLog` is called only once the port is ours, so that a refused start leaves no file. */
  static async start(
    settings: ProxySettings,
    options: ProxyOptions,
    openLog: () => LogWriter,
  ): Promise<KafkaProxy> {
    let proxy: KafkaProxy | undefined;
    const listeners = new Listeners(settings.listen.host, (error) =>
      proxy?.recorder.notice(
        'accept-failed',
        now(),
        `A connection could not be accepted: ${errorReason(error)}.`,
      ),
    );
    const port = await listeners
      .open(settings.listen.port, (socket) => (proxy ? proxy.accept(socket, undefined) : socket.destroy()))
      .catch((error: unknown) => Promise.reject(listenError(error, settings.listen)));
    try {
      await refuseLoop(settings, port, listeners);
      proxy = new KafkaProxy(settings, listeners, port, openLog());
    } catch (error) {
      listeners.close();
      throw error;
    }
    proxy.announce(options);
    return proxy;
  }

  private constructor(settings: ProxySettings, listeners: Listeners, port: number, writer: LogWriter) {
    this.settings = settings;
    this.listeners = listeners;
    this.address = { host: settings.listen.host, port };
    this.recorder = new LogRecorder(writer, settings.recording);
    this.brokers = new BrokerListeners({
      listeners,
      ports: settings.brokerPorts ?? { first: port + 1, last: LAST_PORT },
      maxListeners: MAX_BROKER_LISTENERS,
      reserved: (candidate, brokers) =>
        [...settings.targets, ...brokers]
          .map((broker) => routeFor(broker, settings.routes))
          .some((dialled) => dialled.port === candidate && isLoopback(dialled.host)),
      accept: (socket, broker) => this.accept(socket, broker),
      opened: (broker, brokerPort) => {
        const listen = formatAddress({
          host: settings.advertiseHost ?? settings.listen.host,
          port: brokerPort,
        });
        this.recorder.event({
          type: 'listener',
          time: now(),
          nodeId: broker.nodeId,
          advertised: formatAddress(broker),
          listen,
        });
      },
      refused: (broker, why) =>
        this.recorder.notice('broker-listener-limit', now(), unlistenedMessage(broker, why)),
    });
  }

  stop(): void {
    this.listeners.close();
    for (const link of this.links) link.abort('Kaftap stopped');
    this.recorder.reportDropped(now());
    this.recorder.event({ type: 'stop', time: now() });
  }

  private announce(options: ProxyOptions): void {
    const listen = formatAddress(this.address);
    const targets = this.settings.targets.map(formatAddress);
    this.recorder.event({ type: 'start', time: now(), listen, targets, options });
    if (isLoopback(this.address.host)) return;
    const message = `Listening on ${listen}, beyond loopback: anyone who can reach this address can reach the brokers through it.`;
    this.recorder.notice('beyond-loopback', now(), message);
  }

  private accept(client: Socket, broker: Broker | undefined): void {
    const { recorder, settings, identify } = this;
    const connection = ++this.connections;
    const { targets } = settings;
    const candidates = broker
      ? [broker]
      : [...targets.slice(this.preferredTarget), ...targets.slice(0, this.preferredTarget)];
    recorder.event({
      type: 'open',
      time: now(),
      connection,
      client: formatAddress(socketAddress(client.remoteAddress, client.remotePort)),
      broker: candidates.slice(0, 1).map(formatAddress).join(),
      nodeId: broker?.nodeId ?? null,
    });
    // On a wildcard, the address that this client used is the one known to work for it.
    const ownHost = isWildcard(settings.listen.host)
      ? socketAddress(client.localAddress, 0).host
      : settings.listen.host;
    const link: Link = new Link({
      connection,
      client,
      recorder,
      identify,
      rules: {
        versions: settings.versions,
        locate: (wanted) => {
          const port = this.brokers.portOf(wanted);
          return typeof port === 'number' ? { host: settings.advertiseHost ?? ownHost, port } : port;
        },
      },
      dial: (signal) => this.dialFirst(connection, candidates, signal),
      openListeners: (brokers, done) => this.brokers.open(brokers, done),
      finished: () => this.links.delete(link),
    });
    this.links.add(link);
  }

  /** With no descriptor left, libuv closes new connections without a word, so the user is told before. */
  private checkDescriptors(): void {
    if (!lacksDescriptors()) return;
    const message =
      'Kaftap ran out of file descriptors, so some new connections may have been closed unrecorded. Raise the limit with ulimit -n.';
    this.recorder.notice('descriptor-limit', now(), message);
  }

  private async dialFirst(
    connection: number,
    candidates: Address[],
    signal: AbortSignal,
  ): Promise<Socket | undefined> {
    for (const candidate of candidates) {
      const routed = routeFor(candidate, this.settings.routes);
      const result = await dial(routed, (address) => this.listeners.includes(address), signal);
      this.checkDescriptors();
      if (signal.aborted) return result.ok ? result.socket : undefined;
      const about = { time: now(), connection, broker: formatAddress(candidate) };
      if (result.ok) {
        const { socket } = result;
        const dialled = formatAddress(socketAddress(socket.remoteAddress, socket.remotePort));
        this.recorder.event({ type: 'connected', ...about, dialled });
        if (this.settings.targets.includes(candidate))
          this.preferredTarget = this.settings.targets.indexOf(candidate);
        return socket;
      }
      const { code, message } = result;
      this.recorder.event({ type: 'dial-failed', ...about, dialled: formatAddress(routed), code, message });
    }
    return undefined;
  }
}

/** A target that cannot be looked up now is no reason to refuse: its first connection will say so. */
async function refuseLoop(settings: ProxySettings, port: number, listeners: Listeners): Promise<void> {
  for (const target of settings.targets.map((each) => routeFor(each, settings.routes))) {
    if (target.port !== port) continue;
    const addresses = await foreignAddresses(target, (address) => listeners.includes(address)).catch(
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
