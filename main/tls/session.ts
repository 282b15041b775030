// What both of Kaftap's own TLS sessions have in common: their facts, their failures and their closes.
import type { Socket } from 'node:net';
import type { DetailedPeerCertificate, TLSSocket } from 'node:tls';
import type { Certificate, TlsEvent } from '../../shared/capture/events.ts';
import { formatDuration } from '../../shared/format.ts';
import { TLS_HANDSHAKE_TIMEOUT_MS } from '../../shared/limits.ts';
import { describeAlert } from '../../shared/tls/alerts.ts';
import { readCertificate } from '../certificate.ts';
import { errorCode, errorReason } from '../system-error.ts';

export type SessionStep = Omit<TlsEvent, 'type' | 'time' | 'connection' | 'leg'>;
export type Report = (step: SessionStep) => void;
type Peer = 'client' | 'broker';

export const HANDSHAKE_TIMEOUT = 'ERR_TLS_HANDSHAKE_TIMEOUT';
const CLOSED = /^(ECONNRESET|EPIPE)$/;
const NOT_TLS = /wrong.version.number|packet.length.too.long|http.request|unknown.protocol/i;
const EXPIRY: Record<string, string> = {
  CERT_HAS_EXPIRED: 'has expired',
  CERT_NOT_YET_VALID: 'is not valid yet',
};

function peerChain(socket: TLSSocket): Certificate[] {
  const links = new Set<DetailedPeerCertificate>();
  // A root is its own issuer, and a peer without a certificate gives an empty object.
  for (
    let link = socket.getPeerCertificate(true);
    link?.raw && !links.has(link);
    link = link.issuerCertificate
  )
    links.add(link);
  return [...links].flatMap(({ raw }) => readCertificate(raw) ?? []);
}

export function sessionFacts(socket: TLSSocket): { protocol?: string; cipher: string; chain: Certificate[] } {
  return {
    protocol: socket.getProtocol() ?? undefined,
    cipher: socket.getCipher().standardName,
    chain: peerChain(socket),
  };
}

/** `code` is the verifier's, such as UNABLE_TO_VERIFY_LEAF_SIGNATURE. */
export function refusedCertificate(code: string, peer: Peer): SessionStep {
  const problem = EXPIRY[code] ?? `is not trusted (${code.toLowerCase().replaceAll('_', ' ')})`;
  const cause = code in EXPIRY ? 'expired' : 'untrusted';
  return { step: 'failed', from: 'kaftap', cause, message: `the ${peer}'s certificate ${problem}` };
}

export function failedStep(error: unknown, peer: Peer): SessionStep {
  const text = error instanceof Error ? error.message : '';
  const code = errorCode(error) ?? '';
  const failed = (cause: SessionStep['cause'], from: SessionStep['from'], message: string): SessionStep => ({
    step: 'failed',
    from,
    cause,
    message,
  });
  const alert = Number(/SSL alert number (\d+)/.exec(text)?.[1]);
  if (alert) return { ...failed('alert', peer, `the ${peer} sent ${describeAlert(alert)}`), alert };
  if (NOT_TLS.test(text)) return failed('not-tls', peer, `what the ${peer} sent is not TLS`);
  if (CLOSED.test(code)) return failed('closed', peer, `the ${peer} closed during the handshake`);
  if (code === HANDSHAKE_TIMEOUT)
    return failed('timeout', 'kaftap', `no handshake in ${formatDuration(TLS_HANDSHAKE_TIMEOUT_MS)}`);
  const reason = /^ERR_SSL_(.*)/.exec(code)?.[1]?.toLowerCase().replaceAll('_', ' ');
  return failed('other', 'kaftap', reason ?? errorReason(error));
}

/** An alert or a bad record, as opposed to a failure of the TCP connection beneath. */
export function isTlsError(error: unknown): boolean {
  return /^(ERR_SSL_|EPROTO$)/.test(errorCode(error) ?? '');
}

/** Makes an established session close like a TCP socket, so that the proxy can treat both alike. */
export function asLinkSocket(secure: TLSSocket, tcp: Socket, peer: Peer, report: Report): Socket {
  // TLS has no reset of its own. The session ends with the socket beneath it.
  secure.resetAndDestroy = () => {
    tcp.resetAndDestroy();
    return secure;
  };
  // Under TLS 1.3, a client certificate is refused after the handshake seems done.
  secure.on('error', (error) => {
    if (!isTlsError(error)) return;
    const failed = failedStep(error, peer);
    // Kafka answers a close that comes right behind the handshake with a record that does not decrypt.
    // So once Kaftap has ended a session, only an alert still says something about it.
    if (!secure.writableEnded || failed.cause === 'alert') report(failed);
    secure.destroy();
  });
  return secure;
}
