import { selectScope } from '../capture/selection.ts';
import { hasCapture } from '../capture/store.ts';
import type { Command } from '../commands/command.ts';

export const showAllTraffic: Command = {
  id: 'show-all-traffic',
  title: 'All Traffic',
  menu: 'Go',
  shortcut: 'CmdOrCtrl+Shift+A',
  enabled: hasCapture,
  run: () => selectScope({}),
};
