import { closeSync, ftruncateSync, mkdtempSync, openSync, readFileSync, rmSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { listClients } from '../../shared/diagnosis/diagnoser/client-list.ts';
import { diagnose } from '../../shared/diagnosis/diagnoser/diagnose.ts';
import { fuzz } from '../testing/fuzz.ts';
import { loadRecordings, writeCapture } from '../testing/recordings.ts';
import { Capture } from './capture.ts';
import { FILE_HEADER_BYTES } from './format.ts';
import { LogReader } from './log-reader.ts';
import { rowAt, rowDetail } from './rows.ts';

const folder = mkdtempSync(join(tmpdir(), 'kaftap-test-'));
const path = join(folder, 'damaged.kaftap');
const file = openSync(path, 'w');
afterAll(() => {
  closeSync(file);
  rmSync(folder, { recursive: true });
});

/** Each capture as its header and its entries. */
const captures = await Promise.all(
  loadRecordings().map(async (recording) => {
    await writeCapture(join(folder, recording.name), [recording]);
    const bytes = readFileSync(join(folder, recording.name));
    const parts = [bytes.subarray(0, FILE_HEADER_BYTES)];
    for (let at = FILE_HEADER_BYTES; at < bytes.length; at += parts.at(-1).length)
      parts.push(bytes.subarray(at, at + bytes.readUInt32LE(at)));
    return parts;
  }),
);

fuzz('opens, diagnoses and shows a damaged capture', (random) => {
  const parts = [...random.pick(captures)];
  const at = 1 + random.below(parts.length - 1);
  const kind = random.below(8);
  if (kind === 0) parts.splice(at, 1);
  else if (kind === 1) parts.splice(at, 0, random.pick(random.pick(captures).slice(1)));
  else parts[at] = random.mutate(parts[at]);
  // Mostly the entry's length is put right again, so that what follows it is read too.
  if (kind > 2 && parts[at].length > 4) parts[at].writeUInt32LE(parts[at].length);
  const bytes = Buffer.concat(parts);
  writeSync(file, bytes, 0, bytes.length, 0);
  ftruncateSync(file, bytes.length);

  const capture = new Capture(new LogReader(path));
  try {
    while (capture.readOn(bytes.length) === 'more');
    diagnose(capture.diagnoser);
    listClients(capture.diagnoser);
    // The `open` and `connected` events are not rows.
    const row = Math.max(0, Math.min(at - 3, capture.index.rows - 1));
    rowAt(capture, row);
    rowDetail(capture, row);
  } finally {
    capture.log.close();
  }
});
