import { create } from 'zustand';
import type { Command } from './command.ts';

interface CommandState {
  /** Filled in at start-up, as the commands import the views that list them. */
  commands: Command[];
  shown: 'palette' | 'shortcuts' | null;
}

export const useCommands = create<CommandState>(() => ({ commands: [], shown: null }));

export function closeCommandDialog(): void {
  useCommands.setState({ shown: null });
}

export const showPalette: Command = {
  id: 'show-palette',
  title: 'Commands…',
  menu: 'View',
  shortcut: 'CmdOrCtrl+K',
  run: () => useCommands.setState({ shown: 'palette' }),
};

export const showShortcuts: Command = {
  id: 'show-shortcuts',
  title: 'Keyboard Shortcuts',
  menu: 'View',
  shortcut: 'CmdOrCtrl+/',
  run: () => useCommands.setState({ shown: 'shortcuts' }),
};
