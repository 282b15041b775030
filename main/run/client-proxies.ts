// librdkafka cannot be read from inside, so under `kaftap run` each of its clients gets a proxy that is set up
// from the client's own settings. A client is *left alone*, and not recorded, where a proxy would change the outcome.
import { formatAddress } from '../../shared/address.ts';
import { type ClientProcess, LEFT_ALONE } from '../../shared/capture/events.ts';
import {
  BOOTSTRAP_KEYS,
  CARRIED_TLS_KEY,
  type ProxiedSettings,
  proxiedSettings,
} from '../../shared/client-config/librdkafka-proxy.ts';
import type { ProxyAnswer, ProxyRequest } from '../../shared/hooks/messages.ts';
import type { ProxyOptions } from '../../shared/options/proxy-options.ts';
import { UserError } from '../../shared/user-error.ts';
import type { LogRecorder } from '../capture/log-recorder.ts';
import { now } from '../clock.ts';
import { KafkaProxy } from '../proxy/proxy.ts';
import { parseSettings } from '../proxy/settings.ts';
import type { BrokerTls } from '../tls/broker-tls.ts';
import type { RunCredentials } from '../tls/run-credentials.ts';
import { librdkafkaBrokerTls } from './librdkafka-tls.ts';
import { processState } from './process-state.ts';

const HOST = '127.0.0.1';
/** At once. Clients of one process with equal settings share a proxy. */
const MAX_PROXIES = 256;

export interface ProxiedClient extends Omit<ProxyRequest, 'type' | 'request'> {
  /** Undefined for kcat, which has not started yet. */
  process?: ClientProcess;
  /** The user's own, such as routes. */
  options?: Partial<ProxyOptions>;
  /** A reason to leave it alone that its settings do not show. */
  obstacle?: string;
}

interface Started {
  proxy: KafkaProxy;
  /** The settings that lead a client to it. */
  set: Record<string, string>;
}

export class ClientProxies {
  private readonly recorder: LogRecorder;
  private readonly proxies = new Map<string, { pid: number | undefined; started: Promise<Started> }>();
  private readonly told = new Set<string>();
  private credentials: Promise<RunCredentials> | undefined;
  private lastNumber = 0;
  private stopped = false;

  constructor(recorder: LogRecorder) {
    this.recorder = recorder;
  }

  /** What to change in the client's settings, or undefined if it is left alone. */
  async open(client: ProxiedClient): Promise<ProxyAnswer['changes']> {
    try {
      return await this.changesFor(client);
    } catch (error) {
      this.leftAlone(
        client.library,
        error instanceof UserError ? error.message : 'its proxy could not be started',
      );
      return undefined;
    }
  }

  leftAlone(library: string, why: string): void {
    const message = `A client of ${library} is left alone, and its traffic is not recorded: ${why}.`;
    if (!this.told.has(message))
      this.recorder.event({ type: 'notice', time: now(), code: LEFT_ALONE, message });
    this.told.add(message);
  }

  async stop(): Promise<void> {
    this.stopped = true;
    await Promise.all([...this.proxies.keys()].map((key) => this.close(key)));
  }

  private async close(key: string): Promise<void> {
    const { started } = this.proxies.get(key) ?? {};
    this.proxies.delete(key);
    (await started?.catch(() => undefined))?.proxy.stop();
  }

  private async changesFor(client: ProxiedClient): Promise<ProxyAnswer['changes']> {
    const settings = client.settings.map(([key, value]) => ({ key, value, line: 0 }));
    const own = proxiedSettings(settings, client.version);
    if (own.tls && client.obstacle) throw new UserError(client.obstacle);
    // Files are read for each client, as they may have been replaced since the last one.
    const tls = own.tls && (await librdkafkaBrokerTls(own.tls, client));
    const pid = client.process?.pid;
    const key = JSON.stringify([pid, client.library, own.target, own.ipv4Only, tls?.fingerprint]);
    // A channel may close before its process is done with Kafka, so a proxy lasts as long as the process.
    for (const [other, { pid: owner }] of this.proxies)
      if (owner !== undefined && processState(owner) === 'gone') void this.close(other);
    if (!this.proxies.has(key) && this.proxies.size >= MAX_PROXIES)
      throw new UserError(`the limit of ${MAX_PROXIES} proxies is reached`);
    if (this.stopped) throw new UserError('Kaftap is stopping');
    const started = this.proxies.get(key)?.started ?? this.start(client, own, tls);
    this.proxies.set(key, { pid, started });
    started.catch(() => this.proxies.delete(key));
    const { set } = await started;
    const remove = settings
      .map((setting) => setting.key)
      .filter((name) => BOOTSTRAP_KEYS.includes(name) || (tls && CARRIED_TLS_KEY.test(name)));
    return { set, remove };
  }

  private runCredentials(): Promise<RunCredentials> {
    this.credentials ??= import('../tls/run-credentials.ts').then((made) => made.newRunCredentials(HOST));
    return this.credentials;
  }

  private async start(
    client: ProxiedClient,
    own: ProxiedSettings,
    broker: BrokerTls | undefined,
  ): Promise<Started> {
    const credentials = broker && (await this.runCredentials());
    const options = {
      ...client.options,
      target: own.target,
      listen: `${HOST}:0`,
      tls: !!broker,
      listenTls: !!broker,
    };
    const proxy = await KafkaProxy.start(
      { ...parseSettings(options), ipv4Only: own.ipv4Only },
      options,
      () => this.recorder,
      {},
      {
        proxy: ++this.lastNumber,
        library: client.library,
        process: client.process,
        tls: broker &&
          credentials && { broker, client: credentials.listener, untrusted: credentials.untrusted },
      },
    );
    const set = {
      'bootstrap.servers': formatAddress(proxy.address),
      ...(credentials && {
        'ssl.ca.pem': credentials.ca,
        'ssl.certificate.pem': credentials.identity.cert,
        'ssl.key.pem': credentials.identity.key,
        'enable.ssl.certificate.verification': 'true',
        // The authority signs for this listener alone, and old OpenSSLs cannot check an IP address.
        'ssl.endpoint.identification.algorithm': 'none',
      }),
    };
    return { proxy, set };
  }
}
