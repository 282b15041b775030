import { flushSync } from 'react-dom';
import { showView } from '../../state/navigation.ts';
import { selectRow } from '../../state/selection.ts';

/** The filter stays, so that Records is as it was when the user comes back. */
export function showFrame(row: number): void {
  selectRow(row);
  flushSync(() => showView('frames'));
  document.querySelector<HTMLElement>('[role="grid"]')?.focus();
}
