// A program: answers each request as cheaply as it can. With a port as its argument, it is a bare relay to it.
import { connect, createServer, type Socket } from 'node:net';
import { ANSWER } from './frames.ts';

/** Size, API key, version and correlation id. */
const HEAD_BYTES = 12;

function answer(socket: Socket): void {
  let head: Buffer | undefined;
  /** Bytes of the current request still to come, once its head has. */
  let missing = 0;
  let correlationId = 0;
  socket.on('data', (received: Buffer) => {
    const chunk = head ? Buffer.concat([head, received]) : received;
    const view = new DataView(chunk.buffer, chunk.byteOffset, chunk.length);
    const answered: number[] = [];
    let at = 0;
    while (at + (missing > 0 ? 1 : HEAD_BYTES) <= chunk.length) {
      if (missing === 0) {
        missing = 4 + view.getInt32(at);
        correlationId = view.getInt32(at + 8);
      }
      const taken = Math.min(missing, chunk.length - at);
      at += taken;
      missing -= taken;
      if (missing === 0) answered.push(correlationId);
    }
    head = at < chunk.length ? chunk.subarray(at) : undefined;
    if (answered.length === 0) return;
    const answers = Buffer.allocUnsafe(answered.length * ANSWER.length).fill(ANSWER);
    for (const [index, id] of answered.entries()) answers.writeInt32BE(id, index * ANSWER.length + 4);
    socket.write(answers);
  });
}

function relay(client: Socket): void {
  const broker = connect({ host: '127.0.0.1', port: Number(process.argv[2]), noDelay: true });
  broker.on('error', () => client.destroy());
  client.pipe(broker).pipe(client);
}

const server = createServer({ noDelay: true }, (socket) => {
  socket.on('error', () => socket.destroy());
  if (process.argv[2]) relay(socket);
  else answer(socket);
});
server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }, () =>
  console.log(JSON.stringify(server.address())),
);
