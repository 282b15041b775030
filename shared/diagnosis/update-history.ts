// Adds frames and events to a history. An ordinary frame is not decoded.

import { type Decoded, decodeFrame } from '../capture/decode.ts';
import type { ConnectionEvent } from '../capture/events.ts';
import { isRefusal } from '../capture/fault.ts';
import { LABEL, NO_API, type RecordedFrame, senderOf } from '../capture/frame.ts';
import { readVersionChanges } from '../capture/version-changes.ts';
import { API, isLoginApi } from '../protocol/api-keys.ts';
import { ERROR } from '../protocol/error-codes.ts';
import type { FoundError } from '../protocol/errors.ts';
import type { TopicNames } from '../protocol/subjects.ts';
import { asStructs, asText, ZERO_UUID } from '../protocol/value.ts';
import { findDenials } from './denials.ts';
import type { ConnectionHistory, SentFrame } from './history.ts';
import { addLoginFrame, addOrdinaryRequest } from './login-attempts.ts';

const OPENING_REQUESTS = 3;
/** The bound of each of a history's lists. */
const MAX_ITEMS = 32;

/** The rest of the capture, as far as a history needs it. */
export interface Lookups {
  frame(id: number): RecordedFrame | undefined;
  topics: TopicNames;
}

function keep<Item>(list: Item[], item: Item): void {
  if (list.length < MAX_ITEMS) list.push(item);
}

function learnClient(history: ConnectionHistory, frame: RecordedFrame): void {
  const { header, body } = decodeFrame(frame);
  history.clientId ??= asText(header.ClientId) || undefined;
  const name = frame.apiKey === API.ApiVersions && asText(body.ClientSoftwareName);
  if (name) history.software = { name, version: asText(body.ClientSoftwareVersion) ?? '' };
}

function learnVersions(history: ConnectionHistory, frame: RecordedFrame, { id, row, time }: SentFrame): void {
  const { body, problem } = decodeFrame(frame);
  if (body.ErrorCode !== 0 || problem) return;
  const offered = new Map(
    asStructs(body.ApiKeys).map((api) => [
      Number(api.ApiKey),
      { min: Number(api.MinVersion), max: Number(api.MaxVersion) },
    ]),
  );
  history.versions = { id, row, time, offered, changes: readVersionChanges(frame.notes?.changes) };
}

function addRequest(history: ConnectionHistory, frame: RecordedFrame, sent: SentFrame): void {
  const { apiKey, labels, notes } = frame;
  const raw = (labels & LABEL['raw-sasl']) !== 0;
  const opens = history.opening.length < OPENING_REQUESTS;
  if (opens) history.opening.push({ ...sent, correlationId: frame.correlationId });
  if (opens || apiKey === API.ApiVersions) learnClient(history, frame);
  const expectsAnswer =
    !(labels & LABEL['no-response-expected']) && !(raw && notes?.sasl?.step === 'layer-choice');
  if (expectsAnswer) keep(history.unanswered, sent);
  if (!isLoginApi(apiKey)) addOrdinaryRequest(history, sent);
}

/** Counts a response. Returns the latest request that no longer waits. */
function takeAnswered(history: ConnectionHistory, requestId: number): SentFrame | undefined {
  let request: SentFrame | undefined;
  const { unanswered } = history;
  while (unanswered.length > 0 && (unanswered[0]?.id ?? 0) <= requestId) request = unanswered.shift();
  history.responses++;
  return request;
}

function addResponse(history: ConnectionHistory, frame: RecordedFrame, sent: SentFrame): void {
  const { apiKey, requestId } = frame;
  const request = takeAnswered(history, requestId);
  if (isLoginApi(apiKey)) return;
  history.answeredSinceLogin++;
  if (history.served === 0) {
    if (request) keep(history.handshakeRows, request.row);
    keep(history.handshakeRows, sent.row);
  }
  if (apiKey === API.ApiVersions) learnVersions(history, frame, sent);
  // A broker answers a request that comes in the middle of a login, but only to refuse it.
  else if (history.logins.length === 0 || history.logins[0]?.accepted || frame.notes?.login === 'accepted')
    history.served++;
  if (request?.id === requestId && !history.used.has(apiKey)) history.used.set(apiKey, request);
}

