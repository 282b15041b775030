// TLS towards the broker as librdkafka would set it up. Kaftap's own options forgive much, such as a JKS file or a
// trusted intermediate. Here that would hide the user's fault.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createSecureContext, type SecureContextOptions } from 'node:tls';
import type { TlsFile } from '../../shared/api/tls-files.ts';
import type { ClientTls } from '../../shared/client-config/connection.ts';
import { UserError } from '../../shared/user-error.ts';
import { type BrokerTls, brokerContext } from '../tls/broker-tls.ts';
import { type Identity, inlinePem, loadIdentity, loadRoots, readTlsFile } from '../tls/credentials.ts';
import { BUNDLES, systemRoots } from '../tls/system-roots.ts';

/** Of the client's process. */
export interface ClientSurroundings {
  cwd: string;
  /** The values of SSL_CERT_FILE and SSL_CERT_DIR, where set. */
  certificatePaths: string[];
}

export interface LibrdkafkaTls extends BrokerTls {
  /** Equal for clients that trust, show and check the same. */
  fingerprint: string;
}

/** OpenSSL looks in a folder only for files that are named by a subject's hash. */
const HASHED_NAME = /^[\da-f]{8}\.\d+$/;
const SYSTEM_PATHS = [...BUNDLES, '/etc/ssl/certs', '/etc/pki/tls/certs'];

function bytesOf({ base64 }: TlsFile): Buffer {
  return Buffer.from(base64, 'base64');
}

function fileOf(value: string, cwd: string): TlsFile {
  return value.includes('-----BEGIN') ? inlinePem('PEM', value) : readTlsFile(resolve(cwd, value));
}

async function rootsIn(value: string, cwd: string): Promise<string[]> {
  const path = resolve(cwd, value);
  const isFolder = !value.includes('-----BEGIN') && statSync(path).isDirectory();
  const values = isFolder
    ? readdirSync(path).flatMap((name) => (HASHED_NAME.test(name) ? join(path, name) : []))
    : [value];
  const files = values.map((each) => fileOf(each, cwd));
  if (files.length === 0 || !files.every((file) => /^-----BEGIN /m.test(bytesOf(file).toString())))
    throw new UserError('Not PEM');
  return (await Promise.all(files.map((file) => loadRoots(file, [])))).flat();
}

async function rootsOf({ ca, verifyChain }: ClientTls, around: ClientSurroundings): Promise<string[]> {
  if (ca !== undefined) {
    return rootsIn(ca, around.cwd).catch(() =>
      Promise.reject(new UserError('its `ssl.ca.location` or `ssl.ca.pem` cannot be read as PEM')),
    );
  }
  if (!verifyChain) return [];
  if (around.certificatePaths.some((path) => !SYSTEM_PATHS.includes(path)))
    throw new UserError(
      'only some builds of librdkafka heed SSL_CERT_FILE and SSL_CERT_DIR, so what it trusts is unknown without `ssl.ca.location`',
    );
  if (process.platform === 'win32') return systemRoots();
  const bundle = BUNDLES.find((path) => existsSync(path));
  if (!bundle) throw new UserError("it has no `ssl.ca.location`, and the system's roots were not found");
  return rootsIn(bundle, around.cwd);
}

async function identityOf(tls: ClientTls, cwd: string): Promise<Identity | undefined> {
  const holder = tls.keystore ?? tls.cert;
  if (holder === undefined) return undefined;
  try {
    const [cert, key] = [fileOf(holder, cwd), tls.key === undefined ? undefined : fileOf(tls.key, cwd)];
    const passphrase = key ? tls.keyPassword : tls.keystorePassword;
    // This refuses what librdkafka's OpenSSL would. Its result is not used, as it also trusts a store's CAs.
    const asGiven: SecureContextOptions = key
      ? { cert: bytesOf(cert), key: bytesOf(key) }
      : { pfx: bytesOf(cert) };
    createSecureContext({ ...asGiven, passphrase });
    return await loadIdentity(cert, key, passphrase === undefined ? [] : [passphrase]);
  } catch {
    throw new UserError('its certificate, key or key store cannot be opened');
  }
}

/** Throws a `UserError` with a clause that says why the client must be left alone. */
export async function librdkafkaBrokerTls(
  tls: ClientTls,
  around: ClientSurroundings,
): Promise<LibrdkafkaTls> {
  const identity = await identityOf(tls, around.cwd);
  const ca = await rootsOf(tls, around);
  const checks = tls.verifyChain ? (tls.verifyName ? 'all' : 'chain') : 'none';
  return {
    ...brokerContext(identity, { ca }),
    checks,
    fingerprint: createHash('sha256')
      .update(JSON.stringify([identity?.cert, ca, checks]))
      .digest('hex'),
  };
}
