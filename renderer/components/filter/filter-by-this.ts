import { create } from 'zustand';
import type { FilterTerm } from '../../../shared/describe/rows.ts';
import { currentCapture, resetWithCapture } from '../../state/capture.ts';
import { engine } from '../../state/engine/connection.ts';
import { showNote } from '../../state/messages.ts';

export interface FilterMenuState {
  filters: string[];
  x: number;
  y: number;
  /** The menu is for the selected frame, and ends with "Make this fail". */
  canFail: boolean;
}

export const useFilterMenu = create<{ menu: FilterMenuState | null }>(() => ({ menu: null }));
resetWithCapture(useFilterMenu);

export function closeFilterMenu(): void {
  useFilterMenu.setState({ menu: null });
}

/** The filter fields that each column of the frame list shows. They come first in its context menu. */
const COLUMN_FIELDS: Record<string, string[]> = {
  time: ['time'],
  connection: ['connection', 'client', 'user', 'broker'],
  direction: ['direction'],
  message: ['api', 'version'],
  size: ['size'],
  latency: ['latency'],
  summary: ['error', 'topic', 'group', 'label'],
};

export type Point = Pick<MouseEvent, 'clientX' | 'clientY'>;

export function pointBelow(element: Element): Point {
  const { left, bottom } = element.getBoundingClientRect();
  return { clientX: left, clientY: bottom };
}

/** Where a menu opens when a key asked for it: below the selected line of the focused list. */
export function pointAtFocus(): Point {
  const focused = document.activeElement ?? document.body;
  const line = document.getElementById(focused.getAttribute('aria-activedescendant') ?? '');
  return pointBelow(line ?? focused);
}

export function offerFilters(terms: FilterTerm[], { clientX: x, clientY: y }: Point, canFail = false): void {
  if (terms.length === 0) showNote('No filter can name this field');
  else useFilterMenu.setState({ menu: { filters: terms.map(({ filter }) => filter), x, y, canFail } });
}

export async function offerRowFilters(row: number, point: Point, column = 'message'): Promise<void> {
  const leading = COLUMN_FIELDS[column] ?? [];
  const rank = ({ field }: FilterTerm): number => (leading.includes(field) ? 0 : 1);
  const terms = (await engine.rowTerms(row)).sort((one, other) => rank(one) - rank(other));
  offerFilters(terms, point, !!currentCapture()?.faults && terms.some(({ field }) => field === 'api'));
}
