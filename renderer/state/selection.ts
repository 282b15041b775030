import { create } from 'zustand';
import type { RowDetail } from '../../shared/describe/frame-detail.ts';
import type { RowQuery } from '../../shared/describe/rows.ts';
import { resetWithCapture } from './capture.ts';
import type { Command } from './command.ts';
import { engine } from './engine/connection.ts';

/** What the user is looking at. All views share it. */
interface Selection {
  scope: Pick<RowQuery, 'client' | 'connection'>;
  /** A `Row.row`. */
  row: number | null;
}

export const useSelection = create<Selection>(() => ({ scope: {}, row: null }));
resetWithCapture(useSelection);

/** Picking a client or connection clears the selected row. Going back to all traffic keeps it. */
export function selectScope(scope: Selection['scope']): void {
  const all = scope.client === undefined && scope.connection === undefined;
  useSelection.setState(({ row }) => ({ scope, row: all ? row : null }));
}

export function selectRow(row: number | null): void {
  useSelection.setState({ row });
}

/** The `enabled` and `run` of a command that acts on the selected row. */
export function onSelectedRow(act: (detail: RowDetail) => unknown): Pick<Command, 'enabled' | 'run'> {
  return {
    enabled: () => useSelection.getState().row !== null,
    async run() {
      const { row } = useSelection.getState();
      const detail = row === null ? null : await engine.rowDetail(row);
      if (detail) await act(detail);
    },
  };
}
