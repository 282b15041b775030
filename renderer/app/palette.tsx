// biome-ignore-all lint/a11y/useFocusableInteractive: the input holds the focus, by aria-activedescendant
// biome-ignore-all lint/a11y/useKeyWithClickEvents: the input reads the keys
import './commands.css';
import { Search } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useState } from 'react';
import { flushSync } from 'react-dom';
import { type Command, isEnabled } from '../state/command.ts';
import { useModal } from '../ui/dialog.tsx';
import { Keys } from '../ui/keys.tsx';
import { scrollIntoView } from '../ui/list-navigation.ts';
import { COMMANDS, closeCommandDialog, showPalette, useCommandDialog } from './commands.ts';

const STEPS: Record<string, number> = { ArrowUp: -1, ArrowDown: 1 };

function matching(commands: Command[], text: string): Command[] {
  const words = text.toLowerCase().split(/\s+/);
  return commands.filter((command) => {
    const name = `${command.menu} ${command.title}`.toLowerCase();
    return command !== showPalette && isEnabled(command) && words.every((word) => name.includes(word));
  });
}

function choose(command: Command): void {
  // The focus must be back where it was before a command moves it or opens a dialog.
  flushSync(closeCommandDialog);
  command.run();
}

function OpenPalette(): ReactNode {
  const [{ text, index }, setState] = useState({ text: '', index: 0 });
  const found = matching(COMMANDS, text);
  const active = found[index];
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = STEPS[event.key];
    if (step && active) setState({ text, index: (index + step + found.length) % found.length });
    else if (event.key === 'Enter' && active) choose(active);
    else return;
    event.preventDefault();
  };
  return (
    <dialog
      ref={useModal()}
      className="dialog palette"
      aria-label="Commands"
      onClose={closeCommandDialog}
      onClick={(event) => event.target === event.currentTarget && closeCommandDialog()}
    >
      <div className="palette-search">
        <Search className="muted" />
        <input
          role="combobox"
          aria-label="Command"
          aria-expanded={found.length > 0}
          aria-controls="palette-commands"
          aria-activedescendant={active && `command-${active.id}`}
          placeholder="Type a command"
          spellCheck={false}
          value={text}
          onChange={(event) => setState({ text: event.target.value, index: 0 })}
          onKeyDown={onKeyDown}
        />
      </div>
      <div id="palette-commands" role="listbox" aria-label="Commands" hidden={found.length === 0}>
        {found.map((command) => (
          <div
            key={command.id}
            ref={command === active ? scrollIntoView : undefined}
            id={`command-${command.id}`}
            role="option"
            aria-selected={command === active}
            onClick={() => choose(command)}
          >
            <span className="palette-menu muted">{command.menu}</span>
            <span className="clipped">{command.title}</span>
            {command.shortcut && <Keys shortcut={command.shortcut} />}
          </div>
        ))}
      </div>
      {found.length === 0 && <p className="palette-none muted">No command by that name can run now.</p>}
    </dialog>
  );
}

export function Palette(): ReactNode {
  return useCommandDialog((state) => state.shown === 'palette') && <OpenPalette />;
}
