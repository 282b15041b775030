import type { RecordedFrame } from '../../shared/capture/frame.ts';
import type { SessionNote } from '../../shared/describe/summary.ts';
import { sessionNoteAt } from '../../shared/diagnosis/consumers/follow-fetches.ts';
import { API } from '../../shared/protocol/api-keys.ts';
import type { Capture } from './capture.ts';

/** What a Fetch's session leaves unsaid. Undefined for any other frame. */
export function sessionOf(
  capture: Capture,
  { apiKey, connection, id }: RecordedFrame,
): SessionNote | undefined {
  if (apiKey !== API.Fetch) return undefined;
  for (const { state } of capture.diagnoser.captureFacts.analyses.consumption.subjects()) {
    const note = sessionNoteAt(state, connection, id);
    if (note) return note;
  }
  return undefined;
}
