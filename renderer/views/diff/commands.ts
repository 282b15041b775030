import { hasCapture } from '../../state/capture.ts';
import type { Command } from '../../state/command.ts';
import {
  compareFrames,
  compareWithWorking,
  onSelectedFrame,
  openOtherCapture,
  showDiff,
} from '../../state/diff.ts';
import { showNote } from '../../state/messages.ts';
import { useSelection } from '../../state/selection.ts';

const compareForms: Command = {
  id: 'compare-forms',
  title: 'Compare Frame as Received and Forwarded',
  menu: 'Go',
  ...onSelectedFrame(({ id, forwarded }) =>
    forwarded
      ? showDiff('frames', { left: { id }, right: { id, forwarded: true } })
      : showNote('This frame was forwarded as it came'),
  ),
};

export const DIFF_COMMANDS: Command[] = [
  {
    id: 'compare-with-working',
    title: 'Compare with a Working Login',
    menu: 'Go',
    shortcut: 'CmdOrCtrl+Shift+D',
    enabled: hasCapture,
    run: () => compareWithWorking(useSelection.getState().scope.connection ?? null),
  },
  compareFrames,
  compareForms,
  {
    id: 'compare-with-capture',
    title: 'Compare with Another Capture…',
    menu: 'File',
    enabled: hasCapture,
    run: openOtherCapture,
  },
];
