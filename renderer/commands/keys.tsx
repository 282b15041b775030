import './commands.css';
import type { ReactNode } from 'react';
import type { Command } from './command.ts';
import { shortcutText } from './shortcut.ts';

export const IS_MAC = navigator.platform.startsWith('Mac');

export function Keys({ shortcut }: { shortcut: string }): ReactNode {
  return <kbd className="keys">{shortcutText(shortcut, IS_MAC)}</kbd>;
}

/** A tooltip for a button that runs the command. */
export function commandHint({ title, shortcut }: Command): string {
  return shortcut ? `${title} (${shortcutText(shortcut, IS_MAC)})` : title;
}
