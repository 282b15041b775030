// Unsaved traffic lives in a file that a clean exit removes. Only one Kaftap uses the folder at a time, so
// whatever is in it at the start was left by a crash.

import { mkdirSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { type BrowserWindow, dialog } from 'electron';
import { type NamedCapture, named } from '../../shared/api/named-capture.ts';
import type { CaptureStatus } from '../../shared/api/status.ts';
import { counted, printable } from '../../shared/format.ts';
import type { CaptureFiles } from './capture-files.ts';
import type { DesktopEngine } from './engine-client.ts';

/** Makes the folder if need be. */
export function leftovers(folder: string): string[] {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return readdirSync(folder).map((name) => join(folder, name));
}

async function loaded(engine: DesktopEngine): Promise<CaptureStatus | null> {
  let status = await engine.nextStatus(-1);
  while (status.capture && status.capture.loading !== null) status = await engine.nextStatus(status.revision);
  return status.capture;
}

/** An imported pcap has no setup, and its original is still there. */
function worthKeeping({ setup, connections }: CaptureStatus): boolean {
  return !!setup && !setup.options.replay && connections > 0;
}

async function ask(window: BrowserWindow, capture: CaptureStatus): Promise<'save' | 'discard' | 'later'> {
  const targets = printable(capture.setup?.targets.join(', ') ?? '');
  const since = new Date(capture.startedAt ?? 0).toLocaleString();
  const { response } = await dialog.showMessageBox(window, {
    type: 'question',
    message: 'Kaftap ended before this capture was saved',
    detail: `It holds ${counted(capture.frames, 'frame')} of traffic to ${targets}, from ${since}.`,
    buttons: ['Save…', 'Discard', 'Ask Next Time'],
    cancelId: 2,
    noLink: true,
  });
  return (['save', 'discard'] as const)[response] ?? 'later';
}

/** Opens each leftover capture, and asks whether to save it. One that is saved stays open. */
export async function offerRecovery(
  window: BrowserWindow,
  engine: DesktopEngine,
  files: CaptureFiles,
  paths: string[],
): Promise<void> {
  let shown: NamedCapture = null;
  for (const path of paths) {
    // A file that does not open may be a newer Kaftap's, so it is left alone.
    if (!(await engine.openCapture(path, shown)).ok) continue;
    const capture = await loaded(engine);
    // At any wait, the user may start or open something else. The leftovers then stay for the next time.
    if (capture?.name !== basename(path)) return;
    const isShown = async (): Promise<boolean> => (await engine.nextStatus(-1)).capture?.id === capture.id;
    const answer = worthKeeping(capture) ? await ask(window, capture) : 'discard';
    const saved = answer === 'save' && (await isShown()) ? await files.saveOrSayWhy(capture.id) : undefined;
    if (!(await isShown())) return;
    await (saved ? engine.openCapture(saved, capture.id) : engine.closeCapture(capture.id));
    shown = saved ? named((await engine.nextStatus(-1)).capture) : null;
    if (saved || answer === 'discard') await rm(path, { force: true });
  }
}
