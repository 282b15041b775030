import { create, type StoreApi } from 'zustand';
import type { CaptureStatus } from '../../shared/api/status.ts';
import { messageOf } from '../text/error-message.ts';
import { engine } from '../transport/connection.ts';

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

export function nextAnimationFrame(): Promise<number> {
  return new Promise((resolve) => requestAnimationFrame(resolve));
}

export async function followStatus(): Promise<void> {
  try {
    for (;;) {
      useCapture.setState(await engine.nextStatus(useCapture.getState().revision));
      await nextAnimationFrame();
    }
  } catch (error) {
    useCapture.setState({ failure: messageOf(error) });
  }
}

/** For a store that holds rows, connections or anything else that belongs to one capture. */
export function resetWithCapture<State>(store: StoreApi<State>): void {
  useCapture.subscribe((now, before) => {
    if (now.capture?.id !== before.capture?.id) store.setState(store.getInitialState(), true);
  });
}
