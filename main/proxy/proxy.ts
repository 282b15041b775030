// The proxy stands between clients and one cluster. A *target* is a bootstrap address that the user gave, and the
// *bootstrap port* leads to the first target that answers. Each broker that a response names gets a *broker
// listener*, a local port that leads only to it. A *route* says where to dial for an advertised address.
//
// This file listens and accepts. `destinations.ts` dials, `tls-termination.ts` runs Kaftap's own TLS sessions,
// `rewriting.ts` and `faults.ts` make the frame hooks, and `proxied-connection.ts` joins two sockets to a relay.
import type { Socket } from 'node:net';
import { type Address, formatAddress, isLoopback, isWildcard } from '../../shared/address.ts';
import type { TlsFiles } from '../../shared/api/tls-files.ts';
import type { ClientProcess } from '../../shared/capture/events.ts';
import { MAX_BROKER_LISTENERS } from '../../shared/limits.ts';
import { changesPath, type OptionsChange } from '../../shared/options/changes.ts';
import type { ProxyOptions, ProxySetup } from '../../shared/options/proxy-options.ts';
import type { Broker } from '../../shared/protocol/broker-addresses.ts';
import type { LogRecorder } from '../capture/log-recorder.ts';
import { now } from '../clock.ts';
import { errorReason } from '../system-error.ts';
import { loadProxyTls, type ProxyTls } from '../tls/proxy-tls.ts';
import { BrokerListeners } from './broker-listeners.ts';
import { Destinations, refuseLoop } from './destinations.ts';
import { type Destination, Faults } from './faults.ts';
import { hostsFileAdvice } from './keep-hosts.ts';
import { Listeners, listenError, socketAddress } from './listeners.ts';
import { BROKER_TLS_FAILED, type MirroredTls, secureBothSides } from './mirrored-tls.ts';
import { ProxiedConnection } from './proxied-connection.ts';
import { RememberedPorts } from './remembered-ports.ts';
import { advertisedHost, rewritingHooks } from './rewriting.ts';
import type { ProxySettings } from './settings.ts';
import { TlsTermination } from './tls-termination.ts';

const REPLAY_NOTICE =
  'This is a replay. Real clients and a real Kafka were recorded, and played back through the proxy.';
const STOPPED = 'Kaftap stopped';
const UNREACHABLE = 'the broker could not be reached';
const CHANGED = 'the options changed';

/** The one client whose own settings a proxy was set up from, under `kaftap run`. */
export interface OwnClient {
  /** The proxy's number in the capture. */
  proxy: number;
  library: string;
  process: ClientProcess | undefined;
  /** Undefined for a plaintext protocol. */
  tls: MirroredTls | undefined;
}

type DialBroker = (signal: AbortSignal) => ReturnType<Destinations['dialFirst']>;

export class KafkaProxy {
  /** For the `open` event. A check sets it before it connects. */
  checkedFamily: string | undefined;
  readonly recorder: LogRecorder;
  /** `change` may replace the caps while the proxy runs. Each connection keeps those that it began with. */
  readonly settings: ProxySettings;
  readonly address: Address;
  readonly faults: Faults;

  private readonly listeners: Listeners;
  private readonly brokers: BrokerListeners;
  private readonly remembered: RememberedPorts;
  private readonly destinations: Destinations;
  private readonly tls: TlsTermination;
  private readonly connections = new Set<ProxiedConnection>();
  private readonly own: OwnClient | undefined;
  /** Ends each connection that is still in its mirrored handshakes. */
  private readonly handshakes = new Set<() => void>();
  private stopped = false;

  /** `openRecorder` is called only once the port is ours, so that a refused start leaves no file. */
  static async start(
    settings: ProxySettings,
    options: ProxyOptions,
    openRecorder: () => LogRecorder,
    files: TlsFiles = {},
    own?: OwnClient,
  ): Promise<KafkaProxy> {
    const tls = own ? { broker: own.tls?.broker } : await loadProxyTls(options, files);
    return KafkaProxy.listen(
      settings,
      (listeners, port) => {
        const proxy = new KafkaProxy(settings, tls, listeners, port, openRecorder(), own);
        proxy.recorder.event({ type: 'start', time: now(), proxy: own?.proxy, ...proxy.setupWith(options) });
        proxy.warnOfOptions(options);
        return proxy;
      },
      settings.listen,
    );
  }

