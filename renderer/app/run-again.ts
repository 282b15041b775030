import { currentCapture, isRecording, latestCapture, shownCapture } from '../state/capture.ts';
import { showRefusal } from '../state/capture-commands.ts';
import type { Command } from '../state/command.ts';
import { engine } from '../state/engine/connection.ts';
import { clearList } from '../state/list-commands.ts';

/** Earlier runs are cleared from the window, so that this one stands alone. They stay in the capture, to compare with. */
export const runAgain: Command = {
  id: 'run-again',
  title: 'Run Again',
  menu: 'Capture',
  shortcut: 'CmdOrCtrl+Enter',
  enabled: () => isRecording() && currentCapture()?.run?.kind === 'command',
  async run() {
    const capture = shownCapture();
    const stopped = await engine.stopCommand(capture);
    if (!stopped.ok) return showRefusal(stopped);
    if ((await latestCapture())?.connections) await clearList.run();
    showRefusal(await engine.runAgain(capture));
  },
};
