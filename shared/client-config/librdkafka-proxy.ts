// Whether a proxy can do for a librdkafka client exactly what its settings ask. Where it cannot, it would change
// the outcome, and the client is left alone. Settings are read as strictly as librdkafka reads them.
import { UserError } from '../user-error.ts';
import { librdkafkaTls } from './client-stores.ts';
import type { ClientTls } from './connection.ts';
import { lastOf, Problems, type Setting, valueOfKey } from './settings.ts';

export interface ProxiedSettings {
  /** As `--target` takes it. */
  target: string;
  ipv4Only: boolean;
  /** Undefined for a plaintext protocol. */
  tls: ClientTls | undefined;
}

/** Two names for one setting. */
export const BOOTSTRAP_KEYS = ['bootstrap.servers', 'metadata.broker.list'];
export const CARRIED_TLS_KEY =
  /^(ssl\.((ca|certificate|key)\.(location|pem)|key\.password|keystore\.(location|password)|endpoint\.identification\.algorithm)|enable\.ssl\.certificate\.verification)$/;
const BROKER = /^(?:(\w+):\/\/)?(\[[\da-f:.]+\]|[\w.-]+)(?::(\d+))?$/i;

/** `librdkafka` is its version, and undefined if that is unknown. */
function isBefore(librdkafka: string | undefined, major: number, minor: number): boolean {
  const [ownMajor = Number.NaN, ownMinor = 0] = librdkafka?.split('.').map(Number) ?? [];
  return ownMajor < major || (ownMajor === major && ownMinor < minor);
}

function targetOf(settings: readonly Setting[], protocol: string): string {
  const brokers = valueOfKey(settings, ...BOOTSTRAP_KEYS)?.match(/[^, ]+/g);
  if (!brokers) throw new UserError('it has no `bootstrap.servers`');
  const addresses = brokers.map((broker) => {
    const [, scheme = protocol, host, port = '9092'] = BROKER.exec(broker) ?? [];
    if (!host) throw new UserError('its `bootstrap.servers` is not a list of HOST:PORT');
    if (scheme.toUpperCase() !== protocol)
      throw new UserError('its `bootstrap.servers` names another protocol than its `security.protocol`');
    return `${host}:${port}`;
  });
  return addresses.join();
}

function tlsOf(settings: readonly Setting[], librdkafka: string | undefined): ClientTls {
  const has = (key: string): boolean => lastOf(settings, key) !== undefined;
  const foreign = settings.find(({ key }) => /^ssl[._][\w.]*$/.test(key) && !CARRIED_TLS_KEY.test(key));
  if (foreign) throw new UserError(`the proxy cannot carry its \`${foreign.key}\``);
  if (isBefore(librdkafka, 1, 5)) throw new UserError('its librdkafka is older than 1.5');
  const empty = settings.find(({ key, value }) => /^ssl\..*\.(location|pem)$/.test(key) && value === '');
  if (empty) throw new UserError(`its \`${empty.key}\` is empty`);
  for (const part of ['ca', 'certificate', 'key']) {
    const [path, pem] = [`ssl.${part}.location`, `ssl.${part}.pem`];
    if (has(path) && has(pem)) throw new UserError(`it has both \`${path}\` and \`${pem}\``);
    const given = valueOfKey(settings, path, pem);
    if (given !== undefined && given.includes('-----BEGIN') !== has(pem))
      throw new UserError(has(pem) ? `its \`${pem}\` is not PEM` : `its \`${path}\` is not a path`);
  }
  const algorithm = lastOf(settings, 'ssl.endpoint.identification.algorithm')?.value;
  const verification = lastOf(settings, 'enable.ssl.certificate.verification')?.value;
  if (!/^(none|https)$/i.test(algorithm ?? 'none') || !/^(true|false|[tf01])$/i.test(verification ?? 'true'))
    throw new UserError('a setting for the verification of certificates has an invalid value');
  const tls = librdkafkaTls(settings, new Problems());
  if (tls.keystore ? tls.cert || tls.key || !tls.keystorePassword : !tls.cert !== !tls.key)
    throw new UserError('it needs either a certificate with its key, or a key store with its password');
  // The name check is on by default only from 2.0.
  return algorithm === undefined && isBefore(librdkafka, 2, 0) ? { ...tls, verifyName: false } : tls;
}

/** Throws a `UserError` with a clause that says why the client must be left alone. It quotes no value. */
export function proxiedSettings(settings: readonly Setting[], librdkafka?: string): ProxiedSettings {
  const value = (...keys: string[]): string | undefined => valueOfKey(settings, ...keys);
  const protocol = value('security.protocol')?.toUpperCase() ?? 'PLAINTEXT';
  if (!/^(SASL_)?(PLAINTEXT|SSL)$/.test(protocol)) throw new UserError('its `security.protocol` is invalid');
  if (protocol.startsWith('SASL') && (value('sasl.mechanism', 'sasl.mechanisms') ?? 'GSSAPI') === 'GSSAPI')
    throw new UserError(
      'it logs in with Kerberos (the default, without `sasl.mechanism`), whose ticket names the host that it dials',
    );
  const family = value('broker.address.family')?.toLowerCase() ?? 'any';
  const uncarried = [
    family !== 'any' && family !== 'v4' && 'broker.address.family',
    /canonical/i.test(value('client.dns.lookup') ?? '') && 'client.dns.lookup',
    value('plugin.library.paths') && 'plugin.library.paths',
    Number(value('test.mock.num.brokers')) > 0 && 'test.mock.num.brokers',
  ].find(Boolean);
  if (uncarried) throw new UserError(`the proxy cannot carry its \`${uncarried}\``);
  return {
    target: targetOf(settings, protocol),
    ipv4Only: family === 'v4',
    tls: protocol.endsWith('SSL') ? tlsOf(settings, librdkafka) : undefined,
  };
}
