import { create } from 'zustand';
import type { FilterTerm } from '../../shared/describe/rows.ts';
import { useSelection } from '../capture/selection.ts';
import { resetWithCapture } from '../capture/store.ts';
import { trailToPath } from '../detail/field-nodes.ts';
import { showNote } from '../shell/toast-store.ts';
import { engine } from '../transport/connection.ts';

export interface FilterMenuState {
  filters: string[];
  x: number;
  y: number;
}

export const useFilterMenu = create<{ menu: FilterMenuState | null }>(() => ({ menu: null }));
resetWithCapture(useFilterMenu);

export function closeFilterMenu(): void {
  useFilterMenu.setState({ menu: null });
}

/** The filter fields that each column of the frame list shows. They lead its menu. */
const COLUMN_FIELDS: Record<string, string[]> = {
  time: ['time'],
  connection: ['connection', 'client', 'user', 'broker'],
  direction: ['direction'],
  message: ['api', 'version'],
  size: ['size'],
  latency: ['latency'],
  summary: ['error', 'topic', 'group', 'label'],
};

/** The same for the fields of a frame that lie outside its body. */
const HEADER_FIELDS: Record<string, string> = {
  Size: 'size',
  'Header.RequestApiKey': 'api',
  'Header.RequestApiVersion': 'version',
  'Header.CorrelationId': 'correlation',
  'Header.ClientId': 'client',
};

type Point = Pick<MouseEvent, 'clientX' | 'clientY'>;

export function pointBelow(element: Element): Point {
  const { left, bottom } = element.getBoundingClientRect();
  return { clientX: left, clientY: bottom };
}

/** For a key, which has no place of its own: below the selected line of the focused list. */
export function pointAtFocus(): Point {
  const focused = document.activeElement ?? document.body;
  const line = document.getElementById(focused.getAttribute('aria-activedescendant') ?? '');
  return pointBelow(line ?? focused);
}

function offer(terms: FilterTerm[], { clientX, clientY }: Point): void {
  if (terms.length === 0) showNote('No filter can name this field');
  else
    useFilterMenu.setState({ menu: { filters: terms.map(({ filter }) => filter), x: clientX, y: clientY } });
}

export async function offerRowFilters(row: number, point: Point, column = 'message'): Promise<void> {
  const leading = COLUMN_FIELDS[column] ?? [];
  const rank = ({ field }: FilterTerm): number => (leading.includes(field) ? 0 : 1);
  offer(
    (await engine.rowTerms(row)).sort((one, other) => rank(one) - rank(other)),
    point,
  );
}

/** For a field of the selected frame. Filters see a frame as it was received. */
export async function offerFieldFilters(path: string, point: Point): Promise<void> {
  const { row } = useSelection.getState();
  const frame = row === null ? null : await engine.rowDetail(row);
  const node = frame?.kind === 'frame' ? trailToPath(frame.received.fields, path).at(-1) : undefined;
  if (!frame || !node) return offer([], point);
  const header = HEADER_FIELDS[path];
  const terms = header
    ? (await engine.rowTerms(frame.row)).filter(({ field }) => field === header)
    : await engine.fieldTerms(frame.row, node.start, node.end);
  offer(terms, point);
}
