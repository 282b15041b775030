import { hasCapture } from '../state/capture.ts';
import type { Command } from '../state/command.ts';
import { showView, useSidebar, type View } from '../state/navigation.ts';
import { focusTargetIn } from './focus.ts';

/** A pane is a part of a split that is not split again. */
function focusPane(step: 1 | -1): void {
  const panes = [...document.querySelectorAll('[data-panel]:not(:has([data-panel]))')].filter(focusTargetIn);
  const from = panes.findIndex((pane) => pane.contains(document.activeElement));
  const next = panes.at(from < 0 ? Math.min(step, 0) : (from + step) % panes.length);
  if (next) focusTargetIn(next)?.focus();
}

export const nextPane: Command = {
  id: 'next-pane',
  title: 'Next Pane',
  menu: 'Go',
  shortcut: 'F6',
  enabled: hasCapture,
  run: () => focusPane(1),
};

export const previousPane: Command = {
  id: 'previous-pane',
  title: 'Previous Pane',
  menu: 'Go',
  shortcut: 'Shift+F6',
  enabled: hasCapture,
  run: () => focusPane(-1),
};

export const toggleSidebar: Command = {
  id: 'toggle-sidebar',
  title: 'Hide or Show the Sidebar',
  menu: 'View',
  shortcut: 'CmdOrCtrl+B',
  enabled: hasCapture,
  run: () => useSidebar.setState(({ hidden }) => ({ hidden: !hidden })),
};

export function viewCommand({ id, title }: View, index: number): Command {
  return {
    id: `view-${id}`,
    title,
    menu: 'View',
    shortcut: index < 9 ? `CmdOrCtrl+${index + 1}` : undefined,
    enabled: hasCapture,
    run: () => showView(id),
  };
}
