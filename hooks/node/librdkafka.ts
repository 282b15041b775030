// Leads the clients of librdkafka's two addons through a proxy, as their sockets and TLS cannot be watched. The
// addons' own classes are wrapped, so every API on top of them is covered, bundled or not. Kaftap gets the settings
// that say where and how a client connects, and answers with what to change in a copy of them.
import type { CallbackReport, ProxyRequest } from '../../shared/hooks/messages.ts';
import type { Channel } from './channel.ts';

const KINDS = { Producer: 'producer', KafkaConsumer: 'consumer', AdminClient: 'admin' } as const;
/** No SASL credential is among these. */
const CONNECTION_KEY =
  /^(ssl[._].*|enable\.ssl\..*|security\.protocol|sasl\.mechanisms?|bootstrap\.servers|metadata\.broker\.list|broker\.address\.family|client\.dns\.lookup|plugin\.library\.paths|test\.mock\.num\.brokers)$/;

type Library = ProxyRequest['library'];
type Settings = Record<string, unknown>;
type Client = Pick<CallbackReport, 'client' | 'kind' | 'name'>;

function isObject(value: unknown): value is Settings {
  return typeof value === 'object' && value !== null;
}

function throughProxy(channel: Channel, library: Library, version: string, settings: Settings): Settings {
  const { SSL_CERT_FILE, SSL_CERT_DIR } = process.env;
  const answer = channel.ask({
    type: 'proxy',
    library,
    version,
    settings: Object.entries(settings)
      .filter(([key, value]) => CONNECTION_KEY.test(key) && typeof value !== 'function')
      .map(([key, value]) => [key, String(value).trimStart()]),
    cwd: process.cwd(),
    certificatePaths: [SSL_CERT_FILE, SSL_CERT_DIR].flatMap((path) => path || []),
  });
  if (!answer) channel.report({ type: 'unanswered', library });
  if (!answer?.changes) return settings;
  const { set, remove } = answer.changes;
  return { ...Object.fromEntries(Object.entries(settings).filter(([key]) => !remove.includes(key))), ...set };
}

/** Each outcome of a token callback reaches the addon through one of two methods. Their first argument is never read. */
function watchTokens(channel: Channel, native: Settings, client: Client): void {
  const { setOAuthBearerToken: set, setOAuthBearerTokenFailure: fail } = native;
  if (typeof set !== 'function' || typeof fail !== 'function') return;
  const report = (step: CallbackReport['step'], expiry?: number): void =>
    channel.report({ type: 'oauth-callback', time: Date.now(), ...client, step, expiry });
  let refusedAsExpired = false;
  Object.defineProperties(native, {
    setOAuthBearerToken: {
      value(...args: unknown[]): unknown {
        const expiry = typeof args[1] === 'number' ? args[1] : undefined;
        refusedAsExpired = expiry !== undefined && expiry <= Date.now();
        if (refusedAsExpired) report('returned', expiry);
        const result: unknown = Reflect.apply(set, this, args);
        if (!refusedAsExpired) report('returned', expiry);
        return result;
      },
    },
    setOAuthBearerTokenFailure: {
      value(...args: unknown[]): unknown {
        if (!refusedAsExpired) report('threw');
        refusedAsExpired = false;
        return Reflect.apply(fail, this, args);
      },
    },
  });
}

let clients = 0;

function watchAddon(channel: Channel, addon: Settings, library: Library, version: string): void {
  for (const [name, kind] of Object.entries(KINDS)) {
    const original = addon[name];
    if (typeof original !== 'function') continue;
    addon[name] = new Proxy(original, {
      construct(target, [settings, ...rest]: unknown[], newTarget) {
        // An admin client that borrows another client's connections has no settings of its own.
        if (!isObject(settings) || isObject(rest[1]))
          return Reflect.construct(target, [settings, ...rest], newTarget);
        let used = settings;
        try {
          used = throughProxy(channel, library, version, settings);
        } catch {
          // The client runs as it would alone.
        }
        const native: Settings = Reflect.construct(target, [used, ...rest], newTarget);
        const id = settings['client.id'];
        if (settings.oauthbearer_token_refresh_cb)
          watchTokens(channel, native, {
            client: ++clients,
            kind,
            name: typeof id === 'string' ? id : undefined,
          });
        return native;
      },
    });
  }
}

export function watchLibrdkafka(channel: Channel): void {
  process.dlopen = new Proxy(process.dlopen, {
    apply(load, receiver, args: unknown[]): void {
      Reflect.apply(load, receiver, args);
      const [module, file] = args;
      const addon = isObject(module) && module.exports;
      if (!isObject(addon) || typeof addon.librdkafkaVersion !== 'string') return;
      const library = /confluent[^\\/]*$/.test(String(file)) ? 'confluent-kafka-javascript' : 'node-rdkafka';
      watchAddon(channel, addon, library, addon.librdkafkaVersion);
    },
  });
}
