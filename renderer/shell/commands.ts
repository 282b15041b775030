import { hasCapture } from '../capture/store.ts';
import type { Command } from '../commands/command.ts';
import { showView, useSidebar } from './view-store.ts';

/** Where the focus lands in a pane, best first. */
const LANDINGS = [
  '[aria-current="true"][tabindex="0"]',
  ':is([role="grid"], [role="tree"], [role="listbox"])[tabindex="0"]',
  ':is(button, input, [tabindex="0"]):not(:disabled, [tabindex="-1"])',
];

function landingOf(pane: Element): HTMLElement[] {
  return LANDINGS.flatMap((selector) => pane.querySelector<HTMLElement>(selector) ?? []).slice(0, 1);
}

/** A pane is a part of a split that is not split again. */
function focusPane(step: 1 | -1): void {
  const panes = [...document.querySelectorAll('[data-panel]:not(:has([data-panel]))')].filter(
    (pane) => landingOf(pane).length > 0,
  );
  const from = panes.findIndex((pane) => pane.contains(document.activeElement));
  const next = panes.at(from < 0 ? Math.min(step, 0) : (from + step) % panes.length);
  if (next) landingOf(next)[0]?.focus();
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

export function viewCommand({ id, title }: { id: string; title: string }, index: number): Command {
  return {
    id: `view-${id}`,
    title,
    menu: 'View',
    shortcut: `CmdOrCtrl+${index + 1}`,
    enabled: hasCapture,
    run: () => showView(id),
  };
}
