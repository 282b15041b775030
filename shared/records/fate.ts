/** What the wire shows of a record beyond its own bytes. */
export interface RecordFate {
  /** In the partition's log. Null for a produced record that the broker gave none. */
  logOffset: string | null;
  /**
   * A produced record is `acknowledged`, `failed`, `unanswered` (so far) or sent with `acks-0`. A fetched one is
   * `delivered`, or `skipped` if it only came along in its batch: it lies before the offset that was asked for, or
   * the share consumer did not acquire it.
   */
  outcome: 'acknowledged' | 'failed' | 'unanswered' | 'acks-0' | 'delivered' | 'skipped';
  /** The name of the error, if it `failed`. */
  error: string | null;
  /** False also where the wire does not show how its transaction ended. */
  aborted: boolean;
}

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
