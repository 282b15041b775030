import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { expect, test } from 'vitest';
import { openCapture, testFolder } from '../testing/captures.ts';
import { loadRecording, writeCapture } from '../testing/recordings.ts';
import { entryLength, FILE_HEADER_BYTES, fileHeader, KIND } from './format.ts';
import { LogReader } from './log-reader.ts';

test('a closed log neither reads nor closes the file that has taken its descriptor', async () => {
  const path = join(testFolder(), 'login.kaftap');
  await writeCapture(path, [loadRecording('kafkajs-plain-ok')]);
  const closed = new LogReader(path);
  closed.close();
  const next = await openCapture(path);
  expect(() => closed.entryAt(FILE_HEADER_BYTES)).toThrow('The capture was closed');
  closed.close();
  expect(next.log.fileSize).toBe(next.log.scanned);
});

/** Entries of odd sizes, so that blocks end inside headers and bodies. A few are pieces, and a few span blocks. */
function entries() {
  return Array.from({ length: 40_000 }, (_, place) => {
    const large = place % 5000 === 4999;
    const entry = Buffer.alloc(large ? 700_000 + place : 5 + ((place * 7919) % 701), String(place));
    entry.writeUInt32LE(entry.length);
    entry[4] = large && place % 2000 === 999 ? KIND.piece : KIND.frame;
    return entry;
  });
}

test.each([0, 3, 400_000])('a scan visits every whole entry of a file cut by %i bytes', (cut) => {
  const written = [...entries(), Buffer.from([5, 0, 0, 0, KIND.frame])];
  const file = Buffer.concat([fileHeader(), ...written]);
  const path = join(testFolder(), 'entries.kaftap');
  const end = file.length - cut;
  writeFileSync(path, file.subarray(0, end));
  const log = new LogReader(path);
  const visited: number[] = [];
  const visit = (block, at, offset) =>
    visited.push(offset, crc32(block.bytes.subarray(at, at + entryLength(block, at)))) > 0;
  while (log.scan(end, visit) === 'more');
  log.close();
  let next = FILE_HEADER_BYTES;
  const expected = written.flatMap((entry) => {
    next += entry.length;
    return next > end || entry[4] === KIND.piece ? [] : [next - entry.length, crc32(entry)];
  });
  expect(visited).toEqual(expected);
});
