// biome-ignore-all lint/a11y/useSemanticElements: a table element cannot be virtualised
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid holds the focus, by aria-activedescendant
import './list.css';
import type { MouseEvent, ReactNode } from 'react';
import { ALL_SEARCHED, unsearchedSentences } from '../../../shared/records/unsearched.ts';
import { useCapture } from '../../state/capture.ts';
import { useColumnWidths } from '../../state/list.ts';
import { Failure, Loading } from '../../ui/placeholder.tsx';
import { VirtualScroller } from '../../ui/virtual-rows.tsx';
import { ListHeader } from './list-header.tsx';
import type { Column } from './list-source.ts';
import { type ListRows, ROW_HEIGHT } from './use-list-rows.ts';

const DATED_WIDTH = 176;

function useStartedAt(): number | null {
  return useCapture(({ capture }) => (capture?.spansDays ? null : (capture?.startedAt ?? 0)));
}

interface CellsProps<Item> {
  columns: Column<Item>[];
  item: Item | undefined;
  onMenu(item: Item, event: MouseEvent, column: string): unknown;
}

export function Cells<Item>({ columns, item, onMenu }: CellsProps<Item>): ReactNode {
  const startedAt = useStartedAt();
  return columns.map(({ id, cell }) => (
    <div
      key={id}
      role="gridcell"
      className={`cell-${id}`}
      onContextMenu={(event) => {
        event.preventDefault();
        if (item) onMenu(item, event, id);
      }}
    >
      {item && cell(item, startedAt)}
    </div>
  ));
}

interface GridProps<Item> {
  label: 'Frames' | 'Records';
  columns: Column<Item>[];
  rows: ListRows<Item>;
  cells(item: Item | undefined): ReactNode;
  isSelected(item: Item): boolean;
  /** Whether the row divides the list, as a change of options does. */
  isMarker?(item: Item): boolean;
  /** Shown once a search has ended with nothing. */
  empty: ReactNode;
}

export function ListGrid<Item>(props: GridProps<Item>): ReactNode {
  const { label, columns, rows, cells, isSelected, isMarker, empty } = props;
  const { page, virtual, place, rowAt, select, onKeyDown } = rows;
  const { total = 0, searched = 1, unsearched = ALL_SEARCHED } = page.state === 'ready' ? page.value : {};
  const holds = (test: typeof isMarker, position: number): boolean | undefined => {
    const item = rowAt(position);
    return item !== undefined && test?.(item);
  };
  const active = virtual.indexes.find((position) => holds(isSelected, position));
  const { widths } = useColumnWidths();
  const dated = useStartedAt() === null;
  const style = Object.fromEntries(
    Object.entries({ ...widths, time: widths.time ?? (dated ? DATED_WIDTH : undefined) }).map(
      ([id, width]) => [`--${id}-width`, width && `${width}px`],
    ),
  );
  const doubts = unsearchedSentences(unsearched).join(' ');
  return (
    <>
      <div className="frame-list column" style={style}>
        <VirtualScroller
          rows={virtual}
          header={<ListHeader columns={columns} />}
          role="grid"
          aria-label={label}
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
                data-marker={holds(isMarker, position) || undefined}
                data-place={(position === place && active === undefined) || undefined}
                style={{ height: ROW_HEIGHT }}
                aria-rowindex={position + 2}
                aria-selected={position === active}
                onMouseDown={() => select(position)}
              >
                {cells(rowAt(position))}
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
              <Failure title={`The ${label.toLowerCase()} could not be listed`} message={page.message} />
            )}
            {(page.state === 'loading' || searched < 1) && <Loading />}
            {page.state === 'ready' && searched === 1 && empty}
          </div>
        )}
      </div>
      {doubts && <p className="list-unsearched tone-warning">The list may be incomplete. {doubts}</p>}
    </>
  );
}
