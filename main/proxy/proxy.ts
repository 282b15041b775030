import type { Socket } from 'node:net';
import { type Address, formatAddress, isLoopback, isWildcard } from '../../shared/address.ts';
import type { TlsFiles } from '../../shared/api/tls-files.ts';
import { MAX_BROKER_LISTENERS } from '../../shared/limits.ts';
import type { ProxyOptions } from '../../shared/options/proxy-options.ts';
import type { Broker } from '../../shared/rewrite/addresses.ts';
import { UserError } from '../../shared/user-error.ts';
import { LogRecorder } from '../capture/log-recorder.ts';
import type { LogWriter } from '../capture/log-writer.ts';
import { now } from '../clock.ts';
import { errorReason, lacksDescriptors } from '../system-error.ts';
import { secureBroker } from '../tls/broker-tls.ts';
import { secureClient } from '../tls/client-tls.ts';
import { loadProxyTls, type ProxyTls } from '../tls/proxy-tls.ts';
import type { Report } from '../tls/session.ts';
import { watchRelayedTls } from '../tls/watch-relayed.ts';
import { BrokerListeners } from './broker-listeners.ts';
import { dial, foreignAddresses } from './dial.ts';
import { canKeep, hostsFileAdvice, lookupFor } from './keep-hosts.ts';
import { Link } from './link.ts';
import { Listeners, listenError } from './listeners.ts';
import { RememberedPorts } from './remembered-ports.ts';
import { type ProxySettings, routeFor } from './settings.ts';

const REPLAY_NOTICE =
  'This is a replay. Real clients and a real Kafka were recorded, and played back through the proxy.';
const UNREACHABLE = 'the broker could not be reached';
const SKIPPED_CHECKS = {
  all: undefined,
  chain:
    "The names in brokers' certificates are not checked: any holder of a trusted certificate can pose as a broker.",
  none: "Brokers' certificates are not verified: anyone on the way can pose as a broker and read the login.",
};

function socketAddress(host: string | undefined, port: number | undefined): Address {
  return { host: host?.replace(/^::ffff:(?=\d+\.)/, '') ?? 'unknown', port: port ?? 0 };
}

/** Listens for clients, links each to its broker, and records what passes. */
export class KafkaProxy {
  /** For the `open` event. A check sets it before it connects. */
  checkedFamily: string | undefined;
  readonly recorder: LogRecorder;
  /** Caps may be changed while the proxy runs. Each connection keeps those that it began with. */
  readonly settings: ProxySettings;
  readonly address: Address;

  private readonly listeners: Listeners;
  private readonly brokers: BrokerListeners;
  private readonly links = new Set<Link>();
  private readonly tls: ProxyTls;
  /** Clients whose TLS handshake is under way, by connection. */
  private readonly greeting = new Map<number, Socket>();
  private connections = 0;
  private stopped = false;
  /** The target that answered last, and is tried first. */
  private preferredTarget = 0;

