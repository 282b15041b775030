import './commands.css';
import type { ReactNode } from 'react';
import { MENU_NAMES } from '../../shared/api/host.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Keys } from '../ui/keys.tsx';
import { COMMANDS, closeCommandDialog, useCommandDialog } from './commands.ts';

type Line = [title: string, ...shortcuts: string[]];

/** Keys that the focused list reads itself. */
const IN_LISTS: Line[] = [
  ['Previous, Next', 'Up', 'Down'],
  ['By a Page', 'PageUp', 'PageDown'],
  ['First, Last', 'Home', 'End'],
  ['Fold, Unfold a Field', 'Left', 'Right'],
  ['Copy What Is Selected', 'CmdOrCtrl+C'],
  ['Drop the Selection', 'Escape'],
];

function Group({ title, lines }: { title: string; lines: Line[] }): ReactNode {
  if (lines.length === 0) return null;
  return (
    <section>
      <h3 className="section-title">{title}</h3>
      <dl>
        {lines.map(([name, ...shortcuts]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>
              {shortcuts.map((shortcut) => (
                <Keys key={shortcut} shortcut={shortcut} />
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

export function ShortcutSheet(): ReactNode {
  const { shown } = useCommandDialog();
  if (shown !== 'shortcuts') return null;
  const linesOf = (name: string): Line[] =>
    COMMANDS.flatMap(({ menu, title, shortcut }) => (menu === name && shortcut ? [[title, shortcut]] : []));
  return (
    <Dialog
      title="Keyboard shortcuts"
      onClose={closeCommandDialog}
      actions={<Button onClick={closeCommandDialog}>Close</Button>}
    >
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it */}
      <div className="shortcut-sheet" tabIndex={0}>
        {MENU_NAMES.map((name) => (
          <Group key={name} title={name} lines={linesOf(name)} />
        ))}
        <Group title="In a list" lines={IN_LISTS} />
      </div>
    </Dialog>
  );
}
