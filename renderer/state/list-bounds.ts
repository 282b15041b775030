import { create } from 'zustand';
import type { RowQuery } from '../../shared/describe/rows.ts';
import { resetWithCapture } from './capture.ts';
import type { Clearing } from './clearing.ts';

/** Where the lists start (after Clear) and end (after Pause). Neither affects the traffic or the capture. */
interface ListBounds {
  cleared: Clearing | null;
  /** How many rows there were when the user paused the list. */
  pausedAt: number | null;
}

export const useListBounds = create<ListBounds>(() => ({ cleared: null, pausedAt: null }));
resetWithCapture(useListBounds);

export function boundsQuery({ cleared, pausedAt }: ListBounds): Pick<RowQuery, 'from' | 'until'> {
  return { from: cleared?.rows, until: pausedAt ?? undefined };
}
