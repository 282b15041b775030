import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileError } from '../system-error.ts';

/** A path for the file that leads hooks to this run, in a private folder that goes when Kaftap exits. */
export function temporaryChannelFile(): string {
  try {
    const folder = mkdtempSync(join(tmpdir(), 'kaftap-run-'));
    process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
    return join(folder, 'channel');
  } catch (error) {
    throw fileError(error, 'write to', tmpdir());
  }
}
