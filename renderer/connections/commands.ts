import { selectScope } from '../capture/selection.ts';
import { currentCapture } from '../capture/store.ts';
import type { Command } from '../commands/command.ts';

export const showAllTraffic: Command = {
  id: 'show-all-traffic',
  title: 'All Traffic',
  menu: 'Go',
  shortcut: 'CmdOrCtrl+Shift+A',
  enabled: () => currentCapture() !== null,
  run: () => selectScope({}),
};
