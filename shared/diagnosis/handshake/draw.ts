import type { Handshake, HandshakeStep } from '../../api/handshake.ts';
import { LABEL, type RecordedFrame, senderOf } from '../../conversation/frame.ts';
import { describeEvent, type RowEvent } from '../../describe/events.ts';
import type { TopicNames } from '../../describe/subjects.ts';
import { printable } from '../../format.ts';
import type { Casebook } from '../casebook.ts';
import { softwareOf } from '../clients.ts';
import { describeConnection, verdictOf } from '../describe-connection.ts';
import { findingOf } from '../diagnose.ts';
import { isError } from '../rule.ts';
import { brokerOf, clientName, type Story } from '../story.ts';
import { eventStep } from './event-steps.ts';
import { frameStep, type StepText } from './frame-steps.ts';
import { stagesOf } from './stages.ts';

const MAX_FIELD_LENGTH = 2000;

/** What a drawing reads of its capture. */
export interface DrawnCapture {
  topics: TopicNames;
  casebook: Casebook;
  frameAt(row: number): RecordedFrame | undefined;
  eventAt(row: number): RowEvent | undefined;
  /** How many of a connection's rows lie strictly between two rows. */
  rowsBetween(connection: number, after: number, before: number): number;
}

function drawnRows({ landmarks, logins, unanswered, close, served }: Story): number[] {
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
  const rows = [...landmarks, ...[...marks, ...waiting].flatMap((mark) => mark?.row ?? [])];
  return [...new Set(rows)].sort((one, other) => one - other);
}

function transportOf({ tls }: Story, side: 'client' | 'broker'): string {
  const steps = tls.filter(({ leg }) => leg === side || leg === 'relayed' || leg === 'direct');
  const spoken = steps.filter(({ leg, from, cause }) =>
    leg === 'relayed' ? from === side : leg === 'direct' || cause !== 'not-tls',
  );
  if (spoken.length === 0) return 'plaintext';
  const agreed = steps.find(({ protocol }) => protocol);
  const parts = [
    agreed?.protocol ?? 'TLS',
    agreed?.leg === 'relayed' && 'relayed',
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
export function drawHandshake(story: Story, capture: DrawnCapture): Handshake {
  const { connection } = story;
  const claims = capture.casebook.claimsOf(story);
  const rows = drawnRows(story);
  let start = story.opened?.time;
  const steps = rows.flatMap((row, place): HandshakeStep[] => {
    const [frame, event] = [capture.frameAt(row), capture.eventAt(row)];
    const text = frame
      ? frameStep(frame, capture.topics, capture.casebook.overview)
      : event && eventStep(event, story, claims.some(isError));
    const time = (frame ?? event)?.time;
    if (!text || time === undefined) return [];
    start ??= time;
    const labels = frame?.labels ?? 0;
    const login = story.logins.at(-1);
    const endsRawLogin =
      event?.type === 'close' && !!login?.raw && login.tokens.length > 0 && !login.accepted && !login.stray;
    return [
      {
        ...safe(text),
        row,
        frame: frame?.id ?? null,
        at: Math.max(0, time - start),
        from: event ? describeEvent(event).from : senderOf(frame ?? { direction: 'request' }),
        raw: (labels & LABEL['raw-sasl']) !== 0 || endsRawLogin,
        reauth: (labels & LABEL.reauth) !== 0,
        close: event?.type === 'close',
        skipped: capture.rowsBetween(connection, rows[place - 1] ?? row, row),
      },
    ];
  });
  return {
    connection,
    client: clientName(story),
    software: softwareOf(story),
    broker: printable(brokerOf(story)),
    summary: describeConnection(story),
    transport: { client: transportOf(story, 'client'), broker: transportOf(story, 'broker') },
    open: !story.close,
    verdict: verdictOf(story, claims),
    findings: claims.map((claim) => findingOf(claim, story)),
    stages: stagesOf(story, claims),
    steps,
  };
}
