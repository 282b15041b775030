import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openCapture, testFolder } from '../testing/captures.ts';
import { loadRecording, writeCapture } from '../testing/recordings.ts';
import { FILE_HEADER_BYTES } from './format.ts';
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
