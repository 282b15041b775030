import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Session } from './session.ts';

test('KafkaJS sets no timer that Node 24 warns of', async () => {
  // Answers ApiVersions with no error, no APIs and no throttling.
  const server = createServer((socket) =>
    socket
      .on('error', () => {})
      .on('data', (request) =>
        socket.write(Buffer.concat([Buffer.from([0, 0, 0, 14]), request.subarray(8, 12), Buffer.alloc(10)])),
      ),
  ).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const timers = vi.spyOn(globalThis, 'setTimeout');
  const address = { host: '127.0.0.1', port: server.address().port };
  const session = new Session({ address, listenTls: false, clientId: 'test', sasl: undefined });
  onTestFinished(async () => {
    timers.mockRestore();
    await session.close();
    server.close();
  });
  expect(await session.use((broker) => broker.apiVersions())).toEqual({});
  const delays = timers.mock.calls.map(([, ms]) => ms);
  expect(delays).not.toEqual([]);
  expect(delays.filter((ms) => !(ms >= 0 && ms < 2 ** 31))).toEqual([]);
});
