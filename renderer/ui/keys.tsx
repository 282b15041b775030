import './widgets.css';
import type { KeyboardEvent, ReactNode } from 'react';
import { matchesShortcut, shortcutText } from './shortcut.ts';

export const IS_MAC = navigator.platform.startsWith('Mac');

export function Keys({ shortcut }: { shortcut: string }): ReactNode {
  return <kbd className="keys">{shortcutText(shortcut, IS_MAC)}</kbd>;
}

/** A tooltip for a button that runs the command. */
export function commandHint({ title, shortcut }: { title: string; shortcut?: string }): string {
  return shortcut ? `${title} (${shortcutText(shortcut, IS_MAC)})` : title;
}

/** True for the first handler that asks. Never while the user has selected text, which the browser copies. */
export function takeCopyKey(event: KeyboardEvent | globalThis.KeyboardEvent): boolean {
  const taken =
    matchesShortcut('CmdOrCtrl+C', event, IS_MAC) && !event.defaultPrevented && !getSelection()?.toString();
  if (taken) event.preventDefault();
  return taken;
}
