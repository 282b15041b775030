import { useCapture } from '../state/capture.ts';
import { type Command, isEnabled } from '../state/command.ts';
import { host, windowCalls } from '../state/engine/connection.ts';
import { useListBounds } from '../state/list-bounds.ts';
import { useSelection } from '../state/selection.ts';
import { IS_MAC } from '../ui/keys.tsx';
import { matchesShortcut } from '../ui/shortcut.ts';
import { COMMANDS } from './commands.ts';

function run(command: Command | undefined): void {
  if (command && isEnabled(command) && !document.querySelector('dialog:modal')) command.run();
}

function listenForShortcuts(): void {
  window.addEventListener('keydown', (event) => {
    const command = COMMANDS.find(({ shortcut }) => shortcut && matchesShortcut(shortcut, event, IS_MAC));
    if (!command || event.defaultPrevented) return;
    event.preventDefault();
    run(command);
  });
}

function keepMenuCurrent(): void {
  let shown = '';
  const update = (): void => {
    const entries = COMMANDS.map((command) => {
      const { id, title, menu, shortcut } = command;
      return { id, title, menu, shortcut, enabled: isEnabled(command) };
    });
    const next = entries.map(({ enabled }) => enabled).join();
    if (next !== shown) void host.setMenu(entries);
    shown = next;
  };
  useCapture.subscribe(update);
  useSelection.subscribe(update);
  useListBounds.subscribe(update);
  update();
}

export function installCommands(): void {
  windowCalls.runCommand = (id) => run(COMMANDS.find((command) => command.id === id));
  listenForShortcuts();
  keepMenuCurrent();
}
