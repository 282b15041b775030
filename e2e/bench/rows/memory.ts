// The resident size of `kaftap proxy`, both threads together.
import { setTimeout as sleep } from 'node:timers/promises';
import { requestOf } from '../frames.ts';
import { type Bench, compare, figure, type Line, median, repeat, spread } from '../measure.ts';
import { startPeer, throughKaftap } from '../relays.ts';

const MAX_BYTES_PER_FRAME = 100;
/** The index follows the wire by less than this. */
const SETTLE_MS = 500;
/** The disk catches up after each burst, so that frames waiting for it are not taken for growth. */
const BURST_BYTES = 100e6;

export async function* memory(bench: Bench): AsyncGenerator<Line> {
  const peer = await startPeer();
  /** The size after `first` requests, and after ten times as many. */
  const sizes = (frame: Buffer, first: number, mayFill = false): Promise<{ early: number; late: number }[]> =>
    repeat(bench, () =>
      throughKaftap(
        peer,
        async (route) => {
          const client = await route.open();
          const sizeAfter = async (total: number): Promise<number> => {
            while (client.sent < total) {
              await client.pipeline(
                frame,
                Math.min(total - client.sent, Math.ceil(BURST_BYTES / frame.length)),
              );
              await route.written();
            }
            await sleep(SETTLE_MS);
            return route.residentSize();
          };
          return { early: await sizeAfter(first), late: await sizeAfter(10 * first) };
        },
        { mayFill },
      ),
    );
  try {
    const requests = bench.scaled(250_000);
    const growth = (await sizes(requestOf(100), requests)).map(
      ({ early, late }) => (late - early) / (18 * requests),
    );
    yield {
      work: `Resident growth per frame, from ${figure(2 * requests)} to ${figure(20 * requests)} frames`,
      kaftap: spread(growth, 'B'),
      target: `at most ${MAX_BYTES_PER_FRAME} B`,
      met: median(growth) <= MAX_BYTES_PER_FRAME,
    };
    const megabytes = bench.scaled(1000);
    const relayed = await sizes(requestOf(1_000_000), megabytes, true);
    yield compare({
      work: `Resident size after ${figure(megabytes / 100)} GB relayed`,
      unit: 'MB',
      kaftap: relayed.map(({ late }) => late / 1e6),
      peer: `After ${figure(megabytes / 1000)} GB`,
      beside: relayed.map(({ early }) => early / 1e6),
      target: ['at most', 1.2],
    });
  } finally {
    await peer.stop();
  }
}
