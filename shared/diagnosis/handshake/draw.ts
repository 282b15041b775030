import { LABEL, type RecordedFrame, senderOf } from '../../capture/frame.ts';
import { describeEvent, type RowEvent } from '../../describe/events.ts';
import { describeProcess } from '../../describe/process.ts';
import { printable } from '../../format.ts';
import type { TopicNames } from '../../protocol/subjects.ts';
import { softwareOf } from '../clients.ts';
import { describeConnection, verdictOf } from '../connections.ts';
import { findingOf } from '../diagnoser/diagnose.ts';
import type { Diagnoser } from '../diagnoser/diagnoser.ts';
import { brokerOf, type ConnectionHistory, clientName } from '../history.ts';
import { isError } from '../rule.ts';
import type { Handshake, HandshakeStep } from './diagram.ts';
import { eventStep } from './event-steps.ts';
import { frameStep, type StepText } from './frame-steps.ts';
import { stagesOf } from './stages.ts';

const MAX_FIELD_LENGTH = 2000;

/** What a drawing reads of its capture. */
export interface DrawnCapture {
  topics: TopicNames;
  diagnoser: Diagnoser;
  index: { isFailed(row: number): boolean };
  frameAt(row: number): RecordedFrame | undefined;
  eventAt(row: number): RowEvent | undefined;
  /** How many of a connection's rows lie strictly between two rows. */
  rowsBetween(connection: number, after: number, before: number): number;
}

/** A hook saw the client's own dial fail, so there was no connection to speak on or to close. */
function neverConnected({ opened, dialFailures }: ConnectionHistory): boolean {
  return !!opened?.process && opened.proxy === undefined && dialFailures.length > 0;
}

function drawnRows({ handshakeRows, logins, unanswered, close, served }: ConnectionHistory): number[] {
  const marks = logins.flatMap(({ handshake, reply, tokens, error, stray, accepted }) => [
    handshake,
    reply,
    ...tokens,
    error,
    stray,
    accepted,
  ]);
  // A live connection nearly always has a request in flight, which is no part of its handshake.
  const waiting = close || served === 0 ? unanswered.slice(0, 2) : [];
  const rows = [...handshakeRows, ...[...marks, ...waiting].flatMap((mark) => mark?.row ?? [])];
  return [...new Set(rows)].sort((one, other) => one - other);
}

function transportOf(history: ConnectionHistory, side: 'client' | 'broker'): string {
  const { tls, opened, gap } = history;
  // A hook reads plaintext either way, so only the start of a connection tells.
  if (neverConnected(history) || (opened?.process && gap && tls.length === 0)) return '';
  const steps = tls.filter(({ leg }) => leg === side || leg === 'relayed' || leg === 'direct');
  const spoken = steps.filter(({ leg, from, cause }) =>
    leg === 'relayed' ? from === side : leg === 'direct' || cause !== 'not-tls',
  );
  if (spoken.length === 0) return 'plaintext';
  const agreed = steps.find(({ protocol }) => protocol);
  const parts = [
    agreed?.protocol ?? 'TLS',
    agreed?.leg === 'relayed' && (steps.some(({ decrypted }) => decrypted) ? 'decrypted' : 'relayed'),
    agreed?.verified === false && 'not verified',
  ];
  return printable(parts.filter(Boolean).join(', '));
}

function safe({ title, detail, explanation, fields, tone }: StepText): StepText {
  return {
    title: printable(title),
    detail: printable(detail),
    explanation: printable(explanation),
    fields: fields.map((field) => ({
      ...field,
      name: printable(field.name),
      value: printable(field.value, MAX_FIELD_LENGTH),
    })),
    tone,
  };
}

/** A connection's logins with the frames around them, its denials and its close. */
export function drawHandshake(history: ConnectionHistory, capture: DrawnCapture): Handshake {
  const { connection } = history;
  const findings = capture.diagnoser.findingsOf(history);
  const rows = drawnRows(history);
  let start = history.opened?.time;
  const steps = rows.flatMap((row, place): HandshakeStep[] => {
    const [frame, event] = [capture.frameAt(row), capture.eventAt(row)];
    const text = frame
      ? frameStep(
          frame,
          capture.topics,
          capture.diagnoser.captureFacts.loginsOf(history),
          capture.index.isFailed(row),
        )
      : event && eventStep(event, history, findings.some(isError));
    const time = (frame ?? event)?.time;
    if (!text || time === undefined) return [];
    if (event?.type === 'close' && neverConnected(history)) return [];
    start ??= time;
    const labels = frame?.labels ?? 0;
    const login = history.logins.at(-1);
    const endsRawLogin =
      event?.type === 'close' && !!login?.raw && login.tokens.length > 0 && !login.accepted && !login.stray;
    return [
      {
        ...safe(text),
        row,
        frame: frame?.id ?? null,
        at: Math.max(0, time - start),
        from: event
          ? describeEvent(event, undefined, history.opened).from
          : senderOf(frame ?? { direction: 'request' }),
        raw: (labels & LABEL['raw-sasl']) !== 0 || endsRawLogin,
        reauth: (labels & LABEL.reauth) !== 0,
        close: event?.type === 'close',
        skipped: capture.rowsBetween(connection, rows[place - 1] ?? row, row),
      },
    ];
  });
  return {
    connection,
    client: clientName(history),
    software: softwareOf(history),
    process: describeProcess(history.opened?.process),
    broker: printable(brokerOf(history)),
    summary: describeConnection(history),
    transport: { client: transportOf(history, 'client'), broker: transportOf(history, 'broker') },
    open: !history.close,
    verdict: verdictOf(history, findings),
    findings: findings.map((finding) => findingOf(finding, history)),
    stages: stagesOf(history, findings),
    steps,
  };
}