function lacksTopicId({ code, within }: FoundError): boolean {
  return code === ERROR.UNKNOWN_TOPIC_ID && within.some(({ TopicId }) => TopicId === ZERO_UUID);
}

/** Whether a connection is past its opening and its login, so that the next two functions will do for this API. */
export function isSteady({ served, opening, logins, used }: ConnectionHistory, apiKey: number): boolean {
  const isLoggedIn = logins.length === 0 || !!(logins[0]?.accepted && logins.at(-1)?.accepted);
  const isOpen = served > 0 && opening.length >= OPENING_REQUESTS;
  return isOpen && isLoggedIn && apiKey !== API.ApiVersions && used.has(apiKey);
}

/** These two do what `addFrameToHistory` would, for a frame without errors, labels or notes. */
export function addSteadyRequest(history: ConnectionHistory, sent: SentFrame): void {
  history.revision++;
  keep(history.unanswered, sent);
}

export function addSteadyResponse(history: ConnectionHistory, requestId: number): void {
  history.revision++;
  takeAnswered(history, requestId);
  history.answeredSinceLogin++;
  history.served++;
}

function followFault(
  history: ConnectionHistory,
  { id, requestId, direction, apiKey, notes }: RecordedFrame,
): void {
  const fault = notes?.fault;
  if (fault && (direction === 'request' || fault.withheld)) {
    history.injected = { request: requestId || id, withheld: !!fault.withheld };
    return;
  }
  const endsLogin =
    fault &&
    isRefusal(fault) &&
    (isLoginApi(apiKey) || apiKey === API.ApiVersions || fault.action === 'refuse-login');
  if (!endsLogin && !history.close && requestId >= (history.injected?.request ?? 0))
    history.injected = undefined;
}

/** `hasError` says that a response holds a non-zero error code. */
export function addFrameToHistory(
  history: ConnectionHistory,
  lazy: { frame: RecordedFrame; decoded: Decoded },
  row: number,
  hasError: boolean,
  lookups: Lookups,
): void {
  const { frame } = lazy;
  const { id, time, apiKey, version, notes } = frame;
  const sent: SentFrame = { id, row, time, apiKey, version };
  history.revision++;
  if (notes?.foreign) history.foreign ??= { id, row, time, from: senderOf(frame), protocol: notes.foreign };
  if (apiKey === NO_API) {
    if (history.served === 0) keep(history.handshakeRows, row);
    return;
  }
  if (frame.direction === 'request') addRequest(history, frame, sent);
  else addResponse(history, frame, sent);
  if (isLoginApi(apiKey) || notes?.login) addLoginFrame(history, frame, sent);
  if (notes?.fault || history.injected) followFault(history, frame);
  if (!hasError || (notes?.fault && isRefusal(notes.fault))) return;
  const { errors } = lazy.decoded;
  if (apiKey === API.Produce && errors.some(lacksTopicId)) history.withoutTopicId ??= sent;
  for (const denial of findDenials(frame, errors, sent, history.denials, lookups)) {
    keep(history.denials, denial);
    keep(history.handshakeRows, row);
  }
}

/** `row` is -1 for an event that is not a row. */
export function addEventToHistory(history: ConnectionHistory, event: ConnectionEvent, row: number): void {
  history.revision++;
  if (row >= 0 && (event.type === 'close' || history.handshakeRows.length < MAX_ITEMS))
    history.handshakeRows.push(row);
  if (event.type === 'open') history.opened = event;
  if (event.type === 'connected') history.connected = event;
  if (event.type === 'dial-failed') keep(history.dialFailures, event);
  if (event.type === 'tls') keep(history.tls, event);
  if (event.type === 'close') history.close ??= event;
  if (event.type !== 'gap') return;
  history.gap = true;
  history.unanswered = [];
  const login = history.logins.at(-1);
  if (login && !login.accepted && !login.error) login.incomplete = true;
}
