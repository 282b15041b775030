import type { ReactNode } from 'react';
import { counted } from '../../shared/format.ts';
import { useCapture } from '../state/capture.ts';
import { useListBounds } from '../state/list-bounds.ts';
import { Button } from '../ui/button.tsx';

/** How many rows Clear and Pause keep out of the lists. */
export function useHiddenRows(): { cleared: number; held: number } {
  const { cleared, pausedAt } = useListBounds();
  const held = useCapture(({ capture }) => (pausedAt === null ? 0 : (capture?.rows ?? 0) - pausedAt));
  return { cleared: cleared?.rows ?? 0, held: Math.max(0, held) };
}

/** For an empty list: says what hides rows, and offers to show them. */
export function HiddenRows(): ReactNode {
  const { cleared, held } = useHiddenRows();
  return (
    <>
      {held > 0 && (
        <>
          <p>“Pause” hides {counted(held, 'newer row')}.</p>
          <Button look="primary" onClick={() => useListBounds.setState({ pausedAt: null })}>
            Resume the list
          </Button>
        </>
      )}
      {cleared > 0 && (
        <>
          <p>“Clear” hides {counted(cleared, 'earlier row')}, still in the capture.</p>
          <Button look="primary" onClick={() => useListBounds.setState({ cleared: null })}>
            Show what was cleared
          </Button>
        </>
      )}
    </>
  );
}
