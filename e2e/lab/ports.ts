import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';

export const LOOPBACK = '127.0.0.1';

// Below the range from which systems assign ports, so that no outgoing connection takes
// a port before its server starts, and a port that is meant to be closed stays closed.
let next = randomInt(21_000, 31_000);

/** A loopback port on which nothing listens, never the same one twice. */
export async function freePort(): Promise<number> {
  const port = next++;
  const free = await new Promise<boolean>((resolve) => {
    const server = createServer().on('error', () => resolve(false));
    server.listen(port, LOOPBACK, () => server.close(() => resolve(true)));
  });
  return free ? port : freePort();
}
