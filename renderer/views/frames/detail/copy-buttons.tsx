import { Copy } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Command } from '../../../state/command.ts';
import { Button } from '../../../ui/button.tsx';
import { commandHint } from '../../../ui/keys.tsx';
import { copyAsHex, copyAsJson, copyAsText } from './commands.ts';

function CopyButton({ command, name }: { command: Command; name: string }): ReactNode {
  return (
    <Button look="quiet" aria-label={`Copy as ${name}`} title={commandHint(command)} onClick={command.run}>
      {name}
    </Button>
  );
}

export function CopyButtons({ hasBytes }: { hasBytes: boolean }): ReactNode {
  return (
    <div className="copy-buttons muted">
      <Copy />
      <CopyButton command={copyAsJson} name="JSON" />
      {hasBytes && <CopyButton command={copyAsHex} name="hex" />}
      <CopyButton command={copyAsText} name="text" />
    </div>
  );
}
