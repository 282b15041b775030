// Has OpenSSL, through Node, carry a recorded connection under TLS. What it sent and logged is the test's input.
import { once } from 'node:events';
import { Duplex } from 'node:stream';
import { type ConnectionOptions, connect, createServer, type TLSSocket, type TlsOptions } from 'node:tls';
import type { Side } from '../../shared/capture/frame.ts';
import type { Recording } from './recordings.ts';
import { tlsText } from './tls-fixtures.ts';

export interface TlsSession extends Pick<Recording, 'steps'> {
  keyLog: string;
  /** What a client resumes it with. */
  ticket: Buffer | undefined;
}

/** Returns a function that plays steps to one broker, which so can resume its earlier sessions. */
export function tlsBroker(
  options: TlsOptions = {},
): (steps: Recording['steps'], client?: ConnectionOptions) => Promise<TlsSession> {
  const server = createServer({ key: tlsText('broker.key'), cert: tlsText('broker.pem'), ...options });
  return async (steps, clientOptions = {}) => {
    const session: TlsSession = { steps: [], keyLog: '', ticket: undefined };
    const wire = (from: Side, to: Side): Duplex =>
      new Duplex({
        read: () => {},
        write(bytes: Buffer, _, done) {
          session.steps.push({ ms: session.steps.length, from, hex: bytes.toString('hex') });
          setImmediate(() => wires[to].push(bytes));
          done();
        },
      });
    const wires: Record<Side, Duplex> = {
      client: wire('client', 'broker'),
      broker: wire('broker', 'client'),
    };
    const accepted = new Promise<TLSSocket>((resolve) => server.once('secureConnection', resolve));
    server.emit('connection', wires.broker);
    const client = connect({ socket: wires.client, rejectUnauthorized: false, ...clientOptions });
    client.on('keylog', (line) => {
      session.keyLog += line;
    });
    client.on('session', (ticket) => {
      session.ticket = ticket;
    });
    const [broker] = await Promise.all([accepted, once(client, 'secureConnect')]);
    for (const step of steps) {
      if (!('hex' in step)) continue;
      const [sender, receiver] = step.from === 'client' ? [client, broker] : [broker, client];
      sender.write(Buffer.from(step.hex, 'hex'));
      while (!receiver.read(step.hex.length / 2)) await once(receiver, 'readable');
    }
    return session;
  };
}
