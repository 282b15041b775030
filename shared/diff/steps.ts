// A connection as the steps that a diff aligns: a request with its response, a SASL token, or an event.

import { decodeFrame } from '../capture/decode.ts';
import type { TlsEvent } from '../capture/events.ts';
import { LABEL, NO_API, type RecordedFrame, senderOf } from '../capture/frame.ts';
import { describeEvent, type RowEvent } from '../describe/events.ts';
import { summarise } from '../describe/summary.ts';
import { type ConnectionHistory, isEncrypted } from '../diagnosis/history.ts';
import { isError } from '../diagnosis/rule.ts';
import { MAX_DIFF_BYTES, MAX_DIFF_STEPS } from '../limits.ts';
import { API } from '../protocol/api-keys.ts';
import { distinctErrorNames } from '../protocol/errors.ts';
import { apiName } from '../protocol/schemas.ts';
import type { Struct } from '../protocol/value.ts';
import { stepOf } from '../sasl/mechanisms.ts';
import type { DiffCell, DiffHeading } from './result.ts';
import type { Connection } from './source.ts';

export type Step = { name: string; cell: DiffCell } & (
  | { kind: 'exchange'; request: RecordedFrame; response: RecordedFrame | undefined; ordinary: boolean }
  | { kind: 'token'; frame: RecordedFrame }
  | { kind: 'event'; facts: Struct }
);

/** One side of a diff: the steps of a connection in order, and how it ended. */
export interface Timeline {
  steps: Step[];
  outcome: NonNullable<DiffHeading['outcome']>;
  /** What came in place of a further step. Undefined if the connection went on. */
  ending: DiffCell | undefined;
  /** It has more steps than are compared. */
  truncated: boolean;
  /** Some of its traffic is missing, so a step that it lacks may have been taken. */
  gap: boolean;
}

function closeText({ close, gap }: ConnectionHistory): string {
  if (gap) return 'not captured';
  return close ? `${close.by === 'kaftap' ? 'Kaftap' : close.by} closed` : 'still open';
}

function hasErrorFinding({ source, history }: Connection): boolean {
  return source.diagnoser.findingsOf(history).some(isError);
}

function exchangeStep(connection: Connection, request: RecordedFrame, row: number): Step {
  const { source, history } = connection;
  const { apiKey, version } = request;
  const response = source.frameAt(source.index.partner[row] ?? -1);
  const described = apiKey === API.SaslHandshake || !response ? request : response;
  const errors = response ? decodeFrame(response).errors : [];
  const unanswered = !response && !(request.labels & LABEL['no-response-expected']);
  const failed = unanswered
    ? !history.gap &&
      (history.close?.by === 'broker' || (history.served === 0 && hasErrorFinding(connection)))
    : errors.length > 0 && source.index.isFailed(source.index.partner[row] ?? -1);
  const parts = unanswered
    ? [closeText(history), 'no reply']
    : [summarise(described, decodeFrame(described), source.topics), ...distinctErrorNames(errors)];
  return {
    kind: 'exchange',
    name: apiName(apiKey),
    cell: {
      text: [`v${version}`, ...parts].filter(Boolean).join(', '),
      tone: failed ? 'failed' : 'plain',
      row,
    },
    request,
    response,
    ordinary: apiKey !== API.ApiVersions && apiKey !== API.SaslHandshake,
  };
}

function tokenStep({ source, history }: Connection, frame: RecordedFrame, row: number): Step {
  const { sasl, login } = frame.notes ?? {};
  const decoded = decodeFrame(frame);
  const failed = login === 'refused' || sasl?.step === 'refusal' || decoded.errors.length > 0;
  const { title, diffDetail } = stepOf(sasl);
  return {
    kind: 'token',
    // The other side of this step may be a refusal, so its name must not give the outcome.
    name: sasl?.step === 'accepted' ? 'Login result' : title,
    cell: {
      text: summarise(frame, decoded, source.topics, sasl && diffDetail?.(sasl)),
      tone: failed ? 'failed' : login === 'accepted' ? 'ok' : 'plain',
      raw: history.logins.some(({ tokens: [first] }) => first?.raw && first.row === row),
      row,
    },
    frame,
  };
}

