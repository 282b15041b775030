import type { ComponentType } from 'react';
import { create } from 'zustand';
import { resetWithCapture } from './capture.ts';
import type { Command } from './command.ts';

/**
 * Each view adds its id here from its own module, with `declare module`. See docs/extending.md.
 * @public because knip does not count that as a use.
 */
// biome-ignore lint/suspicious/noEmptyInterface: the views fill it in
export interface ViewIds {}

export type ViewId = keyof ViewIds;

/** A tab beside the sidebar. Its place in `app/views.ts` gives it its shortcut, from CmdOrCtrl+1 to 9. */
export interface View<Id extends ViewId = ViewId> {
  id: Id;
  title: string;
  Component: ComponentType;
  /** They are in the menus and the palette, and their shortcuts work, whichever view is shown. */
  commands: Command[];
  /** Buttons at the end of the tab bar, while the view is shown. */
  Tools?: ComponentType;
  /** A dialog or menu. It is always mounted, over the start screen too, and draws nothing until it is opened. */
  Overlay?: ComponentType;
}

export const useView = create<{ view: ViewId }>(() => ({ view: 'frames' }));
resetWithCapture(useView);

export function showView(view: ViewId): void {
  useView.setState({ view });
}

/** A window this narrow has no room for the sidebar beside a view, so it shows only when asked. */
const narrow = matchMedia('(width < 800px)');

export const useSidebar = create<{ hidden: boolean }>(() => ({ hidden: narrow.matches }));
narrow.addEventListener('change', ({ matches }) => useSidebar.setState({ hidden: matches }));
