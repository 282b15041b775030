import type { Socket } from 'node:net';
import { createServer, type TLSSocket } from 'node:tls';
import type { CloseEvent } from '../../shared/capture/events.ts';
import { TLS_HANDSHAKE_TIMEOUT_MS } from '../../shared/limits.ts';
import { isTlsRecord, TlsObserver } from '../../shared/tls/observer.ts';
import { readCertificate } from '../certificate.ts';
import { errorCode } from '../system-error.ts';
import type { Identity } from './credentials.ts';
import { readPem } from './pem.ts';
import {
  asLinkSocket,
  failedStep,
  type Report,
  refusedCertificate,
  type SessionStep,
  sessionFacts,
} from './session.ts';

export interface ClientTls {
  /** The certificate to show to a client that may have dialled any of these hosts. */
  identityFor(hosts: string[]): Promise<Identity>;
  /** When given, a client must show a certificate that one of these signed. */
  clientRoots: string[] | undefined;
  /** Gets each line of the session's key log. */
  keyLog?(line: string): void;
}

export type Closed = Pick<CloseEvent, 'by' | 'how' | 'reason'>;

const HANDSHAKE_RECORD = 22;

/** Reads the first bytes and puts them back. */
function peek(tcp: Socket): Promise<Buffer | Closed> {
  return new Promise((resolve) => {
    tcp.on('error', () => resolve({ by: 'client', how: 'reset' }));
    tcp.once('close', () => resolve({ by: 'client', how: 'fin' }));
    tcp.once('readable', () => {
      const first: Buffer | null = tcp.read();
      if (first) tcp.unshift(first);
      resolve(first ?? { by: 'client', how: 'fin' });
    });
  });
}

function failure(error: Error, secure: TLSSocket): SessionStep {
  if (secure.authorizationError) {
    const code = String(secure.authorizationError);
    const lacksClientAuth = code === 'INVALID_PURPOSE' || undefined;
    return { ...refusedCertificate(code, 'client'), clientCertificate: true, lacksClientAuth };
  }
  if (errorCode(error) !== 'ERR_SSL_PEER_DID_NOT_RETURN_A_CERTIFICATE') return failedStep(error, 'client');
  const message = 'the client showed no certificate';
  return { step: 'failed', from: 'kaftap', cause: 'other', clientCertificate: false, message };
}

/**
 * Uses a TLS server for this socket alone, so the outcome is this socket's, and no session is resumed, which would
 * hide the chain.
 */
function handshake(
  tcp: Socket,
  identity: Identity,
  { clientRoots: ca, keyLog }: ClientTls,
): Promise<{ secure: TLSSocket; failed?: SessionStep }> {
  const options = { ...identity, ca, requestCert: !!ca };
  // Half open, a handshake that the client has abandoned would wait out its time limit.
  tcp.allowHalfOpen = false;
  return new Promise((resolve) => {
    createServer({ ...options, handshakeTimeout: TLS_HANDSHAKE_TIMEOUT_MS })
      .on('keylog', (line) => keyLog?.(line.toString()))
      .on('secureConnection', (secure) => {
        secure.allowHalfOpen = true;
        resolve({ secure });
      })
      .on('tlsClientError', (error, secure) => resolve({ secure, failed: failure(error, secure) }))
      .emit('connection', tcp);
  });
}

/** Terminates a client's TLS. Reports each step, and after a failure resolves to how the connection closed. */
export async function secureClient(
  tcp: Socket,
  hosts: string[],
  tls: ClientTls,
  report: Report,
): Promise<Socket | Closed> {
  // A certificate may have to be issued first. Nothing may be awaited between the peek and the handshake.
  tcp.on('error', () => {});
  const identity = await tls.identityFor(hosts);
  const first = tcp.destroyed ? ({ by: 'client', how: 'reset' } as const) : await peek(tcp);
  if (!Buffer.isBuffer(first)) {
    tcp.destroy();
    return first;
  }
  const steps = isTlsRecord(first) ? new TlsObserver().feed(first) : [];
  for (const step of steps) report({ ...step, from: 'client' });
  if (steps[0]?.step === 'alert') {
    tcp.destroy();
    return { by: 'client', how: 'fin' };
  }
  if (first[0] !== HANDSHAKE_RECORD) {
    const message = 'the client does not speak TLS, which this listener expects';
    report({ step: 'failed', from: 'client', cause: 'not-tls', message });
    tcp.destroy();
    return { by: 'kaftap', how: 'fin', reason: message };
  }
  const { secure, failed } = await handshake(tcp, identity, tls);
  if (!failed || failed.from === 'client') {
    const chain = readPem(identity.cert, []).certificates.flatMap(({ raw }) => readCertificate(raw) ?? []);
    report({ step: 'certificate', from: 'kaftap', chain });
  }
  if (failed) {
    report(failed);
    secure.destroy();
    return { by: failed.from, how: 'fin', reason: failed.from === 'kaftap' ? failed.message : undefined };
  }
  const facts = sessionFacts(secure);
  report({ step: 'established', from: 'client', ...facts, clientCertificate: facts.chain.length > 0 });
  return asLinkSocket(secure, tcp, 'client', report);
}
