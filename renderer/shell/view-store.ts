import { create } from 'zustand';
import { resetWithCapture } from '../capture/store.ts';

export const useView = create<{ view: string }>(() => ({ view: 'frames' }));
resetWithCapture(useView);

/** `view` is an id in `VIEWS`. */
export function showView(view: string): void {
  useView.setState({ view });
}

export const useSidebar = create<{ hidden: boolean }>(() => ({ hidden: false }));
