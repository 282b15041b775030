// One filter over a pcap, from the start of the process to its end.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI } from '../../lab/kaftap-cli.ts';
import { run } from '../../lab/processes.ts';
import {
  type Bench,
  compare,
  FOLDER,
  figure,
  interleave,
  type Line,
  median,
  secondsOf,
  spread,
} from '../measure.ts';
import { encryptedPcap, type MixedPcap, mixedPcap } from '../packets.ts';

export const PCAP_FRAMES = 200_000;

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

interface Usage {
  seconds: number;
  megabytes: number;
}

/** GNU time reports the peak resident size, in KiB. */
async function usageOf(matches: number, command: string[]): Promise<Usage> {
  const report = join(FOLDER, 'peak.txt');
  const seconds = await secondsToList(matches, '/usr/bin/time', ['-f', '%M', '-o', report, ...command]);
  return { seconds, megabytes: (Number(readFileSync(report, 'utf8')) * 1024) / 1e6 };
}

interface Input extends MixedPcap {
  name: string;
  timesAsFast: number;
  /** The most of tshark's memory that Kaftap may take. */
  memoryShare?: number;
  keyLog?: string;
}

async function* filtered(bench: Bench, input: Input): AsyncGenerator<Line> {
  const { bytes, refused, name, timesAsFast, memoryShare, keyLog } = input;
  const [file, keys] = [join(FOLDER, 'mixed.pcap'), join(FOLDER, 'keys.log')];
  const show = [process.execPath, CLI, 'show', file];
  const read = ['tshark', '-n', '-r', file];
  writeFileSync(file, bytes);
  if (keyLog) {
    writeFileSync(keys, keyLog);
    show.push('--keylog', keys);
    read.push('-o', `tls.keylog_file:${keys}`, '-d', 'tcp.port==9092,tls', '-d', 'tls.port==9092,kafka');
  }
  for (const { ours, theirs, perRefusal } of FILTERS) {
    const [kaftap, tshark] = await interleave(
      bench,
      () => usageOf(refused * perRefusal, [...show, '--filter', ours]),
      () => usageOf(refused * perRefusal, [...read, '-Y', theirs]),
    );
    const both = (what: keyof Usage): [number[], number[]] => [
      kaftap.map((usage) => usage[what]),
      tshark.map((usage) => usage[what]),
    ];
    const work = `\`show --filter '${ours}'\`, ${name}`;
    const [ourSeconds, theirSeconds] = both('seconds');
    const speed = median(theirSeconds) / median(ourSeconds);
    yield {
      work,
      kaftap: spread(ourSeconds, 's'),
      beside: `tshark: ${spread(theirSeconds, 's')}`,
      ratio: `${speed.toFixed(1)}× as fast`,
      target: `at least ${timesAsFast}×`,
      met: speed >= timesAsFast,
    };
    if (!memoryShare) continue;
    const [ourPeaks, beside] = both('megabytes');
    yield compare({
      work: 'The same: peak resident size',
      unit: 'MB',
      kaftap: ourPeaks,
      peer: 'tshark',
      beside,
      target: ['at most', memoryShare],
    });
  }
  rmSync(file);
}

export function pcap(bench: Bench): AsyncGenerator<Line> {
  const frames = bench.scaled(PCAP_FRAMES);
  return filtered(bench, { ...mixedPcap(frames), name: `pcap of ${figure(frames)} frames`, timesAsFast: 5 });
}

export function largePcap(bench: Bench): AsyncGenerator<Line> {
  const frames = bench.scaled(PCAP_FRAMES);
  const name = `pcap of ${figure(10 * frames)} frames`;
  return filtered(bench, { ...mixedPcap(frames, 10), name, timesAsFast: 10, memoryShare: 0.33 });
}

export async function* tlsPcap(bench: Bench): AsyncGenerator<Line> {
  const frames = bench.scaled(PCAP_FRAMES);
  const name = `pcap of ${figure(frames)} frames under TLS 1.3`;
  yield* filtered(bench, { ...(await encryptedPcap(frames)), name, timesAsFast: 5 });
}
