import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A global set-up for Vitest and Playwright alike, which keeps a suite out of the user's own folder. */
export default function useTemporaryUserFolder(): () => void {
  const folder = mkdtempSync(join(tmpdir(), 'kaftap-home-'));
  process.env.KAFTAP_HOME = folder;
  return () => rmSync(folder, { recursive: true, force: true });
}
