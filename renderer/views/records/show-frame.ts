import { flushSync } from 'react-dom';
import type { RecordPlace } from '../../../shared/api/record-list.ts';
import { showView } from '../../state/navigation.ts';
import { selectRow } from '../../state/selection.ts';
import { useDetail } from '../frames/detail/store.ts';

/** The filter stays, so that Records is as it was when the user comes back. */
export function showFrame(row: number): void {
  selectRow(row);
  flushSync(() => showView('frames'));
  document.querySelector<HTMLElement>('[role="grid"]')?.focus();
}

export function showRecordFrame({ row }: RecordPlace): void {
  useDetail.setState({ section: 'records' });
  showFrame(row);
}
