// What the list of frames and the list of records both obey.
import { hasCapture, isRecording, latestCapture } from './capture.ts';
import type { Command } from './command.ts';
import { engine } from './engine/connection.ts';
import { setFollowing } from './list.ts';
import { useListBounds } from './list-bounds.ts';
import { useSelection } from './selection.ts';

export const followTail: Command = {
  id: 'follow-tail',
  title: 'Follow Newest Frames',
  menu: 'Go',
  shortcut: 'CmdOrCtrl+Shift+F',
  enabled: hasCapture,
  run: () => setFollowing(true),
};

export const togglePause: Command = {
  id: 'toggle-pause',
  title: 'Pause or Resume the List',
  menu: 'Capture',
  shortcut: 'CmdOrCtrl+P',
  enabled: () => isRecording() || useListBounds.getState().pausedAt !== null,
  async run() {
    const rows = (await latestCapture())?.rows ?? 0;
    useListBounds.setState(({ pausedAt }) => ({ pausedAt: pausedAt === null ? rows : null }));
  },
};

export const clearList: Command = {
  id: 'clear-list',
  title: 'Clear the Window',
  menu: 'Capture',
  shortcut: 'CmdOrCtrl+L',
  enabled: isRecording,
  async run() {
    const capture = await latestCapture();
    if (!capture) return;
    const { rows, frames } = capture;
    const connections = capture.connections - capture.openConnections;
    const cleared = { rows, frames, connections, attempt: await engine.startAttempt() };
    useSelection.setState({ scope: {}, row: null });
    useListBounds.setState({ cleared, pausedAt: null });
  },
};

export const undoClear: Command = {
  id: 'undo-clear',
  title: 'Show What Was Cleared',
  menu: 'Capture',
  enabled: () => useListBounds.getState().cleared !== null,
  run: () => useListBounds.setState({ cleared: null }),
};
