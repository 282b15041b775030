import { type KeyboardEvent, useCallback, useEffect, useLayoutEffect, useRef, useState } from 'react';
import type { RowQuery } from '../../../shared/describe/rows.ts';
import { isRecording } from '../../state/capture.ts';
import { setFollowing, useFrameList } from '../../state/list.ts';
import { type Answer, useAnswer } from '../../state/use-answer.ts';
import { takeCopyKey } from '../../ui/keys.tsx';
import { indexAfterKey } from '../../ui/scroll-geometry.ts';
import { useVirtualRows, type VirtualRows } from '../../ui/virtual-rows.tsx';
import type { ListPage, ListSource } from './list-source.ts';

export const ROW_HEIGHT = 27;
/** As in frames.css. */
const HEADER_HEIGHT = 32;
/** Rows are fetched from a multiple of this, with as many to spare on each side, so slow scrolling has no gaps. */
const SPARE_ROWS = 32;

export interface ListRows<Item> {
  page: Answer<ListPage<Item>>;
  virtual: VirtualRows;
  /** The position that stands for a selection made elsewhere. */
  place: number | null;
  rowAt(position: number): Item | undefined;
  select(position: number): void;
  onKeyDown(event: KeyboardEvent): void;
}

/** The rows on screen under one query, and the selection among them. */
export function useListRows<Item, Place>(
  source: ListSource<Item, Place>,
  query: RowQuery,
  selected: Place | null,
): ListRows<Item> {
  const { following } = useFrameList();
  const [range, setRange] = useState({ start: 0, count: 4 * SPARE_ROWS });
  const start = following ? -1 : range.start;
  const page = useAnswer(
    useCallback(() => source.page(query, start, range.count), [source, query, start, range.count]),
    { afterMs: 0, partial: ({ searched }) => searched < 1 },
  );
  const {
    total,
    start: loadedFrom,
    rows,
  } = page.state === 'ready' ? page.value : { total: 0, start: 0, rows: [] };
  const virtual = useVirtualRows({
    count: total,
    rowHeight: ROW_HEIGHT,
    headerHeight: HEADER_HEIGHT,
    pinnedToEnd: following,
    onUserScroll: setFollowing,
  });
  const { reveal, pageRows, first } = virtual;

  const wanted = {
    start: Math.max(0, Math.floor(first / SPARE_ROWS) - 1) * SPARE_ROWS,
    count: pageRows + (following ? 1 : 3) * SPARE_ROWS,
  };
  if (wanted.count !== range.count || (!following && wanted.start !== range.start)) setRange(wanted);

  useLayoutEffect(() => {
    setFollowing(isRecording() && source.selected() === null);
  }, [source]);

  const [place, setPlace] = useState<number | null>(null);
  // Key presses may come faster than the engine answers, so the position moves at once and its row is set later.
  const cursor = useRef<{ position: number; row: Place | null }>({ position: -1, row: null });

  // A row that was selected elsewhere is brought into view, if this list has it. If not, keys go on from
  // where they were.
  useEffect(() => {
    if (selected === cursor.current.row) return;
    const mine = { ...cursor.current, row: selected };
    cursor.current = mine;
    setPlace(null);
    if (selected === null) return;
    void source.position(query, selected).then((position) => {
      if (cursor.current !== mine || source.selected() !== selected) return;
      if (position === null) return;
      setFollowing(false);
      mine.position = position;
      setPlace(position);
      reveal(position);
    });
    return () => {
      if (cursor.current === mine) cursor.current = { ...mine, row: null };
    };
  }, [source, selected, query, reveal]);

  // A panel or a notice that takes room from the list must not push the selected row out of view.
  const rowsBefore = useRef(pageRows);
  useLayoutEffect(() => {
    const { position, row } = cursor.current;
    const wasShown = row !== null && position >= first && position <= first + rowsBefore.current;
    if (pageRows < rowsBefore.current && wasShown) reveal(position);
    rowsBefore.current = pageRows;
  }, [pageRows, first, reveal]);

  const rowAt = (position: number): Item | undefined => rows[position - loadedFrom];

  const select = async (position: number): Promise<void> => {
    const mine = { position, row: cursor.current.row };
    cursor.current = mine;
    setPlace(null);
    setFollowing(false);
    reveal(position);
    const row = rowAt(position) ?? (await source.page(query, position, 1)).rows[0];
    if (!row || cursor.current !== mine) return;
    mine.row = source.placeOf(row);
    source.select(mine.row);
  };

  const onKeyDown = (event: KeyboardEvent): void => {
    if (takeCopyKey(event) && selected !== null) source.copySelected();
    if (event.key === 'Escape') source.select(null);
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const from = following && cursor.current.position < first ? -1 : cursor.current.position;
    const position = indexAfterKey(
      event.key,
      from < 0 ? (following ? total : first - 1) : from,
      total,
      pageRows,
    );
    if (position === null) return;
    event.preventDefault();
    void select(position);
    if (event.key === 'End') setFollowing(true);
  };

  return { page, virtual, place, rowAt, select, onKeyDown };
}
