// The verdict on a large saved capture, from the start of the process to its end.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, runKaftap } from '../../lab/kaftap-cli.ts';
import { run } from '../../lab/processes.ts';
import { type Bench, compare, FOLDER, figure, interleave, type Line, secondsOf } from '../measure.ts';
import { mixedPcap } from '../packets.ts';
import { secondsToList } from './pcap.ts';

const FRAMES = 1_000_000;

/** Rejects unless the verdict counts every refusal. */
function secondsToDiagnose(file: string, refused: number): Promise<number> {
  return secondsOf(async () => {
    const { stdout, stderr } = await runKaftap(['diagnose', file]);
    if (!stdout.includes(`${refused.toLocaleString('en-US')} responses (Produce) held error 6`))
      throw new Error(`diagnose did not count ${refused} refusals:\n${stdout}${stderr}`);
  });
}

export async function* open(bench: Bench): AsyncGenerator<Line> {
  const [packets, capture] = [join(FOLDER, 'open.pcap'), join(FOLDER, 'open.kaftap')];
  const frames = bench.scaled(FRAMES);
  const { bytes, refused } = mixedPcap(frames);
  writeFileSync(packets, bytes);
  await run(process.execPath, [CLI, 'export', packets, '--records', '--to', capture]);
  const [kaftap, beside] = await interleave(
    bench,
    () => secondsToDiagnose(capture, refused),
    () => secondsToList(refused, 'tshark', ['-n', '-r', packets, '-Y', 'kafka.error > 0']),
  );
  yield compare({
    work: `\`diagnose\`, capture of ${figure(frames)} frames`,
    unit: 's',
    kaftap,
    peer: 'tshark',
    beside,
    target: ['at most', 1],
  });
  for (const file of [packets, capture]) rmSync(file);
}
