import { mayCloseCapture } from '../capture/commands.ts';
import type { Command } from '../commands/command.ts';
import { showError } from '../shell/toast-store.ts';
import { engine } from '../transport/connection.ts';

export const tryDemo: Command = {
  id: 'try-demo',
  title: 'Try a Demo',
  menu: 'File',
  async run() {
    if (!(await mayCloseCapture('Start the demo?'))) return;
    const outcome = await engine.startDemo();
    if (!outcome.ok) showError(outcome.message);
  },
};
