import { useSelection } from '../capture/selection.ts';
import { useCapture } from '../capture/store.ts';
import { useSpan } from '../frames/span.ts';
import { host, windowCalls } from '../transport/connection.ts';
import { type Command, isEnabled } from './command.ts';
import { COMMANDS } from './commands.ts';
import { IS_MAC } from './keys.tsx';
import { matchesShortcut } from './shortcut.ts';
import { useCommands } from './store.ts';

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
  useSpan.subscribe(update);
  update();
}

export function installCommands(): void {
  useCommands.setState({ commands: COMMANDS });
  windowCalls.runCommand = (id) => run(COMMANDS.find((command) => command.id === id));
  listenForShortcuts();
  keepMenuCurrent();
}
