import { flushSync } from 'react-dom';
import { hasCapture, isRecording, latestCapture } from '../../state/capture.ts';
import type { Clearing } from '../../state/clearing.ts';
import type { Command } from '../../state/command.ts';
import { engine } from '../../state/engine/connection.ts';
import { setFilter, showList } from '../../state/filter.ts';
import { useListBounds } from '../../state/list-bounds.ts';
import { showNote } from '../../state/messages.ts';
import { showView, useView } from '../../state/navigation.ts';
import { selectRow, selectScope, useSelection } from '../../state/selection.ts';
import { offerSelectedRecordFilters } from '../records/record-filters.ts';
import { copyAsHex, copyAsJson, copyAsText, goToPartner } from './detail/commands.ts';
import { offerFieldFilters } from './detail/field-filters.ts';
import { useDetail } from './detail/store.ts';
import { FILTER_INPUT_ID } from './filter/filter-bar.tsx';
import { offerRowFilters, pointAtFocus } from './filter/filter-by-this.ts';
import { currentRowQuery, setFollowing } from './store.ts';

const editFilter: Command = {
  id: 'edit-filter',
  title: 'Filter Frames',
  menu: 'Edit',
  shortcut: 'CmdOrCtrl+F',
  enabled: hasCapture,
  run() {
    flushSync(showList);
    const input = document.querySelector<HTMLInputElement>(`#${FILTER_INPUT_ID}`);
    input?.focus();
    input?.select();
  },
};

const filterByThis: Command = {
  id: 'filter-by-this',
  title: 'Filter by This Frame or Field',
  menu: 'Edit',
  shortcut: 'CmdOrCtrl+G',
  enabled: () => useSelection.getState().row !== null,
  async run() {
    const [{ row }, { path }] = [useSelection.getState(), useDetail.getState()];
    const inList = document.activeElement?.getAttribute('role') === 'grid';
    if (useView.getState().view === 'records') await offerSelectedRecordFilters(pointAtFocus());
    else if (path !== null && !inList) await offerFieldFilters(path, pointAtFocus());
    else if (row !== null) await offerRowFilters(row, pointAtFocus());
  },
};

const clearFilter: Command = {
  id: 'clear-filter',
  title: 'Clear the Filter',
  menu: 'Edit',
  enabled: hasCapture,
  run: () => setFilter(''),
};

const showAllTraffic: Command = {
  id: 'show-all-traffic',
  title: 'All Traffic',
  menu: 'Go',
  shortcut: 'CmdOrCtrl+Shift+A',
  enabled: hasCapture,
  run: () => selectScope({}),
};

export const followTail: Command = {
  id: 'follow-tail',
  title: 'Follow Newest Frames',
  menu: 'Go',
  shortcut: 'CmdOrCtrl+Shift+F',
  enabled: hasCapture,
  run: () => setFollowing(true),
};

const resizeColumns: Command = {
  id: 'resize-columns',
  title: 'Resize Columns with Tab and Arrows',
  menu: 'View',
  enabled: hasCapture,
  run() {
    flushSync(showList);
    document.querySelector<HTMLElement>('.column-resizer')?.focus();
  },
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

const previousError: Command = {
  id: 'previous-error',
  title: 'Previous Error',
  menu: 'Go',
  shortcut: 'Shift+F8',
  enabled: hasCapture,
  run: () => goToError(-1),
};

/** In menu order. */
export const FRAME_COMMANDS: Command[] = [
  copyAsJson,
  copyAsHex,
  copyAsText,
  editFilter,
  filterByThis,
  clearFilter,
  togglePause,
  clearList,
  undoClear,
  nextError,
  previousError,
  goToPartner,
  followTail,
  showAllTraffic,
  resizeColumns,
];
