// The most memory that `kaftap proxy` takes while many consumers, all at once, each read a large Fetch slowly.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { request, response } from '../../../main/testing/messages.ts';
import { type Bench, type Line, median, repeat, spread } from '../measure.ts';
import { throughKaftap } from '../relays.ts';

const HOST = '127.0.0.1';
/** New enough to name a leader's address. */
const VERSION = 17;
const FETCH_MB = 50;
const MAX_MB = 600;
/** A consumer reads nothing at first, and then rests after each read. */
const STALL_MS = 1000;
const REST_MS = 20;
const DISCARDED = Buffer.alloc(256 * 1024);

function consume(port: number, bytes: number): Promise<void> {
  return new Promise((resolve, reject) => {
    let missing = bytes;
    const callback = (count: number): boolean => {
      const ms = missing === bytes ? STALL_MS : REST_MS;
      missing -= count;
      if (missing === 0) socket.end();
      void sleep(ms).then(() => socket.resume());
      return false;
    };
    const socket = connect({ host: HOST, port, onread: { buffer: DISCARDED, callback } })
      .on('error', reject)
      .on('close', () => (missing === 0 ? resolve() : reject(new Error(`A Fetch lacks ${missing} bytes`))));
    socket.write(request('Fetch', VERSION));
  });
}

export async function* slowFetches(bench: Bench): AsyncGenerator<Line> {
  const Records = Buffer.alloc(1e6, 'x');
  const Partitions = Array.from({ length: FETCH_MB }, (_, PartitionIndex) => ({ PartitionIndex, Records }));
  const answer = response('Fetch', VERSION, { Responses: [{ Partitions }] });
  const broker = createServer((socket) => {
    socket.on('error', () => socket.destroy()).once('data', () => socket.write(answer));
  });
  await once(broker.listen(0, HOST), 'listening');
  const address = broker.address();
  const peer = { port: typeof address === 'object' && address ? address.port : 0 };
  try {
    for (const consumers of [20, 200].map(bench.scaled)) {
      const peaks = await repeat(bench, () =>
        throughKaftap(
          peer,
          async (route) => {
            await Promise.all(Array.from({ length: consumers }, () => consume(route.port, answer.length)));
            await route.written();
            return route.peakResidentSize() / 1e6;
          },
          // Twenty fit in a capture, and must be recorded whole.
          { mayFill: consumers > 20 },
        ),
      );
      yield {
        work: `Peak resident size, ${consumers} slow Fetches of ${FETCH_MB} MB`,
        kaftap: spread(peaks, 'MB'),
        target: `under ${MAX_MB} MB`,
        met: median(peaks) < MAX_MB,
      };
    }
  } finally {
    broker.close();
  }
}
