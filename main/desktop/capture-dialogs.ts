// The native dialogs. With the command line, they are the only source of a path.
import { type BrowserWindow, dialog } from 'electron';
import type { Outcome } from '../../shared/api/engine.ts';
import { lossesOnClose } from '../../shared/api/losses.ts';
import type { DesktopEngine } from './engine-client.ts';

const CAPTURES = { name: 'Kaftap captures', extensions: ['kaftap'] };

export async function chooseAndOpen(window: BrowserWindow, engine: DesktopEngine): Promise<Outcome | null> {
  const { filePaths } = await dialog.showOpenDialog(window, {
    title: 'Open a capture',
    properties: ['openFile'],
    filters: [CAPTURES, { name: 'All files', extensions: ['*'] }],
  });
  const [path] = filePaths;
  return path ? engine.openCapture(path) : null;
}

export async function chooseAndSave(window: BrowserWindow, engine: DesktopEngine): Promise<Outcome | null> {
  const { capture } = await engine.nextStatus(-1);
  const stamp = new Date().toISOString().slice(0, 19).replaceAll(':', '-');
  const { filePath } = await dialog.showSaveDialog(window, {
    title: 'Save the capture',
    defaultPath: capture?.name ?? `capture-${stamp}.kaftap`,
    properties: ['showOverwriteConfirmation', 'createDirectory'],
    filters: [CAPTURES],
  });
  // The path is used as given, since the dialog asked about replacing that file and no other.
  return filePath ? engine.saveCapture(filePath, true) : null;
}

/** Asks natively, so that the question comes even when the page is frozen or gone. */
export async function mayCloseCapture(
  window: BrowserWindow,
  engine: DesktopEngine,
  action: 'Quit' | 'Open',
): Promise<boolean> {
  const capture = await engine.nextStatus(-1).then(
    (status) => status.capture,
    () => null,
  );
  const losses = lossesOnClose(capture);
  if (losses.length === 0) return true;
  const buttons = capture?.unsaved ? ['Save…', `${action} without Saving`, 'Cancel'] : [action, 'Cancel'];
  const { response } = await dialog.showMessageBox(window, {
    type: 'warning',
    message: action === 'Quit' ? 'Quit Kaftap?' : 'Open another capture?',
    detail: losses.join(' '),
    buttons,
    cancelId: buttons.length - 1,
    noLink: true,
  });
  if (buttons[response] !== 'Save…') return buttons[response] !== 'Cancel';
  const saved = await chooseAndSave(window, engine);
  if (saved?.ok === false) dialog.showErrorBox('The capture was not saved', saved.message);
  return saved?.ok === true;
}
