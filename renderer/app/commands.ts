import { create } from 'zustand';
import {
  addKeyLog,
  copyAddress,
  newCapture,
  openCapture,
  saveCapture,
  stopProxy,
  tryDemo,
} from '../state/capture-commands.ts';
import type { Command } from '../state/command.ts';
import { chooseSchemas } from '../state/decoding.ts';
import { makeThisFail, toggleFaults } from '../state/faults.ts';
import { checkLogin } from '../state/forms/check-actions.ts';
import { changeOptions, resumeProxy } from '../state/forms/proxy-actions.ts';
import { exportCapture } from '../views/export/export-dialog.tsx';
import { nextPane, previousPane, toggleSidebar, viewCommand } from './layout-commands.ts';
import { runAgain } from './run-again.ts';
import { THEME_COMMANDS } from './theme-commands.ts';
import { VIEWS } from './views.ts';

export const useCommandDialog = create<{ shown: 'palette' | 'shortcuts' | null }>(() => ({ shown: null }));

export function closeCommandDialog(): void {
  useCommandDialog.setState({ shown: null });
}

export const showPalette: Command = {
  id: 'show-palette',
  title: 'Commands…',
  menu: 'View',
  shortcut: 'CmdOrCtrl+K',
  run: () => useCommandDialog.setState({ shown: 'palette' }),
};

const showShortcuts: Command = {
  id: 'show-shortcuts',
  title: 'Keyboard Shortcuts',
  menu: 'View',
  shortcut: 'CmdOrCtrl+/',
  run: () => useCommandDialog.setState({ shown: 'shortcuts' }),
};

const ofViews = VIEWS.flatMap(({ commands }) => commands);

/** In menu order. The View menu starts with the tabs, so the views' own entries for it come later. */
const OF_EVERY_FRONT: Command[] = [
  newCapture,
  openCapture,
  addKeyLog,
  tryDemo,
  saveCapture,
  exportCapture,
  ...ofViews.filter(({ menu }) => menu !== 'View'),
  copyAddress,
  changeOptions,
  toggleFaults,
  makeThisFail,
  checkLogin,
  chooseSchemas,
  runAgain,
  stopProxy,
  resumeProxy,
  nextPane,
  previousPane,
  ...VIEWS.map(viewCommand),
  toggleSidebar,
  ...ofViews.filter(({ menu }) => menu === 'View'),
  showPalette,
  showShortcuts,
];

/** A browser opens or closes a tab or window on these, and never gives them to the page. */
const RESERVED_BY_BROWSERS = /^CmdOrCtrl\+(Shift\+)?[NTW]$/;

function inBrowser(command: Command): Command {
  return RESERVED_BY_BROWSERS.test(command.shortcut ?? '') ? { ...command, shortcut: undefined } : command;
}

export const COMMANDS: Command[] = window.kaftap
  ? OF_EVERY_FRONT
  : [...OF_EVERY_FRONT.map(inBrowser), ...THEME_COMMANDS];
