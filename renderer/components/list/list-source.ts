// What the list of frames and the list of records each give to the grid that they share.
import type { ReactNode } from 'react';
import type { RowPage, RowQuery } from '../../../shared/describe/rows.ts';

export interface Column<Item> {
  /** Its width is set by `.cell-ID` in the view's style sheet. */
  id: string;
  title: ReactNode;
  /** The user cannot resize it. */
  fixed?: true;
  /** Without `startedAt`, times are shown whole. */
  cell(item: Item, startedAt: number | null): ReactNode;
}

export interface ListPage<Item> extends Omit<RowPage, 'rows'> {
  rows: Item[];
}

/** A `Place` names an item, and is the same under every query. */
export interface ListSource<Item, Place> {
  /** A negative `start` asks for the last `count` items. */
  page(query: RowQuery, start: number, count: number): Promise<ListPage<Item>>;
  /** Null if the query does not list it. */
  position(query: RowQuery, place: Place): Promise<number | null>;
  placeOf(item: Item): Place;
  selected(): Place | null;
  select(place: Place | null): void;
  copySelected(): unknown;
}
