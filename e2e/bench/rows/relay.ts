// Kaftap beside `socket.pipe`, between a client and a peer that do next to nothing.
import { join } from 'node:path';
import { requestOf } from '../frames.ts';
import { type Bench, compare, interleave, type Line, quantile, secondsOf } from '../measure.ts';
import { startPeer, throughBareRelay, throughKaftap, type Use } from '../relays.ts';

const SIZES = [
  { name: '200 B', bytes: 200, count: 1_000_000, share: 0.5 },
  { name: '16 KB', bytes: 16_000, count: 30_000, share: 0.75 },
  { name: '1 MB', bytes: 1_000_000, count: 480, share: 0.75 },
];
const ROUND_TRIPS = 20_000;
/** This much more is sent first and not timed, so that both relays are compiled. */
const WARM_UP = 0.25;

/** Beside the bare relay, or beside the proxy of the checkout `baseline`. */
async function besideRelay<Result>(
  bench: Bench,
  use: Use<Result>,
  baseline?: string,
): Promise<[Result[], Result[]]> {
  const peer = await startPeer();
  try {
    return await interleave(
      bench,
      () => throughKaftap(peer, use),
      () =>
        baseline
          ? throughKaftap(peer, use, { cli: join(baseline, 'dist', 'cli.js') })
          : throughBareRelay(peer, use),
    );
  } finally {
    await peer.stop();
  }
}

export async function* pipelined(bench: Bench): AsyncGenerator<Line> {
  for (const size of SIZES) {
    const [frame, count] = [requestOf(size.bytes), bench.scaled(size.count)];
    const rate: Use<number> = async (route) => {
      const client = await route.open();
      await client.pipeline(frame, Math.ceil(count * WARM_UP));
      await route.written();
      return (count * frame.length) / 1e6 / (await secondsOf(() => client.pipeline(frame, count)));
    };
    const [kaftap, beside] = await besideRelay(bench, rate);
    const work = `Pipelined ${size.name} requests`;
    yield compare({
      work,
      unit: 'MB/s',
      kaftap,
      peer: 'Bare relay',
      beside,
      target: ['at least', size.share],
    });
    if (!bench.baseline) continue;
    const [now, before] = await besideRelay(bench, rate, bench.baseline);
    yield compare({
      work,
      unit: 'MB/s',
      kaftap: now,
      peer: 'Baseline',
      beside: before,
      target: ['at least', 1],
    });
  }
}

export async function* roundTrip(bench: Bench): AsyncGenerator<Line> {
  const [frame, count] = [requestOf(200), bench.scaled(ROUND_TRIPS)];
  const [kaftap, beside] = await besideRelay(bench, async (route) => {
    const client = await route.open();
    await client.roundTrips(frame, Math.ceil(count * WARM_UP));
    return client.roundTrips(frame, count);
  });
  for (const percentile of [50, 99]) {
    yield compare({
      work: `Round trip, p${percentile}`,
      unit: 'µs',
      kaftap: kaftap.map((times) => quantile(times, percentile / 100)),
      peer: 'Bare relay',
      beside: beside.map((times) => quantile(times, percentile / 100)),
      target: ['at most', 1.5],
    });
  }
}
