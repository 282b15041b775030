import { GitCompareArrows } from 'lucide-react';
import type { ReactNode } from 'react';
import { commandHint } from '../commands/keys.tsx';
import { Button } from '../widgets/button.tsx';
import { compareFrames } from './commands.ts';
import { useDiff } from './store.ts';

/** For the selected frame, whose id this is. */
export function CompareButton({ id }: { id: number }): ReactNode {
  const marked = useDiff((state) => state.marked);
  return (
    <div className="toolbar-end">
      <Button look="quiet" title={commandHint(compareFrames)} onClick={compareFrames.run}>
        <GitCompareArrows />{' '}
        {marked === null ? 'Compare' : marked === id ? 'Unmark' : `Compare with frame ${marked}`}
      </Button>
    </div>
  );
}
