import { useCapture } from '../capture/store.ts';
import { showView } from '../shell/view-store.ts';
import { engine } from '../transport/connection.ts';

let stop: (() => void) | undefined;

/** A check may replace its capture on the way, and a new capture opens on its frames. */
export function showReport(): void {
  showView('check');
  let shown = useCapture.getState().capture?.id;
  stop?.();
  stop = useCapture.subscribe(async ({ capture }) => {
    if (capture?.id === shown) return;
    shown = capture?.id;
    if (await engine.checkReport()) showView('check');
    else stop?.();
  });
}