function tlsFacts(event: TlsEvent): Struct {
  const [leaf] = event.chain ?? [];
  return {
    Protocol: event.protocol,
    Protocols: event.protocols,
    Cipher: event.cipher,
    ServerName: event.serverName,
    Verified: event.verified,
    ClientCertificate: event.clientCertificate,
    Alert: event.alert,
    Cause: event.cause,
    Issuer: leaf?.issuer,
    // Each broker has a certificate of its own, whereas a client's is its identity.
    [event.leg === 'client' ? 'ClientSubject' : 'Subject']: leaf?.subject,
  };
}

function eventStep(event: RowEvent, history: ConnectionHistory, row: number): Step | undefined {
  // A gap is a fault of the capture, not something that the client or the broker did.
  if (event.type === 'gap') return undefined;
  // A target that could not be dialled does not matter once another one could.
  if (event.type === 'close' || (event.type === 'dial-failed' && history.connected)) return undefined;
  const { title, summary, failed } = describeEvent(event);
  const cell: DiffCell = {
    text: summary.replace(/^with the \w+, /, '') || title,
    tone: failed ? 'failed' : 'plain',
    row,
  };
  if (event.type !== 'tls') return { kind: 'event', name: title, cell, facts: {} };
  const name = event.leg === 'relayed' || event.leg === 'direct' ? title : `TLS with the ${event.leg}`;
  return { kind: 'event', name, cell, facts: tlsFacts(event) };
}

function stepAt(connection: Connection, row: number): Step | undefined {
  const { source, history } = connection;
  const frame = source.frameAt(row);
  if (!frame) {
    const event = source.eventAt(row);
    return event && eventStep(event, history, row);
  }
  if (frame.apiKey === NO_API) {
    const text = summarise(frame, decodeFrame(frame), source.topics);
    const cell: DiffCell = { text, tone: history.gap ? 'plain' : 'failed', row };
    return { kind: 'event', name: 'Unreadable bytes', cell, facts: { From: senderOf(frame) } };
  }
  if (frame.apiKey === API.SaslAuthenticate) return tokenStep(connection, frame, row);
  return frame.direction === 'request' ? exchangeStep(connection, frame, row) : undefined;
}

/** Kaftap connects to the broker while the client's first request comes in, so their order is chance. */
function* orderedRows({ source, history }: Connection): Generator<number> {
  const setUp = (leg: 'client' | 'broker'): number[] =>
    history.handshakeRows.filter((row) => {
      const event = source.eventAt(row);
      if (event?.type === 'dial-failed') return leg === 'broker';
      return (
        event?.type === 'tls' &&
        event.leg === leg &&
        (event.step === 'established' || history.responses === 0)
      );
    });
  const early = [...setUp('client'), ...setUp('broker')];
  yield* early;
  for (const row of source.rowsOf(history.connection)) if (!early.includes(row)) yield row;
}

/** Stops at the first ordinary request and its response, unless `whole`. */
export function timelineOf(connection: Connection, whole: boolean): Timeline {
  const { history } = connection;
  const steps: Step[] = [];
  let bytes = 0;
  let [served, truncated, stopped] = [false, false, false];
  for (const row of orderedRows(connection)) {
    const step = stepAt(connection, row);
    if (!step) continue;
    truncated = steps.length === MAX_DIFF_STEPS || bytes > MAX_DIFF_BYTES;
    if (truncated) break;
    steps.push(step);
    if (step.kind === 'exchange') bytes += step.request.bytes.length + (step.response?.bytes.length ?? 0);
    if (step.kind !== 'exchange' || !step.ordinary) continue;
    served ||= !!step.response || (step.request.labels & LABEL['no-response-expected']) !== 0;
    stopped = !whole;
    if (stopped) break;
  }

  const succeeded =
    served ||
    !!history.logins[0]?.accepted ||
    (isEncrypted(history) && history.tls.at(-1)?.step === 'encrypted');
  const ended = !stopped && !truncated;
  const refused = history.close?.by === 'broker' && !history.gap && !succeeded;
  const failedAtEnd = refused || (hasErrorFinding(connection) && (!succeeded || (whole && ended)));
  const failed = failedAtEnd || steps.some(({ cell }) => cell.tone === 'failed');
  const last = steps.at(-1);
  const awaited = last?.kind === 'token' && last.frame.direction === 'request' && !succeeded;
  const text = `${closeText(history)}${awaited ? ', no reply' : ''}`;
  return {
    steps,
    outcome: failed ? 'failed' : succeeded ? 'worked' : 'undecided',
    ending: ended ? { text, tone: failedAtEnd ? 'failed' : 'plain' } : undefined,
    truncated,
    gap: history.gap,
  };
}
