import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';

/** A port that accepts, as a load balancer or a port forward does, until the test ends. Returns its address. */
export async function startFront(
  accept: (socket: Socket) => void,
  onTestFinished: (close: () => void) => void,
): Promise<string> {
  const server = createServer((socket) => accept(socket.on('error', () => {}))).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}
