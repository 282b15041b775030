import { createSecureContext, type SecureContext, type SecureContextOptions } from 'node:tls';
import type { ProxyOptions } from '../../shared/api/proxy-options.ts';
import type { TlsFileOption, TlsFiles } from '../../shared/api/tls-files.ts';
import { UserError } from '../../shared/user-error.ts';
import type { BrokerTls } from './broker-tls.ts';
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

/** As in Java, any certificate among the roots is trusted, though it be an intermediate or the broker's own. */
function trusting(ca: string[], own: Identity | undefined): SecureContext {
  const options: SecureContextOptions = { ...own, ca, allowPartialTrustChain: true };
  return createSecureContext(options);
}

async function brokerTls({ skipVerify, skipNameCheck }: ProxyOptions, files: TlsFiles): Promise<BrokerTls> {
  const ca = (await roots(files, 'ca')) ?? (await systemRoots());
  const own = await identity(files, 'cert', 'key');
  return {
    context: trusting(ca, own),
    checks: skipVerify ? 'none' : skipNameCheck ? 'chain' : 'all',
    presentsCertificate: own !== undefined,
  };
}

async function clientTls(files: TlsFiles): Promise<ClientTls> {
  const clientRoots = await roots(files, 'listenClientCa');
  const own = await identity(files, 'listenCert', 'listenKey');
  const identityFor = own ? () => own : await (await import('./local-ca.ts')).openLocalCa();
  return { identityFor, clientRoots };
}

/** Opens every file, so that a bad one is refused before the proxy starts. */
export async function loadProxyTls(options: ProxyOptions, files: TlsFiles): Promise<ProxyTls> {
  return {
    broker: options.tls ? await brokerTls(options, files) : undefined,
    client: options.listenTls ? await clientTls(files) : undefined,
  };
}
