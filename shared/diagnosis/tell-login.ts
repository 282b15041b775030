// Follows a story's logins. Raw and wrapped tokens take the one path.
import { LABEL, type RecordedFrame, senderOf } from '../conversation/frame.ts';
import { decodeFrame } from '../describe/decode.ts';
import { API } from '../protocol/api-keys.ts';
import { asNumber, asText, asTexts } from '../protocol/value.ts';
import type { LoginAttempt, Sent, Story } from './story.ts';

const MAX_KEPT_LOGINS = 4;
const MAX_KEPT_TOKENS = 16;

function begin(story: Story, mechanism: string, raw: boolean, handshake: Sent | undefined): LoginAttempt {
  const login: LoginAttempt = {
    mechanism,
    raw,
    reauth: story.logins.some(({ accepted }) => accepted),
    incomplete: story.gap && !handshake,
    handshake,
    tokens: [],
  };
  story.loginCount++;
  if (story.logins.push(login) > MAX_KEPT_LOGINS) story.logins.splice(1, 1);
  return login;
}

export function tellOrdinaryRequest(story: Story, sent: Sent): void {
  const login = story.logins.at(-1);
  if (login && !login.accepted) login.stray ??= sent;
}

/** Reads a story's tokens and errors again, after a name in them was masked or restored. */
export function rereadLogins(story: Story, frameOf: (id: number) => RecordedFrame | undefined): void {
  for (const { tokens, error } of story.logins) {
    for (const token of tokens) token.facts = frameOf(token.id)?.notes?.sasl ?? token.facts;
    const refusal = error && frameOf(error.id);
    if (refusal) error.message = asText(decodeFrame(refusal).body.ErrorMessage) || undefined;
  }
  story.revision++;
}

export function tellLoginFrame(story: Story, frame: RecordedFrame, sent: Sent): void {
  const { id, row, time } = sent;
  const { apiKey, notes } = frame;
  const { body } = decodeFrame(frame);
  const from = senderOf(frame);
  const raw = (frame.labels & LABEL['raw-sasl']) !== 0;
  if (apiKey === API.SaslHandshake && from === 'client') {
    begin(story, asText(body.Mechanism) ?? 'unknown', frame.version === 0, sent);
    return;
  }

  const login = story.logins.at(-1) ?? begin(story, notes?.sasl?.mechanism ?? 'unknown', raw, undefined);
  const code = asNumber(body.ErrorCode) ?? 0;
  if (apiKey === API.SaslHandshake) {
    // A reply that was cut neither accepts nor refuses.
    if (body.ErrorCode !== undefined)
      login.reply = { id, row, time, code, enabled: asTexts(body.Mechanisms) };
  } else if (apiKey === API.SaslAuthenticate && code !== 0)
    login.error ??= { id, row, time, code, message: asText(body.ErrorMessage) || undefined };
  else if (notes?.sasl && login.tokens.length < MAX_KEPT_TOKENS)
    login.tokens.push({ id, row, time, from, raw, facts: notes.sasl });

  if (notes?.login !== 'accepted') return;
  login.accepted = { id, row, time, lifetimeMs: asNumber(body.SessionLifetimeMs) };
  login.stray = undefined;
  story.answeredSinceLogin = apiKey === API.SaslAuthenticate ? 0 : 1;
}
