import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { parseFilter } from '../../shared/filter/parse.ts';
import { FilterProblem } from '../../shared/filter/problem.ts';
import { allOf } from '../../shared/filter/write.ts';
import { resetWithCapture } from './capture.ts';
import { showView, useView } from './navigation.ts';
import { selectScope } from './selection.ts';

const MAX_HISTORY = 30;

interface FilterState {
  /** What the bar holds. */
  text: string;
  /** What the list is filtered by: never a bad filter. */
  applied: string;
}

export const useFilter = create<FilterState>(() => ({ text: '', applied: '' }));
resetWithCapture(useFilter);

/** Newest first. */
export const useFilterHistory = create<{ filters: string[] }>()(
  persist(() => ({ filters: [] as string[] }), { name: 'filter-history' }),
);

export function problemOf(text: string): FilterProblem | undefined {
  const parsed = parseFilter(text);
  return parsed instanceof FilterProblem ? parsed : undefined;
}

export function applyTyped(): void {
  const { text } = useFilter.getState();
  if (!problemOf(text)) useFilter.setState({ applied: text.trim() });
}

export function rememberApplied(): void {
  const { text, applied } = useFilter.getState();
  if (applied === '' || applied !== text.trim()) return;
  const others = useFilterHistory.getState().filters.filter((filter) => filter !== applied);
  useFilterHistory.setState({ filters: [applied, ...others].slice(0, MAX_HISTORY) });
}

/** Frames and Records share the filter. From any other view, this goes to Frames. */
export function showList(): void {
  if (useView.getState().view !== 'records') showView('frames');
}

/** Shows the list under a filter, such as one from `shared/filter/write.ts`. An empty one lists all. */
export function setFilter(text: string): void {
  useFilter.setState({ text });
  applyTyped();
  rememberApplied();
  showList();
}

/** Lists the rows that pass all of `filters`, whatever the sidebar had picked. */
export function showFrames(...filters: string[]): void {
  selectScope({});
  showView('frames');
  setFilter(allOf(...filters));
}
