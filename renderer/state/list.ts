import { useMemo } from 'react';
import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { RowQuery } from '../../shared/describe/rows.ts';
import { resetWithCapture } from './capture.ts';
import { useFilter } from './filter.ts';
import { boundsQuery, useListBounds } from './list-bounds.ts';
import { useSelection } from './selection.ts';

/** `following` keeps the newest row in view. */
export const useFrameList = create<{ following: boolean }>(() => ({ following: false }));
resetWithCapture(useFrameList);

export function setFollowing(following: boolean): void {
  useFrameList.setState({ following });
}

/** What the frame list lists. */
export function useRowQuery(): RowQuery {
  const scope = useSelection((state) => state.scope);
  const bounds = useListBounds();
  const filter = useFilter((state) => state.applied);
  return useMemo(() => ({ ...scope, ...boundsQuery(bounds), filter }), [scope, bounds, filter]);
}

/** The same, for a command. */
export function currentRowQuery(): RowQuery {
  const filter = useFilter.getState().applied;
  return { ...useSelection.getState().scope, ...boundsQuery(useListBounds.getState()), filter };
}

/** The `key` of a list. A pause keeps the list where it is. */
export function listKey(query: RowQuery): string {
  return JSON.stringify({ ...query, until: undefined });
}

export const MIN_COLUMN_WIDTH = 28;
export const MAX_COLUMN_WIDTH = 600;

/** In pixels, by column id. A column that the user never sized keeps the width in frames.css. */
export const useColumnWidths = create<{ widths: Record<string, number | undefined> }>()(
  persist(() => ({ widths: {} }), { name: 'frame-columns' }),
);

export function setColumnWidth(id: string, width: number | undefined): void {
  const within =
    width === undefined ? undefined : Math.min(MAX_COLUMN_WIDTH, Math.max(MIN_COLUMN_WIDTH, width));
  useColumnWidths.setState(({ widths }) => ({ widths: { ...widths, [id]: within } }));
}
