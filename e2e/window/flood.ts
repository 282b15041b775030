// More frames than a real broker answers in a test's time: a scripted peer that answers Heartbeat v0.
import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';

const REQUEST_BYTES = 26;
const RESPONSE_BYTES = 10;

function heartbeats(firstId: number, count: number): Buffer {
  const bytes = Buffer.alloc(count * REQUEST_BYTES);
  for (let index = 0; index < count; index++) {
    const request = bytes.subarray(index * REQUEST_BYTES);
    // Size, API 12 v0, correlation id, client "hb", group "g", generation 1, member "m".
    request.write('00000016000c000000000000000268620001670000000100016d', 'hex');
    request.writeInt32BE(firstId + index, 8);
  }
  return bytes;
}

/** Returns its address. */
export async function startHeartbeatPeer(): Promise<string> {
  const server = createServer((socket) => {
    let received = 0;
    let answered = 0;
    socket.on('error', () => socket.destroy());
    socket.on('data', (chunk) => {
      received += chunk.length;
      const bytes = Buffer.alloc((Math.floor(received / REQUEST_BYTES) - answered) * RESPONSE_BYTES);
      for (let at = 0; at < bytes.length; at += RESPONSE_BYTES) {
        bytes.writeInt32BE(RESPONSE_BYTES - 4, at);
        bytes.writeInt32BE(answered++, at + 4);
      }
      socket.write(bytes);
    });
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export interface HeartbeatClient {
  /** Resolves once all are answered. */
  send(count: number): Promise<void>;
  close(): void;
}

export function heartbeatClient(address: string): HeartbeatClient {
  const { hostname, port } = new URL(`kafka://${address}`);
  const socket = connect(Number(port), hostname);
  let sent = 0;
  return {
    async send(count) {
      socket.write(heartbeats(sent, count));
      sent += count;
      while (socket.resume().bytesRead < sent * RESPONSE_BYTES) await once(socket, 'data');
    },
    close: () => socket.end(),
  };
}
