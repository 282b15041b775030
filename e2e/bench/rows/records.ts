// One key among a million records: in a capture of their fetches, and on the broker.
import { rmSync } from 'node:fs';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { expect } from '@playwright/test';
import { RowQueries } from '../../../main/capture/row-queries.ts';
import { openFile } from '../../../main/engine/opened-file.ts';
import { RecordLists } from '../../../main/engine/record-lists.ts';
import setUpLab from '../../lab/global-setup.ts';
import { CLI } from '../../lab/kaftap-cli.ts';
import { attachLab } from '../../lab/lab.ts';
import { run, startProcess } from '../../lab/processes.ts';
import { App } from '../../window/app.ts';
import type { IndexMemory } from '../index-memory.ts';
import {
  type Bench,
  compare,
  FOLDER,
  figure,
  interleave,
  type Line,
  median,
  repeat,
  secondsOf,
  spread,
} from '../measure.ts';
import { scrolling } from '../scrolling.ts';

const RECORDS = 1_000_000;
/** About 20 KB, which is near the batch size of Java's producer. */
const RECORDS_PER_BATCH = 200;
const MAX_BYTES_PER_BATCH = 100;
/** What the index stores for a batch, so a lower figure is a fault of the measurement. */
const ENTRY_BYTES = 24;
const INDEX_MEMORY = fileURLToPath(new URL('../index-memory.ts', import.meta.url));
/** With its usual queue, kcat keeps pausing for a second. */
const QUICK_KCAT = ['-X', 'queued.min.messages=10000000', '-X', 'queued.max.messages.kbytes=2000000'];
const ONE_FETCH = ['-X', 'max.partition.fetch.bytes=52428800'];
const MAX_STALL_MS = 150;

function order(id: number): string {
  const customer = (Math.imul(id, 2654435761) >>> 0).toString(16);
  const value = {
    id,
    customer,
    status: id % 7 ? 'paid' : 'open',
    cents: (id * 7919) % 100_000,
    currency: 'EUR',
  };
  return `order-${id}\t${JSON.stringify(value)}\n`;
}

/** Rejects unless the program prints that one record. */
function secondsToFind(id: number, command: string, args: string[]): Promise<number> {
  return secondsOf(async () => {
    const found = (await run(command, args)).match(/\{"id":\d+/g)?.join();
    if (found !== `{"id":${id}`) throw new Error(`${command} found ${found}, not record ${id}`);
  });
}

async function indexMemory(file: string, records: number): Promise<Line> {
  const args = ['--expose-gc', '--no-flush-bytecode', '--import', 'tsx', INDEX_MEMORY, file];
  const { listed, batches, bytes }: IndexMemory = JSON.parse(await run(process.execPath, args));
  if (listed < records) throw new Error(`The index lists ${listed} records, not ${records}`);
  if (!(bytes / batches >= ENTRY_BYTES))
    throw new Error(`The index of ${batches} batches cannot fit in the ${bytes} bytes that were measured`);
  return {
    work: `Index of ${figure(records)} records in ${figure(batches)} batches`,
    kaftap: `${figure(bytes / batches)} B a batch, ${figure(bytes / records, 2)} B a record`,
    target: `at most ${MAX_BYTES_PER_BATCH} B a batch`,
    met: bytes / batches <= MAX_BYTES_PER_BATCH,
  };
}

async function scrollRecords(bench: Bench, file: string, records: number): Promise<Line> {
  const app = await App.launch({ folder: FOLDER });
  try {
    await app.chooseFile(file);
    await app.menu('open-capture');
    await app.showView('Records');
    await expect(app.records).toHaveAttribute('aria-rowcount', `${records + 1}`, { timeout: 60_000 });
    const line = await scrolling(bench, app.records, `${figure(records)} records`);
    await app.records.press('End');
    await expect(app.details).toContainText(`order-${records - 1}`);
    return line;
  } finally {
    await app.quit();
  }
}

/** Searches both lists for the last key, as the window does, and then opens and follows that record. */
async function longestStall(bench: Bench, file: string, records: number): Promise<Line> {
  const source = await openFile(file, { changed: () => {} });
  await source.settled();
  const { capture } = source;
  const query = { filter: `key == order-${records - 1}` };
  const stalls = await repeat(bench, async () => {
    const [lists, frames] = [new RecordLists(capture), new RowQueries(capture)];
    const delays = monitorEventLoopDelay({ resolution: 1 });
    delays.enable();
    await sleep(10);
    while (frames.list(query).searched < 1) await nextTurn();
    while (lists.page(query, 0, 0).searched < 1) await nextTurn();
    const [place] = lists.page(query, 0, 1).records;
    if (!place || !(await lists.found(place)) || !(await lists.follow(place)))
      throw new Error('The last record was not found');
    await sleep(10);
    delays.disable();
    return delays.max / 1e6;
  });
  await source.close();
  return {
    work: `Finding and following one of ${figure(records)} records in a single Fetch: the engine's longest pause`,
    kaftap: spread(stalls, 'ms'),
    target: `at most ${MAX_STALL_MS} ms`,
    met: median(stalls) <= MAX_STALL_MS,
  };
}

export async function* records(bench: Bench): AsyncGenerator<Line> {
  const stopLab = await setUpLab();
  try {
    const lab = attachLab();
    const [broker, topic, count] = [
      lab.address('plaintext'),
      await lab.createTopic('orders'),
      bench.scaled(RECORDS),
    ];
    const input = Array.from({ length: count }, (_, id) => order(id)).join('');
    const batching = ['-z', 'lz4', '-X', `batch.num.messages=${RECORDS_PER_BATCH}`];
    await run('kcat', ['-P', '-b', broker, '-t', topic, '-K', '\t', ...batching], { input });

    const id = count - 1;
    const grep = (address: string, settings: string[] = []): string[] => [
      '-c',
      `kcat -C -q -b ${address} -t ${topic} -o beginning -c ${count} -K ' ' ${[...QUICK_KCAT, ...settings].join(' ')} | grep '^order-${id} '`,
    ];
    const file = `${FOLDER}/records.kaftap`;
    const record = async (settings?: string[]): Promise<void> => {
      const options = ['--target', broker, '--listen', '127.0.0.1:0', '--write', file];
      const proxy = startProcess(process.execPath, [CLI, 'proxy', ...options]);
      const [address] = await proxy.waitFor(/(?<=listening on )\S+:\d+(?=\s)/);
      await secondsToFind(id, 'sh', grep(address, settings)).finally(() => proxy.stop('SIGINT'));
    };
    await record();

    const [kaftap, beside] = await interleave(
      bench,
      () =>
        secondsToFind(id, process.execPath, [
          CLI,
          'show',
          file,
          '--records',
          '--filter',
          `key == order-${id}`,
        ]),
      () => secondsToFind(id, 'sh', grep(broker)),
    );
    const work = `\`show --records\`, one key among ${figure(count)} LZ4 records`;
    yield compare({ work, unit: 's', kaftap, peer: 'kcat and grep', beside, target: ['at most', 1] });
    yield await indexMemory(file, count);
    yield await scrollRecords(bench, file, count);
    rmSync(file);

    await record(ONE_FETCH);
    yield await longestStall(bench, file, count);
    rmSync(file);
  } finally {
    await stopLab();
  }
}
