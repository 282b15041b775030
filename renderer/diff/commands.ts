import type { FrameDetail } from '../../shared/describe/frame-detail.ts';
import { useSelection } from '../capture/selection.ts';
import { hasCapture } from '../capture/store.ts';
import type { Command } from '../commands/command.ts';
import { onSelectedRow } from '../detail/commands.ts';
import { showNote } from '../shell/toast-store.ts';
import { compareWithWorking, openOtherCapture, showDiff, useDiff } from './store.ts';

function onSelectedFrame(act: (frame: FrameDetail) => void): Pick<Command, 'enabled' | 'run'> {
  return onSelectedRow((detail) =>
    detail.kind === 'frame' ? act(detail) : showNote('This row is no frame, so it has no fields to compare'),
  );
}

export const compareFrames: Command = {
  id: 'compare-frames',
  title: 'Compare Frame with Another',
  menu: 'Go',
  shortcut: 'CmdOrCtrl+D',
  ...onSelectedFrame(({ id }) => {
    const { marked } = useDiff.getState();
    useDiff.setState({ marked: marked === null ? id : null });
    if (marked === null) showNote(`Frame ${id} is marked. Select another and compare again.`);
    else if (marked !== id) showDiff('frames', { left: { id: marked }, right: { id } });
  }),
};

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
