import { create } from 'zustand';
import type { RowQuery } from '../../shared/api/rows.ts';
import { resetWithCapture } from './store.ts';

/** What the user is looking at. All views share it. */
interface Selection {
  scope: Pick<RowQuery, 'client' | 'connection'>;
  /** A `Row.row`. */
  row: number | null;
}

export const useSelection = create<Selection>(() => ({ scope: {}, row: null }));
resetWithCapture(useSelection);

export function selectScope(scope: Selection['scope']): void {
  useSelection.setState({ scope });
}

export function selectRow(row: number | null): void {
  useSelection.setState({ row });
}
