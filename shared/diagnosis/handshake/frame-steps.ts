// What each frame of a handshake is called, and what it is for.

import { type Decoded, decodeFrame } from '../../capture/decode.ts';
import { type Fault, faultName, isRefusal } from '../../capture/fault.ts';
import type { RecordedFrame } from '../../capture/frame.ts';
import { NO_API } from '../../capture/frame.ts';
import type { SaslFacts } from '../../capture/sasl-facts.ts';
import { summarise } from '../../describe/summary.ts';
import { formatDuration } from '../../format.ts';
import { API } from '../../protocol/api-keys.ts';
import { distinctErrorNames } from '../../protocol/errors.ts';
import { apiName } from '../../protocol/schemas.ts';
import type { TopicNames } from '../../protocol/subjects.ts';
import { asNumber, asText, asTexts } from '../../protocol/value.ts';
import { stepOf } from '../../sasl/mechanisms.ts';
import type { ClusterLogins } from '../rules/capture-facts.ts';
import { compareSecret } from '../rules/secrets.ts';
import { requestName } from '../words.ts';
import type { HandshakeStep, StepField } from './diagram.ts';
import { flawText, tokenFields } from './token-fields.ts';

export type StepText = Pick<HandshakeStep, 'title' | 'detail' | 'explanation' | 'fields' | 'tone'>;

const MAX_LISTED_CHANGES = 12;
const VERDICT_TONES = { accepted: 'ok', refused: 'failed' } as const;

function field(
  name: string,
  value: string | undefined,
  note?: string,
  tone?: StepField['tone'],
): StepField[] {
  return value ? [{ name, value, note, tone }] : [];
}

function errorFields({ notes }: RecordedFrame, { errors, body }: Decoded): StepField[] {
  const author =
    notes?.fault && isRefusal(notes.fault) ? 'What a broker would say.' : "The broker's own words.";
  return [
    ...field('Error', distinctErrorNames(errors).join(', '), undefined, 'error'),
    ...field('Message', asText(body.ErrorMessage), author),
  ];
}

function tokenStep(
  frame: RecordedFrame,
  facts: SaslFacts,
  decoded: Decoded,
  summary: string,
  logins: ClusterLogins,
): StepText {
  const { title, explanation } = stepOf(facts);
  const lifetime = asNumber(decoded.body.SessionLifetimeMs) ?? 0;
  const compared = compareSecret(facts, frame.connection, logins);
  // The handshake view has already named the mechanism.
  const gist = summary.replace(facts.mechanism, '').replace(/^[, ]*/, '');
  return {
    title,
    detail: [!title.toLowerCase().endsWith(gist.toLowerCase()) && gist, ...(facts.flaws ?? []).map(flawText)]
      .filter(Boolean)
      .join(', '),
    explanation,
    fields: [
      ...errorFields(frame, decoded),
      ...tokenFields(facts, frame.time, compared),
      ...field(
        'Session lifetime',
        lifetime > 0 ? formatDuration(lifetime) : undefined,
        'The client must re-authenticate within this time.',
      ),
    ],
    tone: frame.notes?.login ? VERDICT_TONES[frame.notes.login] : 'plain',
  };
}

function handshakeStep(frame: RecordedFrame, decoded: Decoded, detail: string): StepText {
  const { body, errors } = decoded;
  if (frame.direction === 'request') {
    const framing = frame.version === 0 ? 'legacy raw' : 'SaslAuthenticate';
    const note =
      frame.version === 0
        ? 'Bare tokens follow, with no header and no room for an error.'
        : 'Tokens follow inside requests, whose answers can carry an error.';
    return {
      title: requestName(frame),
      detail,
      explanation: 'The client names the mechanism that it wants to log in with.',
      fields: [...field('Mechanism', asText(body.Mechanism)), ...field('Framing', framing, note)],
      tone: 'plain',
    };
  }
  const enabled = asTexts(body.Mechanisms).join(', ') || 'none';
  return {
    title: errors.length > 0 ? `Refused: ${distinctErrorNames(errors).join()}` : 'Mechanism accepted',
    detail: `enabled: ${enabled}`,
    explanation:
      'The broker says whether it takes the mechanism, and lists those that this listener enables.',
    fields: [...errorFields(frame, decoded), ...field('Enabled', enabled)],
    tone: errors.length > 0 ? 'failed' : 'plain',
  };
}

function explainOrdinary({ apiKey, direction }: RecordedFrame): string {
  if (apiKey === NO_API) return 'These bytes are not a Kafka frame that Kaftap can read.';
  if (apiKey === API.ApiVersions)
    return direction === 'request'
      ? 'The client asks which request versions the broker knows. This needs no login.'
      : 'The broker lists the versions that it knows of each request.';
  return direction === 'request'
    ? 'An ordinary request. On a SASL listener it is served only after a login.'
    : 'The answer to an ordinary request.';
}

function unalteredStep(
  frame: RecordedFrame,
  topics: TopicNames,
  logins: ClusterLogins,
  failed: boolean,
): StepText {
  const { apiKey, notes } = frame;
  const decoded = decodeFrame(frame);
  const summary = summarise(
    frame,
    decoded,
    topics,
    notes?.sasl && stepOf(notes.sasl).handshakeDetail?.(notes.sasl),
  );
  if (notes?.sasl) return tokenStep(frame, notes.sasl, decoded, summary, logins);
  if (apiKey === API.SaslHandshake) return handshakeStep(frame, decoded, summary);
  const name = frame.direction === 'request' ? requestName(frame) : `${apiName(apiKey)} response`;
  const changes = notes?.changes ?? [];
  return {
    title: apiKey === NO_API ? 'Unreadable bytes' : name,
    detail: [...distinctErrorNames(decoded.errors), summary].filter(Boolean).join(', '),
    explanation: explainOrdinary(frame),
    fields: [
      ...field('Client id', asText(decoded.header.ClientId)),
      ...field('Content', summary),
      ...errorFields(frame, decoded),
      ...changes
        .slice(0, MAX_LISTED_CHANGES)
        .flatMap(({ path, from, to, reason }) =>
          field(path, `${from} → ${to ?? 'removed'}`, `Rewritten by Kaftap: ${reason}.`),
        ),
      ...field(
        'More changes',
        changes.length > MAX_LISTED_CHANGES ? `${changes.length - MAX_LISTED_CHANGES}` : undefined,
      ),
    ],
    tone: apiKey === NO_API || failed ? 'failed' : 'plain',
  };
}

function explainFault(fault: Fault, { direction }: RecordedFrame, usual: string): string {
  const rule = `the fault rule ${faultName(fault)}`;
  if (direction === 'response' && isRefusal(fault))
    return `Kaftap gave this answer in the broker's place, by ${rule}.`;
  return fault.withheld ? `${usual} Kaftap withheld it, by ${rule}.` : `${usual} It was touched by ${rule}.`;
}

export function frameStep(
  frame: RecordedFrame,
  topics: TopicNames,
  logins: ClusterLogins,
  failed: boolean,
): StepText {
  const step = unalteredStep(frame, topics, logins, failed);
  const fault = frame.notes?.fault;
  if (!fault) return step;
  return {
    ...step,
    title: `${step.title} (${fault.withheld ? 'withheld' : 'injected'})`,
    explanation: explainFault(fault, frame, step.explanation),
  };
}
