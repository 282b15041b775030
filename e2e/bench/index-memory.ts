// Prints what the index of a capture's records costs: the memory that is freed when it is dropped. It is a process
// of its own, as a collection in the benchmark's also frees what earlier rows left.
import { FrameBatches } from '../../main/capture/frame-batches.ts';
import { openFile } from '../../main/engine/opened-file.ts';
import { RecordIndex } from '../../main/records/record-index.ts';

export interface IndexMemory {
  listed: number;
  batches: number;
  bytes: number;
}

const MEASURED_INDEXES = 4;

function used(): number {
  if (!gc) throw new Error('Run this with --expose-gc');
  // The second collection waits for the buffers that the first one freed.
  gc();
  gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

const source = await openFile(process.argv[2] ?? '', { changed: () => {} });
await source.settled();
const { capture } = source;

function countBatches(): number {
  let batches = 0;
  for (let row = 0; row < capture.index.rows; row++)
    for (const { batch } of new FrameBatches(capture, row).batches()) batches += Math.sign(batch.count);
  return batches;
}

function fullIndex(): RecordIndex {
  const index = new RecordIndex(capture, {});
  while (index.page(0, 0).searched < 1);
  return index;
}

const batches = countBatches();
const indexes = Array.from({ length: MEASURED_INDEXES }, fullIndex);
const listed = Math.min(...indexes.map((index) => index.page(0, 0).total));
// Nothing else runs between the two readings.
const held = used();
indexes.length = 0;
const bytes = (held - used()) / MEASURED_INDEXES;
console.log(JSON.stringify({ listed, batches, bytes } satisfies IndexMemory));
await source.close();
