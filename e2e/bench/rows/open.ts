// The verdict on a large saved capture, from the start of the process to its end.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, runKaftap } from '../../lab/kaftap-cli.ts';
import { run, startProcess } from '../../lab/processes.ts';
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

/** An earlier build may have no rule for the refusals, so it must only have read every connection. */
function secondsForBaseline(cli: string, file: string): Promise<number> {
  return secondsOf(async () => {
    const { stdout, stderr } = await startProcess(process.execPath, [cli, 'diagnose', file]).ended;
    const said = stdout + stderr;
    if (!said.includes('had requests answered') || said.includes('A fault could be hidden'))
      throw new Error(`The baseline gave no verdict on the whole capture:\n${said}`);
  });
}

export async function* open(bench: Bench): AsyncGenerator<Line> {
  const [packets, capture] = [join(FOLDER, 'open.pcap'), join(FOLDER, 'open.kaftap')];
  const frames = bench.scaled(FRAMES);
  const { bytes, refused } = mixedPcap(frames);
  writeFileSync(packets, bytes);
  await run(process.execPath, [CLI, 'export', packets, '--records', '--to', capture]);
  const work = `\`diagnose\`, capture of ${figure(frames)} frames`;
  const line = async (peer: string, limit: number, secondsForPeer: () => Promise<number>): Promise<Line> => {
    const [kaftap, beside] = await interleave(
      bench,
      () => secondsToDiagnose(capture, refused),
      secondsForPeer,
    );
    return compare({ work, unit: 's', kaftap, peer, beside, target: ['at most', limit] });
  };
  const { baseline } = bench;
  if (baseline) yield await line('Baseline', 1.2, () => secondsForBaseline(baseline, capture));
  yield await line('tshark', 1, () =>
    secondsToList(refused, 'tshark', ['-n', '-r', packets, '-Y', 'kafka.error > 0']),
  );
  for (const file of [packets, capture]) rmSync(file);
}
