// Keeps the user's place in a capture across a reload of the page. Each tab has its own.
import { create } from 'zustand';
import { createJSONStorage, persist } from 'zustand/middleware';
import { currentCapture, onOtherCapture } from './capture.ts';
import { useFilter } from './filter.ts';
import { useDismissals } from './findings.ts';
import { useListBounds } from './list-bounds.ts';
import { useView } from './navigation.ts';
import { useSelection } from './selection.ts';

interface Place {
  capture: string;
  bounds: ReturnType<typeof useListBounds.getState>;
  dismissals: ReturnType<typeof useDismissals.getState>;
  filter: ReturnType<typeof useFilter.getState>;
  selection: ReturnType<typeof useSelection.getState>;
  view: ReturnType<typeof useView.getState>;
}

/** Each run of Kaftap numbers its captures from 1, so the id alone is not enough. */
function captureKey(): string {
  const capture = currentCapture();
  return JSON.stringify([capture?.id, capture?.startedAt, capture?.name]);
}

/** Call it once at start-up. Its listener then runs after those that reset the stores for a new capture. */
export function keepPlaceAcrossReload(): void {
  const kept = create<{ place?: Place }>()(
    persist(() => ({}), { name: 'place', storage: createJSONStorage(() => sessionStorage) }),
  );
  let before = kept.getState().place;
  onOtherCapture(() => {
    if (before?.capture === captureKey()) {
      useListBounds.setState(before.bounds);
      useDismissals.setState(before.dismissals);
      useFilter.setState(before.filter);
      useSelection.setState(before.selection);
      useView.setState(before.view);
    }
    before = undefined;
  });
  const keep = (): void => {
    const [filter, selection, view] = [useFilter.getState(), useSelection.getState(), useView.getState()];
    const [bounds, dismissals] = [useListBounds.getState(), useDismissals.getState()];
    kept.setState({ place: { capture: captureKey(), bounds, dismissals, filter, selection, view } });
  };
  for (const store of [useListBounds, useDismissals, useFilter, useSelection, useView]) store.subscribe(keep);
}
