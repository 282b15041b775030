import { create } from 'zustand';
import type { RowQuery } from '../../shared/describe/rows.ts';
import { resetWithCapture } from '../capture/store.ts';
import type { Clearing } from './clearing.ts';

/** Which stretch of the capture the window lists. Neither end touches the traffic or the capture. */
interface Span {
  cleared: Clearing | null;
  /** How many rows there were when the user paused the list. */
  pausedAt: number | null;
}

export const useSpan = create<Span>(() => ({ cleared: null, pausedAt: null }));
resetWithCapture(useSpan);

export function spanQuery({ cleared, pausedAt }: Span): Pick<RowQuery, 'from' | 'until'> {
  return { from: cleared?.rows, until: pausedAt ?? undefined };
}
