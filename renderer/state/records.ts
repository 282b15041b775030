// The selected record, and the ways between the Records view and a record's frame.
import { create } from 'zustand';
import type { RecordPlace } from '../../shared/api/record-list.ts';
import { resetWithCapture } from './capture.ts';
import { setFilter } from './filter.ts';
import { showView } from './navigation.ts';
import { selectRow } from './selection.ts';

/** It outlasts the selected row, so that the user can visit the frames of a record's steps and come back. */
export const useSelectedRecord = create<{ place: RecordPlace | null }>(() => ({ place: null }));
resetWithCapture(useSelectedRecord);

/** Selects its frame too. */
export function selectRecord(place: RecordPlace | null): void {
  useSelectedRecord.setState({ place });
  selectRow(place?.row ?? null);
}

export function showRecords(filter: string): void {
  showView('records');
  setFilter(filter);
}

export function showRecord(place: RecordPlace): void {
  selectRecord(place);
  showView('records');
}
