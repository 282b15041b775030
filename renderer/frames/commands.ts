import { currentCapture } from '../capture/store.ts';
import type { Command } from '../commands/command.ts';
import { setFollowing } from './store.ts';

export const followTail: Command = {
  id: 'follow-tail',
  title: 'Follow Newest Frames',
  menu: 'Go',
  shortcut: 'CmdOrCtrl+Shift+F',
  enabled: () => currentCapture() !== null,
  run: () => setFollowing(true),
};
