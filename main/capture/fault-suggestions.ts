import { LABEL, NO_API } from '../../shared/capture/frame.ts';
import { type FaultSuggestion, suggestFaults } from '../../shared/faults/suggestions.ts';
import type { Capture } from './capture.ts';
import { CaptureSource } from './filter-source.ts';

/** Empty for an event, and for a frame that is no Kafka request or response. */
export function faultsFor(capture: Capture, chosen: number): FaultSuggestion[] {
  const source = new CaptureSource(capture);
  const row =
    capture.frameAt(chosen)?.direction === 'response' ? (capture.index.partner[chosen] ?? -1) : chosen;
  const request = capture.frameAt(row);
  if (!request || request.apiKey === NO_API) return [];
  const facts = {
    apiKey: request.apiKey,
    client: source.client(row),
    user: source.user(row),
    topics: source.topics(row),
    groups: source.groups(row),
  };
  return suggestFaults(facts, !(request.labels & LABEL['no-response-expected']));
}
