// The TLS that the proxy terminates itself. It has two independent *sides*: `broker-tls.ts` towards the broker, and
// `client-tls.ts` towards the client. An *identity* is a certificate chain with its private key, and *roots* are
// trusted certificates. TLS that is only relayed is read by `shared/tls/observer.ts`.
import { createSecureContext } from 'node:tls';
import type { TlsFileOption, TlsFiles } from '../../shared/api/tls-files.ts';
import type { ProxyOptions } from '../../shared/options/proxy-options.ts';
import { UserError } from '../../shared/user-error.ts';
import { type BrokerTls, brokerContext } from './broker-tls.ts';
import type { ClientTls } from './client-tls.ts';
import { type Identity, loadIdentity, loadRoots } from './credentials.ts';
import { failedStep } from './session.ts';
import { systemRoots } from './system-roots.ts';

/** A side that is left out is plaintext. */
export interface ProxyTls {
  broker?: BrokerTls;
  client?: ClientTls;
}

async function roots(files: TlsFiles, option: TlsFileOption): Promise<string[] | undefined> {
  const file = files[option];
  return file && loadRoots(file, files.passwords ?? [], option);
}

async function identity(
  files: TlsFiles,
  cert: TlsFileOption,
  key: TlsFileOption,
): Promise<Identity | undefined> {
  const [certFile, keyFile] = [files[cert], files[key]];
  if (keyFile && !certFile) throw new UserError(`The key ${keyFile.name} needs its certificate too`, cert);
  if (!certFile) return undefined;
  const loaded = await loadIdentity(certFile, keyFile, files.passwords ?? [], { cert, key });
  try {
    createSecureContext(loaded);
  } catch (error) {
    throw new UserError(
      `${certFile.name} cannot be used for TLS: ${failedStep(error, 'client').message}`,
      cert,
    );
  }
  return loaded;
}

interface Opened {
  brokerRoots?: string[];
  towardsBroker?: Identity;
  clientRoots?: string[];
  towardsClient?: Identity;
}

export async function openTlsFiles(files: TlsFiles): Promise<Opened> {
  return {
    brokerRoots: await roots(files, 'ca'),
    towardsBroker: await identity(files, 'cert', 'key'),
    clientRoots: await roots(files, 'listenClientCa'),
    towardsClient: await identity(files, 'listenCert', 'listenKey'),
  };
}

async function brokerTls(options: ProxyOptions, { brokerRoots, towardsBroker }: Opened): Promise<BrokerTls> {
  const ca = brokerRoots ?? (await systemRoots());
  return {
    // As in Java, any certificate among the roots is trusted, though it be an intermediate or the broker's own.
    ...brokerContext(towardsBroker, { ca, allowPartialTrustChain: true }),
    checks: options.skipVerify ? 'none' : options.skipNameCheck ? 'chain' : 'all',
  };
}

async function clientTls({ clientRoots, towardsClient }: Opened): Promise<ClientTls> {
  if (towardsClient) return { clientRoots, identityFor: async () => towardsClient };
  return { clientRoots, identityFor: await (await import('./local-ca.ts')).openLocalCa() };
}

/** Opens every file, so that a bad one is refused before the proxy starts. */
export async function loadProxyTls(options: ProxyOptions, files: TlsFiles): Promise<ProxyTls> {
  const opened = await openTlsFiles(files);
  return {
    broker: options.tls ? await brokerTls(options, opened) : undefined,
    client: options.listenTls ? await clientTls(opened) : undefined,
  };
}
