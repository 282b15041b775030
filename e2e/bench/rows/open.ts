// The verdict on a large saved capture, from the start of the process to its end, and its opening in the window.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, runKaftap } from '../../lab/kaftap-cli.ts';
import { run, startProcess } from '../../lab/processes.ts';
import { App } from '../../window/app.ts';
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
function secondsForBaseline(root: string, file: string): Promise<number> {
  const cli = join(root, 'dist', 'cli.js');
  return secondsOf(async () => {
    const { stdout, stderr } = await startProcess(process.execPath, [cli, 'diagnose', file]).ended;
    const said = stdout + stderr;
    if (!said.includes('had requests answered') || said.includes('A fault could be hidden'))
      throw new Error(`The baseline gave no verdict on the whole capture:\n${said}`);
  });
}

/** From choosing the file until the window has counted all of its frames. */
async function secondsInWindow(file: string, frames: number, root?: string): Promise<number> {
  const app = await App.launch({ folder: mkdtempSync(join(FOLDER, 'app-')), root });
  try {
    await app.chooseFile(file);
    return await secondsOf(async () => {
      await app.menu('open-capture');
      const wanted = `${frames.toLocaleString('en-US')} frames`;
      await app.page.waitForFunction(
        (text) => document.querySelector('footer')?.textContent?.includes(text),
        wanted,
        { polling: 20 },
      );
    });
  } finally {
    await app.quit();
  }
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
  if (baseline) {
    const inWindow = (root?: string) => () => secondsInWindow(capture, frames, root);
    const [kaftap, beside] = await interleave(bench, inWindow(), inWindow(baseline));
    const work = `The window opens a capture of ${figure(frames)} frames`;
    yield compare({ work, unit: 's', kaftap, peer: 'Baseline', beside, target: ['at most', 1.2] });
  }
  yield await line('tshark', 1, () =>
    secondsToList(refused, 'tshark', ['-n', '-r', packets, '-Y', 'kafka.error > 0']),
  );
  for (const file of [packets, capture]) rmSync(file);
}
