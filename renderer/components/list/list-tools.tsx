import { ArrowDownToLine, Eraser, Pause, Play, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { counted } from '../../../shared/format.ts';
import { useCapture } from '../../state/capture.ts';
import type { Command } from '../../state/command.ts';
import { useFrameList } from '../../state/list.ts';
import { useListBounds } from '../../state/list-bounds.ts';
import { clearList, followTail, togglePause, undoClear } from '../../state/list-commands.ts';
import { Button } from '../../ui/button.tsx';
import { commandHint } from '../../ui/keys.tsx';

export function Tool({
  command,
  icon,
  name,
}: {
  command: Command;
  icon: ReactNode;
  name: string;
}): ReactNode {
  return (
    <Button look="quiet" aria-label={name} title={commandHint(command)} onClick={command.run}>
      {icon} <span className="tool-name">{name}</span>
    </Button>
  );
}

function Held({ since }: { since: number }): ReactNode {
  const held = useCapture(({ capture }) => (capture?.rows ?? since) - since);
  return <span className="clipped tone-warning">Paused, {counted(held, 'new row')}</span>;
}

/** For the list of frames, and that of records. */
export function ListTools(): ReactNode {
  const { cleared, pausedAt } = useListBounds();
  const recording = useCapture((state) => state.capture?.recording);
  const following = useFrameList((state) => state.following);
  const paused = pausedAt !== null;
  return (
    <>
      {paused && <Held since={pausedAt} />}
      {recording && !following && !paused && (
        <Tool command={followTail} icon={<ArrowDownToLine />} name="Follow newest" />
      )}
      {(recording || paused) && (
        <Tool command={togglePause} icon={paused ? <Play /> : <Pause />} name={paused ? 'Resume' : 'Pause'} />
      )}
      {recording && <Tool command={clearList} icon={<Eraser />} name="Clear" />}
      {cleared && <Tool command={undoClear} icon={<Undo2 />} name="Show cleared" />}
    </>
  );
}
