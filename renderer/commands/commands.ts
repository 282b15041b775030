import { copyAddress, newCapture, openCapture, saveCapture, stopProxy } from '../capture/commands.ts';
import { checkLogin } from '../check/actions.ts';
import { showAllTraffic } from '../connections/commands.ts';
import { copyAsHex, copyAsJson, copyAsText, goToPartner } from '../detail/commands.ts';
import { DIFF_COMMANDS } from '../diff/commands.ts';
import { exportCapture } from '../export/commands.ts';
import { clearFilter, editFilter, filterByThis } from '../filter/commands.ts';
import {
  clearList,
  followTail,
  nextError,
  previousError,
  resizeColumns,
  togglePause,
  undoClear,
} from '../frames/commands.ts';
import { nextPane, previousPane, toggleSidebar, viewCommand } from '../shell/commands.ts';
import { VIEWS } from '../shell/parts.ts';
import { tryDemo } from '../start/demo.ts';
import type { Command } from './command.ts';
import { showPalette, showShortcuts } from './store.ts';

/** In menu order. */
export const COMMANDS: Command[] = [
  newCapture,
  openCapture,
  tryDemo,
  saveCapture,
  exportCapture,
  copyAsJson,
  copyAsHex,
  copyAsText,
  editFilter,
  filterByThis,
  clearFilter,
  togglePause,
  clearList,
  undoClear,
  copyAddress,
  checkLogin,
  stopProxy,
  nextError,
  previousError,
  goToPartner,
  followTail,
  showAllTraffic,
  ...DIFF_COMMANDS,
  nextPane,
  previousPane,
  ...VIEWS.map(viewCommand),
  toggleSidebar,
  resizeColumns,
  showPalette,
  showShortcuts,
];
