// Ten times the work, beside the work itself.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { requestOf } from '../frames.ts';
import { type Bench, compare, FOLDER, figure, interleave, type Line, secondsOf } from '../measure.ts';
import { mixedPcap } from '../packets.ts';
import { startPeer, throughKaftap } from '../relays.ts';
import { PCAP_FRAMES, secondsToShow } from './pcap.ts';

async function tenfold(
  bench: Bench,
  amount: number,
  what: string,
  seconds: (times: number) => Promise<number>,
): Promise<Line> {
  const [kaftap, beside] = await interleave(
    bench,
    () => seconds(10),
    () => seconds(1),
  );
  const work = `${figure(10 * amount)} ${what}`;
  return compare({ work, unit: 's', kaftap, peer: figure(amount), beside, target: ['at most', 12] });
}

export async function* scaling(bench: Bench): AsyncGenerator<Line> {
  const peer = await startPeer();
  const frame = requestOf(200);
  try {
    const requests = bench.scaled(100_000);
    yield await tenfold(bench, 2 * requests, 'frames relayed', (times) =>
      throughKaftap(peer, (route) =>
        secondsOf(async () => (await route.open()).pipeline(frame, times * requests)),
      ),
    );
    const connections = bench.scaled(200);
    yield await tenfold(bench, connections, 'connections at once, each answered', (times) =>
      throughKaftap(peer, (route) => {
        const ask = async (): Promise<void> => (await route.open()).pipeline(frame, 1);
        return secondsOf(() => Promise.all(Array.from({ length: times * connections }, ask)));
      }),
    );
  } finally {
    await peer.stop();
  }

  const frames = bench.scaled(PCAP_FRAMES);
  const { bytes, refused } = mixedPcap(frames);
  const fileOf = (times: number): string => join(FOLDER, `${times}.pcap`);
  writeFileSync(fileOf(1), bytes);
  writeFileSync(fileOf(10), mixedPcap(frames, 10).bytes);
  yield await tenfold(bench, frames, 'frames of a pcap, filtered', (times) =>
    secondsToShow(fileOf(times), 'error', times * refused),
  );
  for (const times of [1, 10]) rmSync(fileOf(times));
}
