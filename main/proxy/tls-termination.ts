// Kaftap's own TLS sessions: one with the client and one with the broker, each only where the user asked for it.
import type { Socket } from 'node:net';
import type { Recorder } from '../../shared/capture/recorder.ts';
import type { LogRecorder } from '../capture/log-recorder.ts';
import { now } from '../clock.ts';
import { secureBroker } from '../tls/broker-tls.ts';
import { secureClient } from '../tls/client-tls.ts';
import type { ProxyTls } from '../tls/proxy-tls.ts';
import type { Report } from '../tls/session.ts';
import { watchRelayedTls } from '../tls/watch-relayed.ts';

const SKIPPED_CHECKS = {
  all: undefined,
  chain:
    "The names in brokers' certificates are not checked: any holder of a trusted certificate can pose as a broker.",
  none: "Brokers' certificates are not verified: anyone on the way can pose as a broker and read the login.",
};

export class TlsTermination {
  /** What relays record with: it also explains any TLS that turns up inside their streams. */
  readonly relayRecorder: Recorder;

  private readonly tls: ProxyTls;
  private readonly recorder: LogRecorder;
  /** Clients whose TLS handshake is under way, by connection. */
  private readonly handshaking = new Map<number, Socket>();
  private stopped = false;

  constructor(tls: ProxyTls, recorder: LogRecorder) {
    this.tls = tls;
    this.recorder = recorder;
    this.relayRecorder = watchRelayedTls(recorder, tls.broker !== undefined);
  }

  get presentsClientCertificate(): boolean {
    return !!this.tls.broker?.presentsCertificate;
  }

  warnOfSkippedChecks(): void {
    const skipped = SKIPPED_CHECKS[this.tls.broker?.checks ?? 'all'];
    if (skipped) this.recorder.notice('tls-unverified', now(), skipped);
  }

  /** Calls `ready` with the socket to relay, unless the handshake fails. The certificate is made for `hosts`. */
  acceptClient(connection: number, client: Socket, hosts: string[], ready: (client: Socket) => void): void {
    if (!this.tls.client) {
      ready(client);
      return;
    }
    this.handshaking.set(connection, client);
    secureClient(client, hosts, this.tls.client, this.report(connection, 'client')).then((result) => {
      if (!this.handshaking.delete(connection)) return;
      if ('by' in result) this.recorder.event({ type: 'close', time: now(), connection, ...result });
      else ready(result);
    });
  }

  /** Resolves to the socket to relay, or to undefined if the handshake failed. */
  async connectBroker(
    connection: number,
    socket: Socket,
    host: string,
    signal: AbortSignal,
  ): Promise<Socket | undefined> {
    const { broker } = this.tls;
    return broker ? secureBroker(socket, host, broker, this.report(connection, 'broker'), signal) : socket;
  }

  /** As `connectBroker`, but records nothing. */
  async reconnectBroker(socket: Socket, host: string, signal: AbortSignal): Promise<Socket | undefined> {
    const { broker } = this.tls;
    return broker ? secureBroker(socket, host, broker, () => {}, signal) : socket;
  }

  /** Closes the clients that are still in their handshake. */
  stop(reason: string): void {
    this.stopped = true;
    for (const [connection, client] of this.handshaking) {
      this.recorder.event({ type: 'close', time: now(), connection, by: 'kaftap', how: 'fin', reason });
      client.destroy();
    }
    this.handshaking.clear();
  }

  private report(connection: number, leg: 'client' | 'broker'): Report {
    return (step) => {
      if (!this.stopped) this.recorder.event({ type: 'tls', time: now(), connection, leg, ...step });
    };
  }
}
