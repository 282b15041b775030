import { memo, type ReactNode } from 'react';
import { NO_CONNECTION, type Row, type RowQuery } from '../../../shared/describe/rows.ts';
import { offerRowFilters } from '../../components/filter/filter-by-this.ts';
import { Cells, ListGrid } from '../../components/list/list-grid.tsx';
import type { ListSource } from '../../components/list/list-source.ts';
import { useListRows } from '../../components/list/use-list-rows.ts';
import { NoFrames } from '../../components/no-frames.tsx';
import { engine } from '../../state/engine/connection.ts';
import { selectRow, useSelection } from '../../state/selection.ts';
import { COLUMNS } from './columns.tsx';
import { copyAsText } from './detail/commands.ts';

/** A frame that the list hides has the place of its request or response. */
async function position(query: RowQuery, row: number): Promise<number | null> {
  const own = await engine.position(query, row);
  if (own !== null) return own;
  const detail = await engine.rowDetail(row);
  return detail?.kind === 'frame' && detail.partner ? engine.position(query, detail.partner.row) : null;
}

export const FRAMES: ListSource<Row, number> = {
  page: (query, start, count) => engine.rows(query, start, count),
  position,
  placeOf: ({ row }) => row,
  selected: () => useSelection.getState().row,
  select: selectRow,
  copySelected: copyAsText.run,
};

const FrameCells = memo(
  ({ row }: { row: Row | undefined }): ReactNode => (
    <Cells
      columns={COLUMNS}
      item={row}
      onMenu={(item, point, column) => offerRowFilters(item.row, point, column)}
    />
  ),
  // Each page brings a new copy of a row. Only its summary can change, when a user name in it is masked.
  (before, now) => before.row?.row === now.row?.row && before.row?.summary === now.row?.summary,
);

/** Give it a new `key` with each new query. */
export function FrameList({ query }: { query: RowQuery }): ReactNode {
  const selected = useSelection((state) => state.row);
  return (
    <ListGrid
      label="Frames"
      columns={COLUMNS}
      rows={useListRows(FRAMES, query, selected)}
      cells={(row) => <FrameCells row={row} />}
      isSelected={({ row }) => row === selected}
      isMarker={({ connection }) => connection === NO_CONNECTION}
      empty={<NoFrames />}
    />
  );
}
