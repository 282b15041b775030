// Adds frames and events to a story. An ordinary frame is not decoded.
import type { ConnectionEvent } from '../capture/events.ts';
import { LABEL, NO_API, type RecordedFrame, senderOf } from '../conversation/frame.ts';
import { decodeFrame } from '../describe/decode.ts';
import type { TopicNames } from '../describe/subjects.ts';
import { API, isLoginApi } from '../protocol/api-keys.ts';
import { ERROR } from '../protocol/error-codes.ts';
import type { FoundError } from '../protocol/errors.ts';
import { asStructs, asText, ZERO_UUID } from '../protocol/value.ts';
import { findDenials } from './denials.ts';
import type { Sent, Story } from './story.ts';
import { tellLoginFrame, tellOrdinaryRequest } from './tell-login.ts';

const OPENING_REQUESTS = 3;
/** The bound of each of a story's lists. */
const MAX_ITEMS = 32;

/** The rest of the capture, as far as a story needs it. */
export interface Lookups {
  frame(id: number): RecordedFrame | undefined;
  topics: TopicNames;
}

function keep<Item>(list: Item[], item: Item): void {
  if (list.length < MAX_ITEMS) list.push(item);
}

function learnClient(story: Story, frame: RecordedFrame): void {
  const { header, body } = decodeFrame(frame);
  story.clientId ??= asText(header.ClientId) || undefined;
  const name = frame.apiKey === API.ApiVersions && asText(body.ClientSoftwareName);
  if (name) story.software = { name, version: asText(body.ClientSoftwareVersion) ?? '' };
}

function learnVersions(story: Story, frame: RecordedFrame, { id, row, time }: Sent): void {
  const { body, problem } = decodeFrame(frame);
  if (body.ErrorCode !== 0 || problem) return;
  const offered = new Map(
    asStructs(body.ApiKeys).map((api) => [
      Number(api.ApiKey),
      { min: Number(api.MinVersion), max: Number(api.MaxVersion) },
    ]),
  );
  story.versions = { id, row, time, offered, changes: frame.notes?.changes ?? [] };
}

function tellRequest(story: Story, frame: RecordedFrame, sent: Sent): void {
  const { apiKey, labels, notes } = frame;
  const raw = (labels & LABEL['raw-sasl']) !== 0;
  const opens = story.opening.length < OPENING_REQUESTS;
  if (opens) story.opening.push({ ...sent, correlationId: frame.correlationId });
  if (opens || apiKey === API.ApiVersions) learnClient(story, frame);
  const expectsAnswer =
    !(labels & LABEL['no-response-expected']) && !(raw && notes?.sasl?.step === 'layer-choice');
  if (expectsAnswer) keep(story.unanswered, sent);
  if (!isLoginApi(apiKey)) tellOrdinaryRequest(story, sent);
}

function tellResponse(story: Story, frame: RecordedFrame, sent: Sent): void {
  const { apiKey, requestId } = frame;
  let request: Sent | undefined;
  while ((story.unanswered[0]?.id ?? Infinity) <= requestId) request = story.unanswered.shift();
  story.responses++;
  if (isLoginApi(apiKey)) return;
  story.answeredSinceLogin++;
  if (story.served === 0) {
    if (request) keep(story.landmarks, request.row);
    keep(story.landmarks, sent.row);
  }
  if (apiKey === API.ApiVersions) learnVersions(story, frame, sent);
  // A broker answers a request that comes in the middle of a login, but only to refuse it.
  else if (story.logins[0]?.accepted || story.logins.length === 0 || frame.notes?.login === 'accepted')
    story.served++;
  if (request?.id === requestId && !story.used.has(apiKey)) story.used.set(apiKey, request);
}

function lacksTopicId({ code, within }: FoundError): boolean {
  return code === ERROR.UNKNOWN_TOPIC_ID && within.some(({ TopicId }) => TopicId === ZERO_UUID);
}

/** `hasError` says that a response holds a non-zero error code. */
export function tellFrame(
  story: Story,
  frame: RecordedFrame,
  row: number,
  hasError: boolean,
  lookups: Lookups,
): void {
  const { id, time, apiKey, version, notes } = frame;
  const sent: Sent = { id, row, time, apiKey, version };
  story.revision++;
  if (notes?.foreign) story.foreign ??= { id, row, time, from: senderOf(frame), protocol: notes.foreign };
  if (apiKey === NO_API) {
    if (story.served === 0) keep(story.landmarks, row);
    return;
  }
  if (frame.direction === 'request') tellRequest(story, frame, sent);
  else tellResponse(story, frame, sent);
  if (isLoginApi(apiKey) || notes?.login) tellLoginFrame(story, frame, sent);
  if (!hasError) return;
  const { errors } = decodeFrame(frame);
  if (apiKey === API.Produce && errors.some(lacksTopicId)) story.withoutTopicId ??= sent;
  for (const denial of findDenials(frame, errors, sent, story.denials, lookups)) {
    keep(story.denials, denial);
    keep(story.landmarks, row);
  }
}

/** `row` is -1 for an event that is not a row. */
export function tellEvent(story: Story, event: ConnectionEvent, row: number): void {
  story.revision++;
  if (row >= 0 && (event.type === 'close' || story.landmarks.length < MAX_ITEMS)) story.landmarks.push(row);
  if (event.type === 'open') story.opened = event;
  if (event.type === 'connected') story.connected = event;
  if (event.type === 'dial-failed') keep(story.dialFailures, event);
  if (event.type === 'tls') keep(story.tls, event);
  if (event.type === 'close') story.close ??= event;
  if (event.type !== 'gap') return;
  story.gap = true;
  story.unanswered = [];
  const login = story.logins.at(-1);
  if (login && !login.accepted && !login.error) login.incomplete = true;
}
