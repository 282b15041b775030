import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const kept = new Set<string>();

process.once('exit', () => {
  for (const path of kept) removeTemporaryLog(path);
});

/** A path for a log that is not to outlive the program. */
export function temporaryLogPath(folder: string = tmpdir()): string {
  const path = join(folder, `unsaved-${process.pid}-${randomBytes(6).toString('hex')}.kaftap`);
  kept.add(path);
  return path;
}

/** Leaves alone any path that did not come from `temporaryLogPath`. */
export function removeTemporaryLog(path: string): void {
  if (kept.delete(path)) rmSync(path, { force: true });
}
