import { create } from 'zustand';
import type { RowQuery } from '../../shared/describe/rows.ts';
import { resetWithCapture } from './store.ts';

/** What the user is looking at. All views share it. */
interface Selection {
  scope: Pick<RowQuery, 'client' | 'connection'>;
  /** A `Row.row`. */
  row: number | null;
}

export const useSelection = create<Selection>(() => ({ scope: {}, row: null }));
resetWithCapture(useSelection);

/** The selected row stays only on the way out to all traffic, where it is then seen among the rest. */
export function selectScope(scope: Selection['scope']): void {
  const all = scope.client === undefined && scope.connection === undefined;
  useSelection.setState(({ row }) => ({ scope, row: all ? row : null }));
}

export function selectRow(row: number | null): void {
  useSelection.setState({ row });
}
