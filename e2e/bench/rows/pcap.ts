// One filter over a pcap, from the start of the process to its end.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI } from '../../lab/kaftap-cli.ts';
import { run } from '../../lab/processes.ts';
import { type Bench, FOLDER, figure, interleave, type Line, median, secondsOf, spread } from '../measure.ts';
import { mixedPcap } from '../packets.ts';

export const PCAP_FRAMES = 200_000;
const TIMES_AS_FAST = 5;

/** The first needs only Kaftap's index, and the second the body of each frame that can name a topic. */
const FILTERS = [
  { ours: 'api == Produce && error', theirs: 'kafka.api_key == 0 && kafka.error > 0', perRefusal: 1 },
  { ours: 'topic == audit', theirs: 'kafka.topic_name == "audit"', perRefusal: 2 },
];

/** Rejects unless the program lists that many Produce frames. */
export function secondsToList(matches: number, command: string, args: string[]): Promise<number> {
  return secondsOf(async () => {
    const listed = (await run(command, args)).match(/Produce v7/g)?.length;
    if (listed !== matches) throw new Error(`${command} ${args.join(' ')} listed ${listed}, not ${matches}`);
  });
}

export function secondsToShow(file: string, filter: string, matches: number): Promise<number> {
  return secondsToList(matches, process.execPath, [CLI, 'show', file, '--filter', filter]);
}

export async function* pcap(bench: Bench): AsyncGenerator<Line> {
  const [file, frames] = [join(FOLDER, 'mixed.pcap'), bench.scaled(PCAP_FRAMES)];
  const { bytes, refused } = mixedPcap(frames);
  writeFileSync(file, bytes);
  for (const { ours, theirs, perRefusal } of FILTERS) {
    const [kaftap, tshark] = await interleave(
      bench,
      () => secondsToShow(file, ours, refused * perRefusal),
      () => secondsToList(refused * perRefusal, 'tshark', ['-n', '-r', file, '-Y', theirs]),
    );
    const speed = median(tshark) / median(kaftap);
    yield {
      work: `\`show --filter '${ours}'\`, pcap of ${figure(frames)} frames`,
      kaftap: spread(kaftap, 's'),
      beside: `tshark: ${spread(tshark, 's')}`,
      ratio: `${speed.toFixed(1)}× as fast`,
      target: `at least ${TIMES_AS_FAST}×`,
      met: speed >= TIMES_AS_FAST,
    };
  }
  rmSync(file);
}
