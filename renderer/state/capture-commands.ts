import { clientAddress } from '../../shared/api/client-address.ts';
import type { Outcome } from '../../shared/api/engine.ts';
import { clientsCutOff, lossesOnClose } from '../../shared/api/losses.ts';
import { type NamedCapture, named, ORDER_LAPSED } from '../../shared/api/named-capture.ts';
import {
  currentCapture,
  hasCapture,
  isProxying,
  isRecording,
  latestCapture,
  shownCapture,
} from './capture.ts';
import type { Command } from './command.ts';
import { engine, host } from './engine/connection.ts';
import { askQuestion, copyText, dismissError, showError, showWritten } from './messages.ts';

/** A success takes down the error of an earlier try. Null stands for a cancelled one. */
export function showRefusal(outcome: Outcome | null): void {
  if (outcome?.ok) dismissError();
  else if (outcome) showError(outcome.message);
}

/** Shows how a save went, and returns whether it worked. Null stands for a cancelled one. */
export function reportSave(outcome: Outcome | null, done = 'Capture saved'): boolean {
  if (outcome?.ok)
    showWritten(window.kaftap ? done : 'Sent to the browser: check your downloads', outcome.warning);
  showRefusal(outcome);
  return outcome?.ok === true;
}

/**
 * Call before anything that replaces or closes the capture. It asks only when something would be lost, going
 * by the engine's status, because the window's copy is out of date after a dropped WebSocket.
 */
export async function mayCloseCapture(id: NamedCapture, title: string): Promise<boolean> {
  const capture = await latestCapture();
  if (named(capture) !== id) {
    showError(ORDER_LAPSED);
    return false;
  }
  const losses = lossesOnClose(capture);
  if (losses.length === 0) return true;
  const choices = capture?.unsaved ? ['Don’t save', 'Save…'] : ['Continue'];
  const choice = await askQuestion({ title, detail: losses.join(' '), choices });
  if (choice === 'Save…') return reportSave(await host.chooseSaveAndStop(id));
  // That question named no unsaved traffic, but some may have come while it was open.
  if (choice === 'Continue' && (await latestCapture())?.unsaved) return mayCloseCapture(id, title);
  return choice !== null;
}

export const newCapture: Command = {
  id: 'new-capture',
  title: 'New Capture',
  menu: 'File',
  shortcut: 'CmdOrCtrl+N',
  enabled: hasCapture,
  async run() {
    const capture = shownCapture();
    if (await mayCloseCapture(capture, 'Close this capture?'))
      showRefusal(await engine.closeCapture(capture));
  },
};

export const openCapture: Command = {
  id: 'open-capture',
  title: 'Open Capture…',
  menu: 'File',
  shortcut: 'CmdOrCtrl+O',
  async run() {
    const capture = shownCapture();
    if (await mayCloseCapture(capture, 'Open another capture?'))
      showRefusal(await host.chooseAndOpen(capture));
  },
};

export const addKeyLog: Command = {
  id: 'add-key-log',
  title: 'Add a Key Log…',
  menu: 'File',
  enabled: () => currentCapture()?.takesKeyLog === true,
  run: async () => showRefusal(await host.chooseKeyLog(shownCapture())),
};

export const saveCapture: Command = {
  id: 'save-capture',
  title: 'Save Capture…',
  menu: 'File',
  shortcut: 'CmdOrCtrl+S',
  enabled: () => currentCapture()?.loading === null,
  run: async () => reportSave(await host.chooseAndSave(shownCapture())),
};

export const stopProxy: Command = {
  id: 'stop-proxy',
  title: 'Stop',
  menu: 'Capture',
  shortcut: 'CmdOrCtrl+.',
  enabled() {
    const run = currentCapture()?.run;
    return run ? run.running && run.kind !== 'terminal' : isRecording();
  },
  async run() {
    const id = shownCapture();
    if (currentCapture()?.run?.kind === 'command') return showRefusal(await engine.stopCommand(id));
    const capture = await latestCapture();
    const detail = named(capture) === id && clientsCutOff(capture);
    if (detail && !(await askQuestion({ title: 'Stop the proxy?', detail, choices: ['Stop'] }))) return;
    showRefusal(await engine.stopProxy(id));
  },
};

export const copyAddress: Command = {
  id: 'copy-address',
  title: 'Copy Address for Clients',
  menu: 'Capture',
  shortcut: 'CmdOrCtrl+Shift+L',
  enabled: () => isProxying(),
  async run() {
    const setup = currentCapture()?.setup;
    if (setup) await copyText(clientAddress(setup), clientAddress(setup));
  },
};

export const tryDemo: Command = {
  id: 'try-demo',
  title: 'Try a Demo',
  menu: 'File',
  async run() {
    const capture = shownCapture();
    if (await mayCloseCapture(capture, 'Start the demo?')) showRefusal(await engine.startDemo(capture));
  },
};
