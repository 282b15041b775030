// TLS for a proxy that was set up from one client's own settings. The handshake with the broker comes first, and
// the client's then ends the same way, so that the client reports the failure that it would have met alone.
import type { Socket } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import { type BrokerTls, secureBroker } from '../tls/broker-tls.ts';
import { type ClientTls, type Closed, secureClient } from '../tls/client-tls.ts';
import { sealAlert } from '../tls/late-alert.ts';
import type { Report, SessionStep } from '../tls/session.ts';

export interface MirroredTls {
  broker: BrokerTls;
  /** Demands the certificate that Kaftap gave to its client. */
  client: ClientTls;
  /** Shows a certificate that the client does not trust. */
  untrusted: ClientTls;
}

interface Handshakes {
  client: Socket;
  tls: MirroredTls;
  dial(): Promise<{ socket: Socket; broker: { host: string } } | undefined>;
  /** Hears of the session with the broker. That with the client is Kaftap's own affair. */
  report: Report;
  signal: AbortSignal;
}

export const BROKER_TLS_FAILED = 'TLS with the broker failed';
const FATAL_ALERT_RECORD = [21, 3, 3, 0, 2, 2];

function closedByKaftap(how: Closed['how'], reason: string): Closed {
  return { by: 'kaftap', how, reason };
}

async function failLike(failure: SessionStep | undefined, client: Socket, tls: MirroredTls): Promise<void> {
  if (failure?.cause === 'untrusted' || failure?.cause === 'expired' || failure?.cause === 'name') {
    await secureClient(client, [], tls.untrusted, () => {});
    client.destroy();
  } else {
    client.resume();
    client.end(Buffer.from(failure?.alert === undefined ? [] : [...FATAL_ALERT_RECORD, failure.alert]));
  }
}

/** Resolves to the two sockets to relay, or to how the client's connection ended. */
export async function secureBothSides({
  client,
  tls,
  dial,
  report,
  signal,
}: Handshakes): Promise<{ client: Socket; broker: Socket } | Closed> {
  client.on('error', () => {});
  const dialled = await dial();
  if (!dialled) {
    if (!client.destroyed) client.resetAndDestroy();
    return closedByKaftap('reset', 'the broker could not be reached');
  }
  let failure: SessionStep | undefined;
  let passOnLateAlert = (): void => {};
  const remember: Report = (step) => {
    report(step);
    if (step.step !== 'failed' || failure) return;
    failure = step;
    passOnLateAlert();
  };
  const broker = await secureBroker(dialled.socket, dialled.broker.host, tls.broker, remember, signal);
  if (!broker) {
    await failLike(failure, client, tls);
    return closedByKaftap('fin', BROKER_TLS_FAILED);
  }
  const keys: string[] = [];
  let cipher = '';
  const secured = await secureClient(
    client,
    [],
    { ...tls.client, keyLog: (line) => keys.push(line) },
    (step) => {
      cipher = step.cipher ?? cipher;
    },
  );
  // The handshake's last records are written after it is reported as done.
  await setImmediate();
  if ('by' in secured || secured.destroyed || signal.aborted) {
    broker.destroy();
    return 'by' in secured ? secured : { by: 'client', how: 'reset' };
  }
  passOnLateAlert = () => {
    const record =
      failure?.alert !== undefined && secured.bytesWritten === 0 && sealAlert(failure.alert, cipher, keys);
    if (!record || !client.writable) return;
    client.write(record);
    // A reset could overtake the alert.
    secured.resetAndDestroy = () => secured.destroy();
  };
  passOnLateAlert();
  return { client: secured, broker };
}
