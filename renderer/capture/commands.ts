import { clientAddress } from '../../shared/api/client-address.ts';
import { clientsCutOff, lossesOnClose } from '../../shared/api/losses.ts';
import type { Command } from '../commands/command.ts';
import { askQuestion } from '../shell/question-store.ts';
import { copyText, showDone, showError } from '../shell/toast-store.ts';
import { engine, host } from '../transport/connection.ts';
import { currentCapture, hasCapture, isRecording } from './store.ts';

async function save(): Promise<boolean> {
  const outcome = await host.chooseAndSave();
  if (outcome?.ok) showDone('Capture saved');
  else if (outcome) showError(outcome.message);
  return outcome?.ok === true;
}

/** Call before anything that replaces or closes the capture. It asks only when something would be lost. */
export async function mayCloseCapture(title: string): Promise<boolean> {
  const capture = currentCapture();
  const losses = lossesOnClose(capture);
  if (losses.length === 0) return true;
  const choices = capture?.unsaved ? ['Don’t save', 'Save…'] : ['Continue'];
  const choice = await askQuestion({ title, detail: losses.join(' '), choices });
  return choice === 'Save…' ? save() : choice !== null;
}

export const newCapture: Command = {
  id: 'new-capture',
  title: 'New Capture',
  menu: 'File',
  shortcut: 'CmdOrCtrl+N',
  enabled: hasCapture,
  async run() {
    if (await mayCloseCapture('Close this capture?')) await engine.closeCapture();
  },
};

export const openCapture: Command = {
  id: 'open-capture',
  title: 'Open Capture…',
  menu: 'File',
  shortcut: 'CmdOrCtrl+O',
  async run() {
    if (!(await mayCloseCapture('Open another capture?'))) return;
    const outcome = await host.chooseAndOpen();
    if (outcome?.ok === false) showError(outcome.message);
  },
};

export const saveCapture: Command = {
  id: 'save-capture',
  title: 'Save Capture…',
  menu: 'File',
  shortcut: 'CmdOrCtrl+S',
  enabled: () => currentCapture()?.loading === null,
  run: save,
};

export const stopProxy: Command = {
  id: 'stop-proxy',
  title: 'Stop Proxy',
  menu: 'Capture',
  shortcut: 'CmdOrCtrl+.',
  enabled: isRecording,
  async run() {
    const detail = clientsCutOff(currentCapture());
    if (detail && !(await askQuestion({ title: 'Stop the proxy?', detail, choices: ['Stop'] }))) return;
    await engine.stopProxy();
  },
};

export const copyAddress: Command = {
  id: 'copy-address',
  title: 'Copy Address for Clients',
  menu: 'Capture',
  shortcut: 'CmdOrCtrl+Shift+L',
  enabled: isRecording,
  async run() {
    const setup = currentCapture()?.setup;
    if (setup) await copyText(clientAddress(setup), clientAddress(setup));
  },
};
