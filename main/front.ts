// What the desktop app and the web server do alike. Each is a *front*: it shows the window, and connects it to the
// engine.
import type { EngineApi, Outcome } from '../shared/api/engine.ts';
import type { ExportRequest } from '../shared/api/export.ts';
import type { NamedCapture } from '../shared/api/named-capture.ts';
import type { CaptureStatus } from '../shared/api/status.ts';

const MAX_RECENT = 6;

export function withRecent(newest: string, recent: string[]): string[] {
  return [...new Set([newest, ...recent])].slice(0, MAX_RECENT);
}

/** The name to offer when saving. What is saved is a `.kaftap` file, whatever was opened. */
export function newCaptureName(capture: CaptureStatus | null): string {
  const stamp = new Date().toISOString().slice(0, 19).replaceAll(':', '-');
  return `${capture?.name?.replace(/\.[^.]*(\.gz)?$/i, '') ?? `capture-${stamp}`}.kaftap`;
}

/** An anonymized export does not take over the capture's name, which may tell whose it is. */
export function newExportName(capture: CaptureStatus | null, { form, anonymize }: ExportRequest): string {
  return newCaptureName(anonymize ? null : capture).replace(
    /\.kaftap$/,
    `-${anonymize ? 'anonymized' : 'export'}.${form}`,
  );
}

export function newRecordsName(capture: CaptureStatus | null): string {
  return newCaptureName(capture).replace(/\.kaftap$/, '-records.jsonl');
}

/**
 * Saves a capture that is about to be closed, and stops its proxy so that the file lacks nothing. The proxy
 * stops only after a first `save` has worked: one that fails or is cancelled leaves it running. `save` is
 * called again if traffic came in between.
 */
export async function saveAndStop(
  engine: Pick<EngineApi, 'settledStatus' | 'stopProxy'>,
  capture: NamedCapture,
  save: () => Promise<Outcome>,
): Promise<Outcome> {
  const saved = await save();
  if (!saved.ok) return saved;
  const stopped = await engine.stopProxy(capture);
  if (!stopped.ok) return stopped;
  return (await engine.settledStatus()).capture?.unsaved ? save() : saved;
}

/**
 * Call before the user picks a file that will take the capture's place. If nothing is unsaved now, they were
 * asked nothing, so the function returned refuses to `open` once traffic has come in the meantime.
 */
export async function guardNewTraffic(
  engine: Pick<EngineApi, 'settledStatus'>,
): Promise<(open: () => Promise<Outcome>) => Promise<Outcome>> {
  const isUnsaved = async (): Promise<boolean> => (await engine.settledStatus()).capture?.unsaved ?? false;
  const asked = await isUnsaved();
  const message = 'Traffic arrived while you chose the file, and is not saved. Open the file again.';
  return async (open) => (!asked && (await isUnsaved()) ? { ok: false, message } : open());
}
