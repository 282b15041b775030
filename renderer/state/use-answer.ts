import { useEffect, useRef, useState } from 'react';
import type { NoAnswer } from '../ui/placeholder.tsx';
import { messageOf } from '../ui/text.ts';
import { nextAnimationFrame, useCapture } from './capture.ts';

/** Runs `work` one at a time. Any number of calls during a run lead to one more run after it. */
export function coalesce(work: () => Promise<void>): () => void {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await work();
      }
    } finally {
      running = false;
    }
  };
}

export type Answer<Value> = { state: 'ready'; value: Value } | NoAnswer;

export interface Refresh<Value> {
  /** Ask again this long after the capture changes. Without it, only a new `ask` asks again. */
  afterMs?: number;
  /** For a costly question: after an answer, rest for this many times as long as it took. */
  rest?: number;
  /** Whether the answer is final, so that new traffic is no reason to ask again. */
  settled?(value: Value): boolean;
  /** Whether the engine is still working through the capture. It is then asked again at once. */
  partial?(value: Value): boolean;
}

/**
 * The engine's answer to `ask`, which must come from `useCallback` or a module. One call is under way at a
 * time and answers land once per animation frame at most. The last answer stays until the next one is
 * there, so give the component a `key` where an old answer would mislead.
 */
export function useAnswer<Value>(ask: () => Promise<Value>, refresh: Refresh<Value> = {}): Answer<Value> {
  const [answer, setAnswer] = useState<Answer<Value>>({ state: 'loading' });
  const latest = useRef({ ask, refresh, mounted: true, settled: false });
  latest.current.refresh = refresh;

  const [request] = useState(() => {
    const again: () => void = coalesce(async () => {
      const now = latest.current;
      if (!now.mounted) return;
      now.settled = false;
      const start = performance.now();
      try {
        const value = await now.ask();
        now.settled = now.refresh.settled?.(value) ?? false;
        setAnswer({ state: 'ready', value });
        if (now.refresh.partial?.(value)) again();
      } catch (error) {
        setAnswer({ state: 'failed', message: messageOf(error) });
      }
      const restMs = (now.refresh.rest ?? 0) * (performance.now() - start);
      if (restMs > 0) await new Promise((resolve) => setTimeout(resolve, restMs));
      await nextAnimationFrame();
    });
    return again;
  });

  useEffect(() => {
    const now = latest.current;
    Object.assign(now, { ask, mounted: true });
    request();
    return () => {
      now.mounted = false;
    };
  }, [ask, request]);

  // Even a settled answer may hold a name that has turned out to be a password.
  useEffect(
    () =>
      useCapture.subscribe(({ capture }, before) => {
        if (capture?.amended && capture.amended !== before.capture?.amended) request();
      }),
    [request],
  );

  const { afterMs } = refresh;
  useEffect(() => {
    if (afterMs === undefined) return;
    let timer: number | undefined;
    const unsubscribe = useCapture.subscribe(() => {
      timer ??= window.setTimeout(() => {
        timer = undefined;
        if (!latest.current.settled) request();
      }, afterMs);
    });
    return () => {
      unsubscribe();
      window.clearTimeout(timer);
    };
  }, [afterMs, request]);

  return answer;
}
