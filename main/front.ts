// What the desktop and the web front do alike.
import type { ExportRequest } from '../shared/api/export.ts';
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
