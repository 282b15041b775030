// biome-ignore-all lint/a11y/useSemanticElements: a table element cannot be virtualised
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid holds the focus, by aria-activedescendant
import { type KeyboardEvent, memo, type PointerEvent, type ReactNode, useRef, useState } from 'react';
import { MAX_COLUMN_WIDTH, MIN_COLUMN_WIDTH, setColumnWidth, useColumnWidths } from '../../state/list.ts';
import type { Column } from './list-source.ts';

const KEY_STEPS: Record<string, number> = { ArrowLeft: -10, ArrowRight: 10 };

function widthAround({ currentTarget }: { currentTarget: HTMLElement }): number {
  return currentTarget.parentElement?.offsetWidth ?? 0;
}

function Resizer({ id, tabbable }: { id: string; tabbable: boolean }): ReactNode {
  const width = useColumnWidths((state) => state.widths[id]);
  const leftEdge = useRef(0);
  const onPointerDown = (event: PointerEvent<HTMLElement>): void => {
    event.currentTarget.setPointerCapture(event.pointerId);
    leftEdge.current = event.clientX - widthAround(event);
  };
  const onPointerMove = ({ currentTarget, pointerId, clientX }: PointerEvent<HTMLElement>): void => {
    if (currentTarget.hasPointerCapture(pointerId))
      setColumnWidth(id, Math.round(clientX - leftEdge.current));
  };
  const onKeyDown = (event: KeyboardEvent<HTMLElement>): void => {
    const step = KEY_STEPS[event.key];
    if (step) setColumnWidth(id, widthAround(event) + step);
  };
  return (
    <div
      role="separator"
      className="column-resizer"
      title="Drag to resize; double-click to reset"
      aria-label={`Resize the ${id} column`}
      aria-orientation="vertical"
      aria-valuemin={MIN_COLUMN_WIDTH}
      aria-valuemax={MAX_COLUMN_WIDTH}
      aria-valuenow={width ?? MIN_COLUMN_WIDTH}
      aria-valuetext={width === undefined ? 'automatic' : `${width} pixels`}
      tabIndex={tabbable ? 0 : -1}
      onDoubleClick={() => setColumnWidth(id, undefined)}
      {...{ onPointerDown, onPointerMove, onKeyDown }}
    />
  );
}

/** Tab passes over the resizers until a command or a click has put the focus on one. */
export const ListHeader = memo(({ columns }: { columns: Column<never>[] }): ReactNode => {
  const [entered, setEntered] = useState(false);
  return (
    <div
      role="row"
      aria-rowindex={1}
      className="frame-row frame-header"
      onFocus={() => setEntered(true)}
      onBlur={({ currentTarget, relatedTarget }) => setEntered(currentTarget.contains(relatedTarget))}
    >
      {columns.map(({ id, title, fixed }) => (
        <div key={id} role="columnheader" className={`cell-${id}`}>
          <span className="clipped">{title}</span>
          {!fixed && <Resizer id={id} tabbable={entered} />}
        </div>
      ))}
    </div>
  );
});
