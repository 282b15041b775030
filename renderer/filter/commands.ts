import { flushSync } from 'react-dom';
import { useSelection } from '../capture/selection.ts';
import { hasCapture } from '../capture/store.ts';
import type { Command } from '../commands/command.ts';
import { useDetail } from '../detail/store.ts';
import { showView } from '../shell/view-store.ts';
import { FILTER_INPUT_ID } from './filter-bar.tsx';
import { offerFieldFilters, offerRowFilters, pointAtFocus } from './filter-by-this.ts';
import { setFilter } from './store.ts';

export const editFilter: Command = {
  id: 'edit-filter',
  title: 'Filter Frames',
  menu: 'Edit',
  shortcut: 'CmdOrCtrl+F',
  enabled: hasCapture,
  run() {
    flushSync(() => showView('frames'));
    const input = document.querySelector<HTMLInputElement>(`#${FILTER_INPUT_ID}`);
    input?.focus();
    input?.select();
  },
};

export const filterByThis: Command = {
  id: 'filter-by-this',
  title: 'Filter by This Frame or Field',
  menu: 'Edit',
  shortcut: 'CmdOrCtrl+G',
  enabled: () => useSelection.getState().row !== null,
  async run() {
    const [{ row }, { path }] = [useSelection.getState(), useDetail.getState()];
    const inList = document.activeElement?.getAttribute('role') === 'grid';
    if (path !== null && !inList) await offerFieldFilters(path, pointAtFocus());
    else if (row !== null) await offerRowFilters(row, pointAtFocus());
  },
};

export const clearFilter: Command = {
  id: 'clear-filter',
  title: 'Clear the Filter',
  menu: 'Edit',
  enabled: hasCapture,
  run: () => setFilter(''),
};
