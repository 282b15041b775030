// The frames with which Kaftap answers in a broker's place.
import { NO_BYTES } from '../bytes.ts';
import { API } from '../protocol/api-keys.ts';
import { ERROR } from '../protocol/error-codes.ts';
import { findErrors } from '../protocol/errors.ts';
import { findLayout, rawTokenLayout } from '../protocol/schemas.ts';
import type { TopicNames } from '../protocol/subjects.ts';
import type { Struct } from '../protocol/value.ts';
import { writeMessage } from '../protocol/writer.ts';
import { type FrameHead, RAW_TOKEN } from '../relay/frame-hook.ts';
import { errorBody } from './error-response.ts';
import type { ReadRequest } from './request-reader.ts';
import type { ActiveRule } from './rule-set.ts';

/** The broker sees no part of the request, so a topic that the rule is not about gets a reason to ask again. */
function codeForOthers(apiKey: number): number {
  if (apiKey === API.Fetch) return 0;
  return apiKey === API.Metadata ? ERROR.LEADER_NOT_AVAILABLE : ERROR.REQUEST_TIMED_OUT;
}

/** Undefined if this request cannot be answered with the error. */
export function errorFor(
  { head, facts, body }: ReadRequest,
  code: number,
  passes: ActiveRule['passes'],
  names: TopicNames,
): Struct | undefined {
  const layout = findLayout(head.apiKey, head.version, 'response');
  if (!layout || !body) return undefined;
  const meant = facts.topics.filter((topic) => passes({ ...facts, topics: [topic] }));
  const answer = errorBody(layout, body, (topic) => {
    const name = topic && names.of(topic);
    return name && meant.length > 0 && !meant.includes(name) ? codeForOthers(head.apiKey) : code;
  });
  return findErrors(answer, layout.body).length > 0 ? answer : undefined;
}

export function responseFrame(head: FrameHead, body: Struct): Uint8Array {
  // A broker refuses a version of ApiVersions in the form of v0.
  const refusesVersion = head.apiKey === API.ApiVersions && body.ErrorCode === ERROR.UNSUPPORTED_VERSION;
  const layout = findLayout(head.apiKey, refusesVersion ? 0 : head.version, 'response');
  return layout ? writeMessage({ header: { CorrelationId: head.correlationId }, body }, layout) : NO_BYTES;
}

export function tokenFrame(head: FrameHead, token: Uint8Array): Uint8Array {
  if (head !== RAW_TOKEN) return responseFrame(head, { AuthBytes: token });
  return writeMessage({ header: {}, body: {}, trailing: token }, rawTokenLayout('response'));
}
