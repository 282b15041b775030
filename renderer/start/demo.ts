import { mayCloseCapture, showRefusal } from '../capture/commands.ts';
import { shownCapture } from '../capture/store.ts';
import type { Command } from '../commands/command.ts';
import { engine } from '../transport/connection.ts';

export const tryDemo: Command = {
  id: 'try-demo',
  title: 'Try a Demo',
  menu: 'File',
  async run() {
    const capture = shownCapture();
    if (await mayCloseCapture(capture, 'Start the demo?')) showRefusal(await engine.startDemo(capture));
  },
};