  /** `openLog` is called only once the port is ours, so that a refused start leaves no file. */
  static async start(
    settings: ProxySettings,
    options: ProxyOptions,
    openLog: () => LogWriter,
    files: TlsFiles = {},
  ): Promise<KafkaProxy> {
    const tls = await loadProxyTls(options, files);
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
      proxy = new KafkaProxy(settings, tls, listeners, port, openLog());
    } catch (error) {
      listeners.close();
      throw error;
    }
    proxy.announce(options);
    await proxy.brokers.restore();
    return proxy;
  }

  private constructor(
    settings: ProxySettings,
    tls: ProxyTls,
    listeners: Listeners,
    port: number,
    writer: LogWriter,
  ) {
    this.settings = settings;
    this.tls = tls;
    this.listeners = listeners;
    this.address = { host: settings.listen.host, port };
    this.recorder = new LogRecorder(writer, settings.recording);
    const warn = (code: string, message: string): void => this.recorder.notice(code, now(), message);
    this.brokers = new BrokerListeners({
      listeners,
      listenPort: port,
      ports: settings.brokerPorts,
      targets: settings.targets,
      remembered: new RememberedPorts(settings.listen.port, warn),
      maxListeners: MAX_BROKER_LISTENERS,
      reserved: (candidate, brokers) =>
        [...settings.targets, ...brokers]
          .map((broker) => routeFor(broker, settings.routes))
          .some((dialled) => dialled.port === candidate && isLoopback(dialled.host)),
      accept: (socket, broker) => this.accept(socket, broker),
      opened: (broker, brokerPort) => {
        const listen = formatAddress({ host: this.hostFor(broker, settings.listen.host), port: brokerPort });
        this.recorder.event({
          type: 'listener',
          time: now(),
          nodeId: broker.nodeId,
          advertised: formatAddress(broker),
          listen,
        });
      },
      warn,
    });
  }

  stop(): void {
    this.stopped = true;
    this.listeners.close();
    for (const link of this.links) link.abort('Kaftap stopped');
    for (const [connection, client] of this.greeting) {
      this.recorder.event({
        type: 'close',
        time: now(),
        connection,
        by: 'kaftap',
        how: 'fin',
        reason: 'Kaftap stopped',
      });
      client.destroy();
    }
    this.greeting.clear();
    this.recorder.reportDropped(now());
    this.recorder.event({ type: 'stop', time: now() });
  }

  private announce(options: ProxyOptions): void {
    const listen = formatAddress(this.address);
    const targets = this.settings.targets.map(formatAddress);
    this.recorder.event({ type: 'start', time: now(), listen, targets, options });
    if (options.replay) this.recorder.notice('replay', now(), REPLAY_NOTICE);
    if (this.settings.keepHosts) void this.adviseOnHosts('hosts-file-targets', this.settings.targets);
    const skipped = SKIPPED_CHECKS[this.tls.broker?.checks ?? 'all'];
    if (skipped) this.recorder.notice('tls-unverified', now(), skipped);
    if (isLoopback(this.address.host)) return;
    const lent = this.tls.broker?.presentsCertificate ? ', with your client certificate' : '';
    const message = `Listening on ${listen}, beyond loopback: anyone who can reach this address can reach the brokers through it${lent}.`;
    this.recorder.notice('beyond-loopback', now(), message);
  }

  private accept(client: Socket, broker: Broker | undefined): void {
    const { recorder, settings } = this;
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
      checkedFamily: this.checkedFamily,
    });
    // On a wildcard, the address that this client used is the one known to work for it.
    const ownHost = isWildcard(settings.listen.host)
      ? socketAddress(client.localAddress, 0).host
      : settings.listen.host;
    if (!this.tls.client) {
      this.link(connection, client, candidates, ownHost);
      return;
    }
    const hosts = [...candidates.map((each) => this.hostFor(each, ownHost)), ownHost];
    this.greeting.set(connection, client);
    secureClient(client, hosts, this.tls.client, this.tlsReport(connection, 'client')).then((result) => {
      if (!this.greeting.delete(connection)) return;
      if ('by' in result) recorder.event({ type: 'close', time: now(), connection, ...result });
      else this.link(connection, result, candidates, ownHost);
    });
  }

  /** The host that clients are told to dial for a broker. */
  private hostFor(broker: Address, ownHost: string): string {
    const { keepHosts, advertiseHost } = this.settings;
    return keepHosts && canKeep(broker.host) ? broker.host : (advertiseHost ?? ownHost);
  }

  private tlsReport(connection: number, leg: 'client' | 'broker'): Report {
    return (step) => {
      if (!this.stopped) this.recorder.event({ type: 'tls', time: now(), connection, leg, ...step });
    };
  }

  private async adviseOnHosts(code: string, brokers: Address[]): Promise<void> {
    const hosts = brokers.map(({ host }) => host);
    const advice = await hostsFileAdvice(hosts, this.address, (address) => this.listeners.includes(address));
    if (advice && !this.stopped) this.recorder.notice(code, now(), advice);
  }

  private link(connection: number, client: Socket, candidates: Address[], ownHost: string): void {
    const link: Link = new Link({
      connection,
      client,
      recorder: watchRelayedTls(this.recorder, this.tls.broker !== undefined),
      identify: this.recorder.identify,
      rules: {
        versions: this.settings.versions,
        locate: (wanted) => {
          const port = this.brokers.portOf(wanted);
          return typeof port === 'number' ? { host: this.hostFor(wanted, ownHost), port } : port;
        },
      },
      dial: (signal) => this.dialFirst(connection, candidates, signal),
      openListeners: (brokers, done) => {
        this.brokers.open(brokers, done);
        if (this.settings.keepHosts) void this.adviseOnHosts('hosts-file-brokers', brokers);
      },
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
  ): Promise<Socket | string> {
    for (const candidate of candidates) {
      const routed = routeFor(candidate, this.settings.routes);
      const find = lookupFor(candidate, routed, this.settings.keepHosts);
      const result = await dial(routed, (address) => this.listeners.includes(address), signal, find);
      this.checkDescriptors();
      if (signal.aborted) return result.ok ? result.socket : UNREACHABLE;
      const about = { time: now(), connection, broker: formatAddress(candidate) };
      if (result.ok) {
        const { socket } = result;
        const dialled = formatAddress(socketAddress(socket.remoteAddress, socket.remotePort));
        this.recorder.event({ type: 'connected', ...about, dialled });
        if (this.settings.targets.includes(candidate))
          this.preferredTarget = this.settings.targets.indexOf(candidate);
        if (!this.tls.broker) return socket;
        const report = this.tlsReport(connection, 'broker');
        const secure = await secureBroker(socket, candidate.host, this.tls.broker, report, signal);
        return secure ?? 'TLS with the broker failed';
      }
      const { code, message } = result;
      this.recorder.event({ type: 'dial-failed', ...about, dialled: formatAddress(routed), code, message });
    }
    return UNREACHABLE;
  }
}

/** A target that cannot be looked up now is no reason to refuse: its first connection will say so. */
async function refuseLoop(settings: ProxySettings, port: number, listeners: Listeners): Promise<void> {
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
