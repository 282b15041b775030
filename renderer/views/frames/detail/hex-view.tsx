// biome-ignore-all lint/a11y/useSemanticElements: a table element cannot be virtualised
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid holds the focus, by aria-activedescendant
import {
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  useCallback,
  useEffect,
  useMemo,
  useState,
} from 'react';
import { engine } from '../../../state/engine/connection.ts';
import { useAnswer } from '../../../state/use-answer.ts';
import { FieldError } from '../../../ui/field.tsx';
import { takeCopyKey } from '../../../ui/keys.tsx';
import { indexAfterKey } from '../../../ui/scroll-geometry.ts';
import { useVirtualRows, VirtualScroller } from '../../../ui/virtual-rows.tsx';
import { copyBytes } from './commands.ts';
import { trailToByte, trailToPath } from './field-nodes.ts';
import type { SectionProps } from './sections.ts';
import { selectField, useDetail } from './store.ts';

const LINE_HEIGHT = 20;
/** Three of these are held: the one at the top of the screen and its neighbours. */
const CHUNK_BYTES = 4096;
/** The pane's width from which a line has room for 16 bytes. */
const WIDE_PIXELS = 540;
const SIDEWAYS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

type Range = { start: number; end: number } | null | undefined;

interface Cell {
  offset: number;
  hex: string;
  text: string;
  masked: boolean;
  selected: boolean;
  className: string;
}

function holds(range: Range, offset: number): boolean {
  return range ? range.start <= offset && offset < range.end : false;
}

function offsetUnder({ target }: MouseEvent): number | null {
  const offset = target instanceof HTMLElement ? target.dataset.offset : undefined;
  return offset === undefined ? null : Number(offset);
}

function HexLine({
  index,
  label,
  cells,
  width,
}: {
  index: number;
  label: string;
  cells: Cell[];
  width: number;
}): ReactNode {
  return (
    <div role="row" aria-rowindex={index + 1} className="hex-line" style={{ height: LINE_HEIGHT }}>
      <span role="rowheader" className="muted">
        {label}
      </span>
      <span className="hex-bytes" style={{ width: `${width * 3}ch` }}>
        {cells.map(({ offset, hex, masked, selected, className }) => (
          <span
            key={offset}
            id={`byte-${offset}`}
            role="gridcell"
            className={className}
            data-offset={offset}
            aria-selected={selected}
            aria-label={masked ? 'masked' : undefined}
          >
            {hex}
          </span>
        ))}
      </span>
      <span className="hex-text" aria-hidden>
        {cells.map(({ offset, text, className }) => (
          <span key={offset} className={className} data-offset={offset}>
            {text}
          </span>
        ))}
      </span>
    </div>
  );
}

export function HexView({ frame, form, view }: SectionProps): ReactNode {
  const { path, byte, hovered } = useDetail();
  const [perLine, setPerLine] = useState(8);
  const lineCount = Math.ceil(view.length / perLine);
  const rows = useVirtualRows({ count: lineCount, rowHeight: LINE_HEIGHT });
  const fitting = rows.width >= WIDE_PIXELS ? 16 : 8;
  if (fitting !== perLine) setPerLine(fitting);

  const from = Math.max(0, Math.floor((rows.first * perLine) / CHUNK_BYTES) - 1) * CHUNK_BYTES;
  const chunk = useAnswer(
    useCallback(
      async () => ({ from, bytes: await engine.frameBytes(frame.row, form, from, 3 * CHUNK_BYTES) }),
      [frame.row, form, from],
    ),
  );

  const field = useMemo(
    () => (path === null ? null : trailToPath(view.fields, path).at(-1)),
    [view.fields, path],
  );
  const focus = byte ?? field?.start;
  const { reveal } = rows;
  useEffect(() => {
    if (focus !== undefined) reveal(Math.floor(focus / perLine));
  }, [focus, perLine, reveal]);

  const masks = form === 'received' ? frame.masks : [];
  const cellAt = (offset: number): Cell => {
    const value = chunk.state === 'ready' ? chunk.value.bytes[offset - chunk.value.from] : undefined;
    const masked = masks.some(([start, end]) => start <= offset && offset < end);
    const selected = holds(field, offset);
    const marks = {
      masked,
      selected,
      hovered: holds(hovered, offset),
      cursor: offset === byte,
      zero: value === 0,
    };
    const printable = value !== undefined && value >= 0x20 && value < 0x7f;
    return {
      offset,
      masked,
      selected,
      hex: masked ? '••' : (value?.toString(16).padStart(2, '0') ?? '  '),
      text: masked ? '•' : printable ? String.fromCharCode(value) : '.',
      className: Object.entries(marks)
        .flatMap(([name, on]) => (on ? `byte-${name}` : []))
        .join(' '),
    };
  };

  const pick = (offset: number | null): void => {
    if (offset === null) return;
    const within = Math.min(view.length - 1, Math.max(0, offset));
    selectField(trailToByte(view.fields, within), within);
  };

  const onKeyDown = (event: KeyboardEvent): void => {
    if (takeCopyKey(event)) void copyBytes(frame, form, field?.start ?? 0, field?.end ?? view.length);
    const at = focus ?? 0;
    const step = SIDEWAYS[event.key];
    const line = indexAfterKey(event.key, Math.floor(at / perLine), lineCount, rows.pageRows);
    if (step) pick(at + step);
    else if (line !== null) pick(line * perLine + (at % perLine));
    else return;
    event.preventDefault();
  };

  const digits = Math.max(4, view.length.toString(16).length);
  const cursorShown = byte !== null && rows.indexes.includes(Math.floor(byte / perLine));
  return (
    <>
      {chunk.state === 'failed' && <FieldError message={chunk.message} />}
      <VirtualScroller
        rows={rows}
        role="grid"
        className="hex-view mono"
        aria-label="Bytes"
        aria-rowcount={lineCount}
        aria-multiselectable
        aria-activedescendant={cursorShown ? `byte-${byte}` : undefined}
        tabIndex={0}
        onKeyDown={onKeyDown}
        onClick={(event) => pick(offsetUnder(event))}
        onMouseOver={(event) =>
          useDetail.setState({ hovered: trailToByte(view.fields, offsetUnder(event) ?? -1).at(-1) ?? null })
        }
        onMouseLeave={() => useDetail.setState({ hovered: null })}
      >
        {rows.indexes.map((index) => {
          const start = index * perLine;
          const cells = Array.from({ length: Math.min(perLine, view.length - start) }, (_, each) =>
            cellAt(start + each),
          );
          const label = start.toString(16).padStart(digits, '0');
          return <HexLine key={index} index={index} label={label} cells={cells} width={perLine} />;
        })}
      </VirtualScroller>
    </>
  );
}
