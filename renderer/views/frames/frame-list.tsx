// biome-ignore-all lint/a11y/useSemanticElements: a table element cannot be virtualised
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid holds the focus, by aria-activedescendant
import { memo, type ReactNode } from 'react';
import { NO_CONNECTION, type Row, type RowQuery } from '../../../shared/describe/rows.ts';
import { NoFrames } from '../../components/no-frames.tsx';
import { useCapture } from '../../state/capture.ts';
import { useSelection } from '../../state/selection.ts';
import { Failure, Loading } from '../../ui/placeholder.tsx';
import { VirtualScroller } from '../../ui/virtual-rows.tsx';
import { COLUMNS } from './columns.tsx';
import { offerRowFilters } from './filter/filter-by-this.ts';
import { FrameHeader } from './frame-header.tsx';
import { useColumnWidths } from './store.ts';
import { ROW_HEIGHT, useFrameRows } from './use-frame-rows.ts';

const DATED_WIDTH = 176;

const Cells = memo(
  ({ row, startedAt }: { row: Row | undefined; startedAt: number | null }): ReactNode =>
    COLUMNS.map(({ id, cell }) => (
      <div
        key={id}
        role="gridcell"
        className={`cell-${id}`}
        onContextMenu={(event) => {
          event.preventDefault();
          if (row) void offerRowFilters(row.row, event, id);
        }}
      >
        {row && cell(row, startedAt)}
      </div>
    )),
  // Each page brings a new copy of a row. Only its summary can change, when a user name in it is masked.
  (before, now) =>
    before.row?.row === now.row?.row &&
    before.row?.summary === now.row?.summary &&
    before.startedAt === now.startedAt,
);

/** Give it a new `key` with each new query. */
export function FrameList({ query }: { query: RowQuery }): ReactNode {
  const { page, virtual, rowAt, select, onKeyDown } = useFrameRows(query);
  const selected = useSelection((state) => state.row);
  const startedAt = useCapture(({ capture }) => (capture?.spansDays ? null : (capture?.startedAt ?? 0)));
  const { total, searched } = page.state === 'ready' ? page.value : { total: 0, searched: 1 };
  const active = virtual.indexes.find((position) => rowAt(position)?.row === selected);
  const { widths } = useColumnWidths();
  const style = Object.fromEntries(
    Object.entries({ ...widths, time: widths.time ?? (startedAt === null ? DATED_WIDTH : undefined) }).map(
      ([id, width]) => [`--${id}-width`, width && `${width}px`],
    ),
  );
  return (
    <div className="frame-list column" style={style}>
      <VirtualScroller
        rows={virtual}
        header={<FrameHeader />}
        role="grid"
        aria-label="Frames"
        aria-rowcount={total + 1}
        aria-activedescendant={active === undefined ? undefined : `frame-row-${active}`}
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        <div role="rowgroup">
          {virtual.indexes.map((position) => (
            <div
              key={position}
              id={`frame-row-${position}`}
              role="row"
              className="frame-row"
              data-marker={rowAt(position)?.connection === NO_CONNECTION || undefined}
              style={{ height: ROW_HEIGHT }}
              aria-rowindex={position + 2}
              aria-selected={position === active}
              onMouseDown={() => select(position)}
            >
              <Cells row={rowAt(position)} startedAt={startedAt} />
            </div>
          ))}
        </div>
      </VirtualScroller>
      {searched < 1 && (
        <progress className="frame-search" value={searched} aria-label="Searching the capture" />
      )}
      {total === 0 && (
        <div className="frame-list-cover">
          {page.state === 'failed' && (
            <Failure title="The frames could not be listed" message={page.message} />
          )}
          {(page.state === 'loading' || searched < 1) && <Loading />}
          {page.state === 'ready' && searched === 1 && <NoFrames />}
        </div>
      )}
    </div>
  );
}
