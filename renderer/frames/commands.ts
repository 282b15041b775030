import { flushSync } from 'react-dom';
import { selectRow, useSelection } from '../capture/selection.ts';
import { hasCapture, isRecording, latestCapture } from '../capture/store.ts';
import type { Command } from '../commands/command.ts';
import { showNote } from '../shell/toast-store.ts';
import { showView } from '../shell/view-store.ts';
import { engine } from '../transport/connection.ts';
import type { Clearing } from './clearing.ts';
import { currentRowQuery } from './query.ts';
import { useSpan } from './span.ts';
import { setFollowing } from './store.ts';

export const followTail: Command = {
  id: 'follow-tail',
  title: 'Follow Newest Frames',
  menu: 'Go',
  shortcut: 'CmdOrCtrl+Shift+F',
  enabled: hasCapture,
  run: () => setFollowing(true),
};

export const resizeColumns: Command = {
  id: 'resize-columns',
  title: 'Resize Columns with Tab and Arrows',
  menu: 'View',
  enabled: hasCapture,
  run() {
    flushSync(() => showView('frames'));
    document.querySelector<HTMLElement>('.column-resizer')?.focus();
  },
};

export const togglePause: Command = {
  id: 'toggle-pause',
  title: 'Pause or Resume the List',
  menu: 'Capture',
  shortcut: 'CmdOrCtrl+P',
  enabled: () => isRecording() || useSpan.getState().pausedAt !== null,
  async run() {
    const rows = (await latestCapture())?.rows ?? 0;
    useSpan.setState(({ pausedAt }) => ({ pausedAt: pausedAt === null ? rows : null }));
  },
};

export const clearList: Command = {
  id: 'clear-list',
  title: 'Clear the Window',
  menu: 'Capture',
  shortcut: 'CmdOrCtrl+L',
  enabled: isRecording,
  async run() {
    const { rows = 0, connections: lastConnection = 0 } = (await latestCapture()) ?? {};
    const [{ groups }, { findings }] = await Promise.all([engine.clients(), engine.diagnosis()]);
    const cleared: Clearing = {
      rows,
      lastConnection,
      openConnections: groups.flatMap(({ connections }) =>
        connections.flatMap(({ id, open }) => (open ? id : [])),
      ),
      findings: new Map(findings.map(({ key, connectionCount }) => [key, connectionCount])),
    };
    useSelection.setState({ scope: {}, row: null });
    useSpan.setState({ cleared, pausedAt: null });
  },
};

export const undoClear: Command = {
  id: 'undo-clear',
  title: 'Show What Was Cleared',
  menu: 'Capture',
  enabled: () => useSpan.getState().cleared !== null,
  run: () => useSpan.setState({ cleared: null }),
};

async function goToError(step: 1 | -1): Promise<void> {
  const from = useSelection.getState().row;
  const row = await engine.errorRow(currentRowQuery(), from, step);
  if (useSelection.getState().row !== from) return;
  if (row === null) {
    showNote(
      from === null ? 'No errors in this list' : `No ${step > 0 ? 'later' : 'earlier'} error in this list`,
    );
    return;
  }
  selectRow(row);
  showView('frames');
}

export const nextError: Command = {
  id: 'next-error',
  title: 'Next Error',
  menu: 'Go',
  shortcut: 'F8',
  enabled: hasCapture,
  run: () => goToError(1),
};

export const previousError: Command = {
  id: 'previous-error',
  title: 'Previous Error',
  menu: 'Go',
  shortcut: 'Shift+F8',
  enabled: hasCapture,
  run: () => goToError(-1),
};
