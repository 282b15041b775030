import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, it, onTestFinished } from 'vitest';
import { dialPort, HOST, until } from '../testing/proxy-rig.ts';
import { startReading } from './reading.ts';

it('leaves a chunk as it is while it is being written, and else reads into the same memory', async () => {
  const server = createServer();
  await once(server.listen(0, HOST), 'listening');
  const peer = dialPort(server.address().port);
  const [accepted] = await once(server, 'connection');
  const chunks = [];
  let writing = false;
  const socket = startReading(accepted, {
    data(chunk) {
      chunks.push(chunk);
      writing = Buffer.from(chunk).toString().startsWith('slow');
    },
    isWriting: () => writing,
  });
  onTestFinished(() => {
    socket.destroy();
    server.close();
  });
  for (const [index, text] of ['slow 1', 'slow 2', 'fast 3', 'fast 4', 'fast 5'].entries()) {
    peer.send(Buffer.from(text));
    await until(() => chunks.length > index);
  }
  expect(chunks.slice(0, 3).map((chunk) => Buffer.from(chunk).toString())).toEqual([
    'slow 1',
    'slow 2',
    'fast 3',
  ]);
  expect(chunks[4].buffer).toBe(chunks[3].buffer);
});
