// `npm run bench`: prints the table of docs/performance.md.
import { existsSync } from 'node:fs';
import { cpus, loadavg, totalmem } from 'node:os';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { type Bench, figure, type Row } from './measure.ts';
import { kafka } from './rows/kafka.ts';
import { memory } from './rows/memory.ts';
import { open } from './rows/open.ts';
import { largePcap, pcap, tlsPcap } from './rows/pcap.ts';
import { records } from './rows/records.ts';
import { pipelined, roundTrip } from './rows/relay.ts';
import { run } from './rows/run.ts';
import { scaling } from './rows/scaling.ts';
import { slowFetches } from './rows/slow-fetches.ts';
import { busyWindow } from './rows/window.ts';

const ROWS = new Map<string, Row>([
  ['kafka', kafka],
  ['run', run],
  ['pipelined', pipelined],
  ['round-trip', roundTrip],
  ['pcap', pcap],
  ['pcap-large', largePcap],
  ['pcap-tls', tlsPcap],
  ['open', open],
  ['records', records],
  ['window', busyWindow],
  ['memory', memory],
  ['slow-fetches', slowFetches],
  ['scaling', scaling],
]);

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    runs: { type: 'string', default: '5' },
    scale: { type: 'string', default: '1' },
    baseline: { type: 'string' },
  },
});
const [runs, scale] = [Number(values.runs), Number(values.scale)];
if (!(runs >= 1 && scale > 0) || positionals.some((name) => !ROWS.has(name))) {
  console.error(
    `Usage: npm run bench -- [${[...ROWS.keys()].join('|')}]... [--runs 5] [--scale 1] [--baseline DIR]`,
  );
  process.exit(2);
}
const baseline = values.baseline && resolve(values.baseline);
if (baseline && !existsSync(resolve(baseline, 'dist', 'cli.js'))) {
  console.error(`--baseline takes a checkout that has been built, but ${baseline} has no dist/cli.js`);
  process.exit(2);
}
const bench: Bench = { runs, baseline, scaled: (amount) => Math.ceil(amount * scale) };

// With this set, as on many build machines, each Node process reads every root certificate before it runs any code.
delete process.env.NODE_EXTRA_CA_CERTS;

function printCells(...cells: string[]): void {
  console.log(`| ${cells.join(' | ')} |`);
}

// Exiting removes the benchmark's files, and its processes cannot outlive it.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

const machine = `${cpus().length} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(`${machine}, Node ${process.versions.node}, load ${loadavg()[0]?.toFixed(1)} at the start.`);
console.log(`Median of ${runs} (least–most)${scale === 1 ? '' : `, at ${figure(scale)}× the work`}.\n`);
printCells('Work', 'Kaftap', 'Beside', 'Ratio', 'Target', 'Met');
console.log('|---|---|---|---|---|---|');
for (const [name, row] of ROWS) {
  if (positionals.length > 0 && !positionals.includes(name)) continue;
  try {
    for await (const { work, kaftap, beside = '', ratio = '', target, met } of row(bench))
      printCells(work, kaftap, beside, ratio, target, met ? 'Yes' : '**No**');
  } catch (error) {
    console.error(`The row ${name} failed:`, error);
    process.exitCode = 1;
  }
}
