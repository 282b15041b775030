import { decodeFrame } from '../capture/decode.ts';
import type { RecordedFrame } from '../capture/frame.ts';
import { ERROR } from '../protocol/error-codes.ts';
import type { FoundError } from '../protocol/errors.ts';
import { findSubjects, type TopicNames } from '../protocol/subjects.ts';
import { asText } from '../protocol/value.ts';
import type { Denial, FramePlace } from './history.ts';

const MAX_NAMED = 10;
const DENIED: ReadonlySet<number> = new Set([
  ERROR.TOPIC_AUTHORIZATION_FAILED,
  ERROR.GROUP_AUTHORIZATION_FAILED,
  ERROR.CLUSTER_AUTHORIZATION_FAILED,
  ERROR.TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
]);

/** CreateTopics may succeed, and only withhold the new topic's configs (KIP-525). */
function isDenial({ code, within: [holder] }: FoundError): boolean {
  const configsOnly = holder?.TopicConfigErrorCode === code && holder.ErrorCode !== code;
  return DENIED.has(code) && !configsOnly;
}

function named(names: (string | undefined)[], otherwise: string[] = []): string[] {
  const distinct = [...new Set(names)].filter((name) => name !== undefined);
  return (distinct.length > 0 ? distinct : otherwise).sort().slice(0, MAX_NAMED);
}

/** A response's authorization errors, one for each code, leaving out those already `known`. */
export function findDenials(
  response: RecordedFrame,
  found: readonly FoundError[],
  { id, row, time }: FramePlace,
  known: readonly Denial[],
  capture: { frame(id: number): RecordedFrame | undefined; topics: TopicNames },
): Denial[] {
  const errors = found.filter(isDenial);
  if (errors.length === 0) return [];
  const request = capture.frame(response.requestId);
  const asked = request && decodeFrame(request);
  const subjects = asked?.layout && findSubjects(asked.body, asked.layout.body, capture.topics);
  const denials = [...new Set(errors.map(({ code }) => code))].map((code): Denial => {
    // The structs around an error code name what was denied. A request may be about more than that.
    const around = errors.filter((error) => error.code === code).flatMap(({ within }) => within);
    const topics = around.map((struct) => capture.topics.of(struct) ?? asText(struct.ResourceName));
    return {
      id,
      row,
      time,
      code,
      apiKey: response.apiKey,
      request: response.requestId,
      topics: named(topics, subjects?.topics),
      groups: named(
        around.map((struct) => asText(struct.GroupId ?? struct.ResourceName)),
        subjects?.groups,
      ),
      transactions: named([], subjects?.transactions),
    };
  });
  const keyOf = ({ code, apiKey, topics, groups, transactions }: Denial): string =>
    JSON.stringify([code, apiKey, topics, groups, transactions]);
  return denials.filter((denial) => !known.some((earlier) => keyOf(earlier) === keyOf(denial)));
}
