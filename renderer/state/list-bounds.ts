import { create } from 'zustand';
import type { RowQuery } from '../../shared/describe/rows.ts';
import { resetWithCapture } from './capture.ts';

/** Where the lists start (after Clear) and end (after Pause). Neither affects the traffic or the capture. */
interface ListBounds {
  /** How much the user cleared, and the engine's number for the attempt that began then. */
  cleared: { rows: number; frames: number; connections: number; attempt: number } | null;
  /** How many rows there were when the user paused the list. */
  pausedAt: number | null;
}

export const useListBounds = create<ListBounds>(() => ({ cleared: null, pausedAt: null }));
resetWithCapture(useListBounds);

export function attemptOf({ cleared }: ListBounds): number {
  return cleared?.attempt ?? 0;
}

export function boundsQuery({ cleared, pausedAt }: ListBounds): Pick<RowQuery, 'from' | 'until'> {
  return { from: cleared?.rows, until: pausedAt ?? undefined };
}
