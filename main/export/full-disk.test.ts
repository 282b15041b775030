import { expect, test, vi } from 'vitest';
import { ScratchCapture } from '../capture/scratch-capture.ts';
import { findingsOf } from '../testing/captures.ts';
import { loadRecording, replay } from '../testing/recordings.ts';

vi.mock('node:fs', async (original) => ({
  ...(await original()),
  writev: (_file, _parts, _position, done) =>
    setImmediate(done, Object.assign(new Error(), { code: 'ENOSPC' })),
}));

test('the copy that a report is made from needs no room on the disk', async () => {
  const scratch = new ScratchCapture({ changed: () => {} });
  replay(loadRecording('java-plain-wrong-password'), scratch.recorder);
  await scratch.catchUp();
  expect(scratch.capture.log.fileSize).toBeLessThan(scratch.capture.log.scanned);
  expect(findingsOf(scratch.capture)).toMatchObject([{ rule: 'plain-rejected' }]);
  await scratch.close();
});
