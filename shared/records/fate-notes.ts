import type { RecordFate } from '../api/record-list.ts';

/** What is said beside an offset, or in its place. */
export const OUTCOME_NOTES: Partial<Record<RecordFate['outcome'], string>> = {
  unanswered: 'no response',
  'acks-0': 'acks=0',
  skipped: 'skipped',
};

export function offsetText(
  { logOffset, outcome, error, aborted }: RecordFate,
  stress = (name: string): string => name,
): string {
  const notes = [error ? stress(error) : OUTCOME_NOTES[outcome], aborted && 'aborted'].filter(Boolean);
  return `${logOffset === null ? 'no offset' : `offset ${logOffset}`}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}`;
}
