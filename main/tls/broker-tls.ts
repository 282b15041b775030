import { once } from 'node:events';
import { isIP, type Socket } from 'node:net';
import { checkServerIdentity, connect, type SecureContext, type TLSSocket } from 'node:tls';
import { listed } from '../../shared/format.ts';
import { TLS_HANDSHAKE_TIMEOUT_MS } from '../../shared/limits.ts';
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
  const about = { serverName: host, clientCertificate: tls.presentsCertificate };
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
    if (!signal.aborted) report({ ...failed, ...about });
  } finally {
    clearTimeout(timer);
  }
  secure.destroy();
  return undefined;
}
