import { copyAddress, newCapture, openCapture, saveCapture, stopProxy } from '../capture/commands.ts';
import { showAllTraffic } from '../connections/commands.ts';
import { goToPartner } from '../detail/commands.ts';
import { followTail } from '../frames/commands.ts';
import type { Command } from './command.ts';

/** In menu order. */
export const COMMANDS: Command[] = [
  newCapture,
  openCapture,
  saveCapture,
  copyAddress,
  stopProxy,
  goToPartner,
  followTail,
  showAllTraffic,
];
