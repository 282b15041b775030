// The status of the capture that the engine holds. state/ holds what several views share: stores, and the
// actions on them. The engine owns the data, and a view asks for what it shows with `useAnswer`.
import { create, type StoreApi } from 'zustand';
import { type NamedCapture, named } from '../../shared/api/named-capture.ts';
import type { CaptureStatus } from '../../shared/api/status.ts';
import { messageOf } from '../ui/text.ts';
import { engine } from './engine/connection.ts';

const PAUSE_PER_ROW_MS = 20;
const MAX_PAUSE_MS = 500;

interface CaptureState {
  /** -1 until the engine has answered. */
  revision: number;
  capture: CaptureStatus | null;
  /** Why the engine can no longer be reached. */
  failure: string | null;
}

/** It changes with every frame of live traffic, so select only what you show. */
export const useCapture = create<CaptureState>(() => ({ revision: -1, capture: null, failure: null }));

export function currentCapture(): CaptureStatus | null {
  return useCapture.getState().capture;
}

/**
 * Names the capture on screen. Read it before any await and pass it to the engine, which refuses the call if
 * another capture has taken its place.
 */
export function shownCapture(): NamedCapture {
  return named(currentCapture());
}

export function hasCapture(): boolean {
  return currentCapture() !== null;
}

/** Of the sources that record, only a proxy has an address for clients. */
export function isProxying(capture: CaptureStatus | null = currentCapture()): boolean {
  return !!capture?.recording && !!capture.setup && !capture.run;
}

export function isRecording(): boolean {
  return currentCapture()?.recording === true;
}

export function nextAnimationFrame(): Promise<number> {
  return new Promise((resolve) => requestAnimationFrame(resolve));
}

/** Asks the engine for the status now. The store's copy lags by up to `MAX_PAUSE_MS`. */
export async function latestCapture(): Promise<CaptureStatus | null> {
  return (await engine.settledStatus()).capture;
}

/**
 * The more rows arrive, the longer the window waits to redraw: nobody can read a list that scrolls that fast,
 * and drawing takes processor time from the relay.
 */
function pauseAfter(before: CaptureStatus | null, now: CaptureStatus | null): Promise<void> {
  const newRows = now?.recording && before ? now.rows - before.rows : 0;
  return new Promise((resolve) => setTimeout(resolve, Math.min(MAX_PAUSE_MS, newRows * PAUSE_PER_ROW_MS)));
}

export async function followStatus(): Promise<void> {
  try {
    for (;;) {
      const { revision, capture } = useCapture.getState();
      useCapture.setState(await engine.nextStatus(revision));
      await Promise.all([nextAnimationFrame(), pauseAfter(capture, currentCapture())]);
    }
  } catch (error) {
    useCapture.setState({ failure: messageOf(error) });
  }
}

/** Calls `listener` whenever the capture is closed, or another takes its place. */
export function onOtherCapture(listener: () => void): void {
  useCapture.subscribe((now, before) => {
    if (now.capture?.id !== before.capture?.id) listener();
  });
}

/** For a store that holds rows, connections or anything else that belongs to one capture. */
export function resetWithCapture<State>(store: StoreApi<State>): void {
  onOtherCapture(() => store.setState(store.getInitialState(), true));
}
