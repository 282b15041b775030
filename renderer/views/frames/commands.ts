import { flushSync } from 'react-dom';
import { FILTER_INPUT_ID } from '../../components/filter/filter-bar.tsx';
import { offerRowFilters, pointAtFocus } from '../../components/filter/filter-by-this.ts';
import { offerSelectedRecordFilters } from '../../components/filter/record-filters.ts';
import { hasCapture } from '../../state/capture.ts';
import type { Command } from '../../state/command.ts';
import { engine } from '../../state/engine/connection.ts';
import { setFilter, showList } from '../../state/filter.ts';
import { currentRowQuery } from '../../state/list.ts';
import { clearList, followTail, togglePause, undoClear } from '../../state/list-commands.ts';
import { showNote } from '../../state/messages.ts';
import { showView, useView } from '../../state/navigation.ts';
import { selectRow, selectScope, useSelection } from '../../state/selection.ts';
import { copyAsHex, copyAsJson, copyAsText, goToPartner } from './detail/commands.ts';
import { offerFieldFilters } from './detail/field-filters.ts';
import { useDetail } from './detail/store.ts';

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
