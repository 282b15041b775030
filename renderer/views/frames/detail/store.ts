import { create } from 'zustand';
import type { FrameForm } from '../../../../shared/describe/frame-detail.ts';
import { useSelectedRecord } from '../../../state/records.ts';
import { useSelection } from '../../../state/selection.ts';

export type DetailTab = FrameForm | 'changes';

interface DetailState {
  /** Kept from frame to frame, as is `section`. Only a rewritten frame has a choice. */
  tab: DetailTab;
  section: string;
  /** The selected field. A path names the same field in both forms of a frame. */
  path: string | null;
  /** The byte that led to the field, when it was picked in the hex view. */
  byte: number | null;
  /** The field under the pointer, in either the tree or the hex view. */
  hovered: { path: string; start: number; end: number } | null;
  /** By path, the nodes that the user has opened or closed. */
  opened: ReadonlyMap<string, boolean>;
}

const UNTOUCHED = { path: null, byte: null, hovered: null, opened: new Map() };

export const useDetail = create<DetailState>(() => ({ tab: 'forwarded', section: 'fields', ...UNTOUCHED }));

useSelection.subscribe((now, before) => {
  if (now.row !== before.row) useDetail.setState(UNTOUCHED);
});

// A record that was picked in the Records view is what its frame then shows.
useSelectedRecord.subscribe(({ place }) => {
  if (place) useDetail.setState({ section: 'records' });
});

export function setOpen(paths: string[], open: boolean): void {
  const opened = new Map(useDetail.getState().opened);
  for (const path of paths) opened.set(path, open);
  useDetail.setState({ opened });
}

/** Selects the last node of `trail` and opens those above it. */
export function selectField(trail: { path: string }[], byte: number | null = null): void {
  const paths = trail.map(({ path }) => path);
  const path = paths.pop() ?? null;
  setOpen(paths, true);
  useDetail.setState({ path, byte });
}