  /** `create` is called once the address is ours, before any client is accepted. */
  private static async listen(
    settings: ProxySettings,
    create: (listeners: Listeners, port: number) => KafkaProxy,
    address: Address,
  ): Promise<KafkaProxy> {
    let proxy: KafkaProxy | undefined;
    const listeners = new Listeners(address.host, (error) =>
      proxy?.recorder.notice(
        'accept-failed',
        now(),
        `A connection could not be accepted: ${errorReason(error)}.`,
      ),
    );
    const port = await listeners
      .open(address.port, (socket) => (proxy ? proxy.accept(socket, undefined) : socket.destroy()))
      .catch((error: unknown) => Promise.reject(listenError(error, address)));
    try {
      await refuseLoop(settings, port, listeners);
      proxy = create(listeners, port);
    } catch (error) {
      listeners.close();
      throw error;
    }
    await proxy.brokers.restore();
    return proxy;
  }

  private constructor(
    settings: ProxySettings,
    tls: ProxyTls,
    listeners: Listeners,
    port: number,
    recorder: LogRecorder,
    own: OwnClient | undefined,
    earlier?: KafkaProxy,
  ) {
    this.faults = earlier?.faults ?? new Faults();
    this.own = own;
    this.settings = settings;
    this.tls = new TlsTermination(tls, recorder);
    this.destinations = new Destinations(settings, listeners, recorder);
    this.listeners = listeners;
    this.address = { host: settings.listen.host, port };
    this.recorder = recorder;
    const warn = (code: string, message: string): void => this.recorder.notice(code, now(), message);
    this.remembered =
      earlier?.remembered.listenPort === settings.listen.port
        ? earlier.remembered
        : new RememberedPorts(settings.listen.port, warn);
    this.brokers = new BrokerListeners({
      listeners,
      listenPort: port,
      ports: settings.brokerPorts,
      targets: settings.targets,
      remembered: this.remembered,
      maxListeners: MAX_BROKER_LISTENERS,
      reserved: (candidate, brokers) => this.destinations.dialsLocalPort(candidate, brokers),
      accept: (socket, broker) => this.accept(socket, broker),
      opened: (broker, brokerPort) => {
        const listen = formatAddress({
          host: advertisedHost(broker, settings.listen.host, settings),
          port: brokerPort,
        });
        this.recorder.event({
          type: 'listener',
          time: now(),
          proxy: own?.proxy,
          nodeId: broker.nodeId,
          advertised: formatAddress(broker),
          listen,
        });
      },
      warn,
    });
  }

  /**
   * Goes on with other options, also after `stop`, and resolves to the proxy that has them: this one, or one that
   * takes over its ports and its recorder. After a refusal, this one works as before.
   */
  async change(settings: ProxySettings, files: TlsFiles, change: OptionsChange): Promise<KafkaProxy> {
    const { recorder, stopped: resumed } = this;
    const record = (proxy: KafkaProxy): KafkaProxy => {
      const setup = proxy.setupWith(change.options);
      recorder.changeOptions(
        { type: 'options', time: now(), ...change, ...setup, resumed },
        settings.recording,
      );
      return proxy;
    };
    if (!resumed && !changesPath(change)) {
      this.settings.versions = settings.versions;
      return record(this);
    }
    const tls = await loadProxyTls(change.options, files);
    const takeOver = (listeners: Listeners, port: number): KafkaProxy => {
      this.stop(CHANGED);
      const next = record(new KafkaProxy(settings, tls, listeners, port, recorder, undefined, this));
      next.warnOfOptions(change.options);
      return next;
    };
    // Clients have the port that 0 gave the first time.
    const address = { ...settings.listen, port: settings.listen.port || this.address.port };
    return this.listeners.lend(() => KafkaProxy.listen(settings, takeOver, address));
  }

  /** The recorder stays open, as other sources may share it. */
  stop(reason = STOPPED): void {
    this.stopped = true;
    this.listeners.close();
    for (const connection of this.connections) connection.abort(reason);
    for (const end of this.handshakes) end();
    this.tls.stop(reason);
  }

  private setupWith(options: ProxyOptions): ProxySetup {
    return {
      listen: formatAddress(this.address),
      targets: this.settings.targets.map(formatAddress),
      options,
    };
  }

  private warnOfOptions(options: ProxyOptions): void {
    if (this.own) return;
    if (options.replay) this.recorder.notice('replay', now(), REPLAY_NOTICE);
    void this.adviseOnHosts('hosts-file-targets', this.settings.targets);
    this.tls.warnOfSkippedChecks();
    if (isLoopback(this.address.host)) return;
    const lent = this.tls.presentsClientCertificate ? ', with your client certificate' : '';
    const message = `Listening on ${formatAddress(this.address)}, beyond loopback: anyone who can reach this address can reach the brokers through it${lent}.`;
    this.recorder.notice('beyond-loopback', now(), message);
  }

