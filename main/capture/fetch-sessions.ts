import type { RecordedFrame } from '../../shared/capture/frame.ts';
import type { SessionNote } from '../../shared/describe/summary.ts';
import type { AnalyserName } from '../../shared/diagnosis/analysers/all.ts';
import { sessionNoteAt } from '../../shared/diagnosis/consumers/follow-fetches.ts';
import type { Term } from '../../shared/filter/source.ts';
import { API } from '../../shared/protocol/api-keys.ts';
import type { Capture } from './capture.ts';

/** The analysers needed to filter and list rows, when no finding is wanted. Only a Fetch depends on one. */
export function analysersForRows({ apis }: Term): AnalyserName[] {
  return apis && !apis.has(API.Fetch) ? [] : ['consumption'];
}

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
