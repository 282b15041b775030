import { create } from 'zustand';
import { resetWithCapture } from '../capture/store.ts';

export const useView = create<{ view: string }>(() => ({ view: 'frames' }));
resetWithCapture(useView);

/** `view` is an id in `VIEWS`. */
export function showView(view: string): void {
  useView.setState({ view });
}

/** A window this narrow has no room for the sidebar beside a view, so it shows only when asked. */
const narrow = matchMedia('(width < 800px)');

export const useSidebar = create<{ hidden: boolean }>(() => ({ hidden: narrow.matches }));
narrow.addEventListener('change', ({ matches }) => useSidebar.setState({ hidden: matches }));