  private accept(client: Socket, broker: Broker | undefined): void {
    const { recorder, settings } = this;
    const connection = recorder.nextConnection();
    const candidates = this.destinations.candidates(broker);
    recorder.event({
      type: 'open',
      time: now(),
      connection,
      client: formatAddress(socketAddress(client.remoteAddress, client.remotePort)),
      broker: candidates.slice(0, 1).map(formatAddress).join(),
      nodeId: broker?.nodeId ?? null,
      checkedFamily: this.checkedFamily,
      proxy: this.own?.proxy,
      process: this.own?.process,
      settingsOf: this.own?.library,
    });
    // When listening on all addresses, advertise the one that this client used: it is known to reach Kaftap.
    const ownHost = isWildcard(settings.listen.host)
      ? socketAddress(client.localAddress, 0).host
      : settings.listen.host;
    const destination = { nodeId: broker?.nodeId, address: candidates[0] ?? this.address };
    const dial: DialBroker = async (signal) => {
      const dialled = await this.destinations.dialFirst(connection, candidates, signal);
      if (dialled) destination.address = dialled.broker;
      return dialled;
    };
    if (this.own?.tls) {
      void this.mirror(connection, client, destination, dial, ownHost, this.own.tls);
      return;
    }
    const hosts = [...candidates.map((each) => advertisedHost(each, ownHost, settings)), ownHost];
    this.tls.acceptClient(connection, client, hosts, (socket) =>
      this.relay(connection, socket, destination, ownHost, async (signal) => {
        const dialled = await dial(signal);
        if (!dialled) return UNREACHABLE;
        const secured = await this.tls.connectBroker(connection, dialled.socket, dialled.broker.host, signal);
        return secured ?? BROKER_TLS_FAILED;
      }),
    );
  }

  private async mirror(
    connection: number,
    client: Socket,
    destination: Destination,
    dial: DialBroker,
    ownHost: string,
    tls: MirroredTls,
  ): Promise<void> {
    const { recorder } = this;
    const dialling = new AbortController();
    const { signal } = dialling;
    const end = (): void => {
      recorder.event({ type: 'close', time: now(), connection, by: 'kaftap', how: 'fin', reason: STOPPED });
      dialling.abort();
      client.destroy();
    };
    this.handshakes.add(end);
    const result = await secureBothSides({
      client,
      tls,
      signal,
      dial: () => dial(signal),
      report: (step) => {
        if (!this.stopped) recorder.event({ type: 'tls', time: now(), connection, leg: 'broker', ...step });
      },
    });
    this.handshakes.delete(end);
    if (signal.aborted) return;
    if ('by' in result) {
      recorder.event({ type: 'close', time: now(), connection, ...result });
      return;
    }
    // Under TLS 1.3, the broker may have refused the client's certificate meanwhile.
    const { broker } = result;
    if (!broker.readable) broker.destroy();
    this.relay(connection, result.client, destination, ownHost, async () =>
      broker.destroyed ? BROKER_TLS_FAILED : broker,
    );
  }

  private relay(
    connection: number,
    client: Socket,
    destination: Destination,
    ownHost: string,
    dial: (signal: AbortSignal) => Promise<Socket | string>,
  ): void {
    const proxied: ProxiedConnection = new ProxiedConnection({
      connection,
      client,
      recorder: this.tls.relayRecorder,
      identify: this.recorder.identify,
      largeFrames: this.recorder,
      frameHooks: rewritingHooks(this.settings, this.brokers, ownHost, (brokers) =>
        this.adviseOnHosts('hosts-file-brokers', brokers),
      ),
      dial,
      redial: async (signal) => {
        const { address } = destination;
        const dialled = await this.destinations.dialOne(address, signal);
        if (!dialled.ok) return UNREACHABLE;
        return (await this.tls.reconnectBroker(dialled.socket, address.host, signal)) ?? BROKER_TLS_FAILED;
      },
      finished: () => {
        this.connections.delete(proxied);
        this.faults.remove(proxied);
      },
    });
    this.faults.add(proxied, destination);
    this.connections.add(proxied);
  }

  /** With `--keep-hosts`, tells the user which of these hosts do not yet lead to Kaftap. */
  private async adviseOnHosts(code: string, brokers: Address[]): Promise<void> {
    if (!this.settings.keepHosts) return;
    const hosts = brokers.map(({ host }) => host);
    const advice = await hostsFileAdvice(hosts, this.address, (address) => this.listeners.includes(address));
    if (advice && !this.stopped) this.recorder.notice(code, now(), advice);
  }
}
