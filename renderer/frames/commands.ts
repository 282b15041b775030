import { flushSync } from 'react-dom';
import { currentCapture } from '../capture/store.ts';
import type { Command } from '../commands/command.ts';
import { showView } from '../shell/view-store.ts';
import { setFollowing } from './store.ts';

export const followTail: Command = {
  id: 'follow-tail',
  title: 'Follow Newest Frames',
  menu: 'Go',
  shortcut: 'CmdOrCtrl+Shift+F',
  enabled: () => currentCapture() !== null,
  run: () => setFollowing(true),
};

export const resizeColumns: Command = {
  id: 'resize-columns',
  title: 'Resize Columns with Tab and Arrows',
  menu: 'View',
  enabled: followTail.enabled,
  run() {
    flushSync(() => showView('frames'));
    document.querySelector<HTMLElement>('.column-resizer')?.focus();
  },
};
