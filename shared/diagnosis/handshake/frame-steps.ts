// What each frame of a handshake is called, and what it is for.

import { type Decoded, decodeFrame } from '../../capture/decode.ts';
import type { RecordedFrame } from '../../capture/frame.ts';
import { NO_API } from '../../capture/frame.ts';
import type { SaslFacts, SaslStep } from '../../capture/sasl-facts.ts';
import { summarise } from '../../describe/summary.ts';
import { formatDuration } from '../../format.ts';
import { API } from '../../protocol/api-keys.ts';
import { isRoutineError } from '../../protocol/error-codes.ts';
import { distinctErrorNames } from '../../protocol/errors.ts';
import { apiName } from '../../protocol/schemas.ts';
import type { TopicNames } from '../../protocol/subjects.ts';
import { asNumber, asText, asTexts } from '../../protocol/value.ts';
import type { ClusterLogins } from '../rules/capture-facts.ts';
import { compareSecret } from '../rules/secrets.ts';
import { requestName } from '../words.ts';
import type { HandshakeStep, StepField } from './diagram.ts';
import { flawText, tokenFields } from './token-fields.ts';

export type StepText = Pick<HandshakeStep, 'title' | 'detail' | 'explanation' | 'fields' | 'tone'>;

const MAX_LISTED_CHANGES = 12;
const VERDICT_TONES = { accepted: 'ok', refused: 'failed' } as const;

/** A step's title, what it is for, and what the other side should send next. */
export const TOKEN_STEPS: Record<SaslStep, [string, string, string?]> = {
  credentials: [
    'Credentials',
    'The client sends its user and password as they are.',
    'an empty token, for success',
  ],
  accepted: ['Login accepted', 'The broker accepts the login. Ordinary requests may follow.'],
  'client-first': [
    'Client first',
    'The client names its user. The password is not involved yet.',
    "the user's salt",
  ],
  'server-first': [
    'Server first',
    "The broker knows the user, and sends the salt of that user's credential.",
    "the client's proof",
  ],
  'client-final': [
    'Client final',
    'The client proves that it knows the password without sending it.',
    "the broker's signature",
  ],
  'server-final': [
    'Server final',
    'The broker accepts the proof, and proves that it holds the credential too.',
  ],
  'bearer-token': [
    'Bearer token',
    'The client presents a token that it got elsewhere.',
    'an empty token, for success',
  ],
  refusal: [
    'Token refused',
    'The broker refuses the token. This travels with error code 0, so some clients miss it.',
    'an acknowledgement',
  ],
  'refusal-acknowledged': [
    'Refusal acknowledged',
    'The client confirms the refusal, so that the broker can send its error.',
    'an error',
  ],
  'signed-request': [
    'Signed request',
    'The client signs a request to connect with its AWS credentials.',
    'a request id, for success',
  ],
  ticket: [
    'Kerberos ticket',
    "The client presents a ticket for the broker's principal.",
    "the broker's Kerberos token",
  ],
  'ticket-reply': [
    'Ticket accepted',
    'The broker could read the ticket, and proves its own identity.',
    'an empty token',
  ],
  continue: ['Continue', 'An empty token gives the broker its turn.', "the broker's security layers"],
  'layer-offer': [
    'Security layers',
    'The broker accepts the ticket and offers its security layers.',
    "the client's choice",
  ],
  'layer-choice': [
    'Layer chosen',
    'The client chooses a security layer, which ends the exchange.',
    'an answer to the next request',
  ],
  error: ['Login refused', 'The broker refuses the login, and will close the connection.'],
  unreadable: ['Token', 'Kaftap cannot read this token, so all of it is masked.', 'the next token'],
};

function field(
  name: string,
  value: string | undefined,
  note?: string,
  tone?: StepField['tone'],
): StepField[] {
  return value ? [{ name, value, note, tone }] : [];
}

function errorFields({ errors, body }: Decoded): StepField[] {
  return [
    ...field('Error', distinctErrorNames(errors).join(', '), undefined, 'error'),
    ...field('Message', asText(body.ErrorMessage), "The broker's own words."),
  ];
}

function tokenStep(
  frame: RecordedFrame,
  facts: SaslFacts,
  decoded: Decoded,
  summary: string,
  logins: ClusterLogins,
): StepText {
  const [title, explanation] = TOKEN_STEPS[facts.step];
  const lifetime = asNumber(decoded.body.SessionLifetimeMs) ?? 0;
  const compared = compareSecret(facts, frame.connection, logins);
  const gist = facts.nonceCheck
    ? `nonce ${facts.nonceCheck}, proof masked`
    : summary.replace(`${facts.mechanism}`, '').replace(/^[, ]*((client|server)-(first|final),? ?)?/, '');
  return {
    title,
    detail: [!title.toLowerCase().endsWith(gist.toLowerCase()) && gist, ...(facts.flaws ?? []).map(flawText)]
      .filter(Boolean)
      .join(', '),
    explanation,
    fields: [
      ...errorFields(decoded),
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
    fields: [...errorFields(decoded), ...field('Enabled', enabled)],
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

export function frameStep(frame: RecordedFrame, topics: TopicNames, logins: ClusterLogins): StepText {
  const decoded = decodeFrame(frame);
  const summary = summarise(frame, decoded, topics);
  const { apiKey, notes } = frame;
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
      ...errorFields(decoded),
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
    tone:
      apiKey === NO_API || decoded.errors.some(({ code }) => !isRoutineError(apiKey, code))
        ? 'failed'
        : 'plain',
  };
}
