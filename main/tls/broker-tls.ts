import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { isIP, type Socket } from 'node:net';
import {
  checkServerIdentity,
  connect,
  createSecureContext,
  type SecureContext,
  type SecureContextOptions,
  type TLSSocket,
} from 'node:tls';
import { listed } from '../../shared/format.ts';
import { TLS_HANDSHAKE_TIMEOUT_MS } from '../../shared/limits.ts';
import { ALERT } from '../../shared/tls/alerts.ts';
import { lacksClientAuth } from '../certificate.ts';
import { errorCode } from '../system-error.ts';
import type { Identity } from './credentials.ts';
import {
  asLinkSocket,
  failedStep,
  HANDSHAKE_TIMEOUT,
  type Report,
  refusedCertificate,
  type SessionStep,
  sessionFacts,
} from './session.ts';

export interface BrokerTls {
  context: SecureContext;
  /** What a broker's certificate must pass. */
  checks: 'all' | 'chain' | 'none';
  presentsCertificate: boolean;
  lacksClientAuth?: boolean;
}

/** Electron has BoringSSL in place of OpenSSL. */
const IS_BORINGSSL = process.versions.electron !== undefined;

/** BoringSSL can verify P-521 and Ed25519 keys, but offers them only when asked to. */
const BORINGSSL_OFFERS: SecureContextOptions = {
  ecdhCurve: 'X25519:P-256:P-384:P-521',
  sigalgs: [
    'ecdsa_secp256r1_sha256',
    'ecdsa_secp384r1_sha384',
    'ecdsa_secp521r1_sha512',
    'ed25519',
    'rsa_pss_rsae_sha256',
    'rsa_pss_rsae_sha384',
    'rsa_pss_rsae_sha512',
    'rsa_pkcs1_sha256',
    'rsa_pkcs1_sha384',
    'rsa_pkcs1_sha512',
    'rsa_pkcs1_sha1',
  ].join(':'),
};

/** The part of `BrokerTls` that follows from what Kaftap presents and trusts. */
export function brokerContext(
  identity: Identity | undefined,
  trust: Pick<SecureContextOptions, 'ca' | 'allowPartialTrustChain'>,
): Omit<BrokerTls, 'checks'> {
  return {
    context: createSecureContext({ ...identity, ...trust, ...(IS_BORINGSSL && BORINGSSL_OFFERS) }),
    presentsCertificate: identity !== undefined,
    lacksClientAuth: identity && lacksClientAuth(new X509Certificate(identity.cert)),
  };
}

/** A broker whose key is of a type that was not offered (Ed448, RSA-PSS) sends a bare `handshake_failure`. */
function ownLimit(error: unknown, { alert }: SessionStep): SessionStep['ownLimit'] {
  if (!IS_BORINGSSL) return undefined;
  if (errorCode(error) === 'ERR_SSL_KEY_USAGE_BIT_INCORRECT') return 'key-usage';
  return alert === ALERT.handshake_failure ? 'key-type' : undefined;
}

function refusal(secure: TLSSocket, host: string, tls: BrokerTls): SessionStep | undefined {
  if (tls.checks === 'none') return undefined;
  if (!secure.authorized) return refusedCertificate(String(secure.authorizationError), 'broker');
  if (tls.checks === 'chain' || !checkServerIdentity(host, secure.getPeerCertificate())) return undefined;
  const [leaf] = sessionFacts(secure).chain;
  const message = `the broker's certificate is for ${listed(leaf?.names ?? []) || leaf?.subject}, not ${host}`;
  return { step: 'failed', from: 'kaftap', cause: 'name', message };
}

/**
 * Starts TLS on a connected socket. `host` is the broker's own name, whatever route was dialled.
 * Reports the outcome, and resolves to nothing after a failure.
 */
export async function secureBroker(
  tcp: Socket,
  host: string,
  tls: BrokerTls,
  report: Report,
  signal: AbortSignal,
): Promise<Socket | undefined> {
  const about = {
    serverName: host,
    clientCertificate: tls.presentsCertificate,
    lacksClientAuth: tls.lacksClientAuth,
  };
  // The certificate is verified below, before any byte of the client's is written. If Node rejected it, the chain
  // would be lost, and findings need the chain.
  const secure = connect({
    socket: tcp,
    secureContext: tls.context,
    servername: isIP(host) ? undefined : host.replace(/\.$/, ''),
    rejectUnauthorized: false,
    checkServerIdentity: () => undefined,
  }).on('error', () => {});
  const timer = setTimeout(
    () => secure.destroy(Object.assign(new Error(), { code: HANDSHAKE_TIMEOUT })),
    TLS_HANDSHAKE_TIMEOUT_MS,
  );
  try {
    await once(secure, 'secureConnect', { signal });
    const refused = refusal(secure, host, tls);
    const established = { step: 'established', from: 'kaftap', verified: tls.checks === 'all' } as const;
    report({ ...(refused ?? established), ...about, ...sessionFacts(secure) });
    if (!refused) return asLinkSocket(secure, tcp, 'broker', (step) => report({ ...step, ...about }));
  } catch (error) {
    const failed = failedStep(error, 'broker');
    // A close before any byte is the sign of a plaintext listener. A later one is not.
    if (failed.cause === 'closed' && tcp.bytesRead > 0) failed.cause = 'other';
    if (!signal.aborted) report({ ...failed, ...about, ownLimit: ownLimit(error, failed) });
  } finally {
    clearTimeout(timer);
  }
  secure.destroy();
  return undefined;
}
