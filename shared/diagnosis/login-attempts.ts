// Files a connection's login frames under their attempts. It decides nothing: `observer/login.ts` has followed
// each login, and left its conclusions in the frames' labels and notes.

import { decodeFrame } from '../capture/decode.ts';
import { LABEL, type RecordedFrame, senderOf } from '../capture/frame.ts';
import { startsRawSasl } from '../observer/login.ts';
import { API } from '../protocol/api-keys.ts';
import { asNumber, asText, asTexts } from '../protocol/value.ts';
import type { ConnectionHistory, LoginAttempt, SentFrame } from './history.ts';

const MAX_KEPT_LOGINS = 4;
const MAX_KEPT_TOKENS = 16;

/** A frame that was cut or too large was never read as part of a login, so it has no label to go by. */
function isReauthentication({ labels, notes }: RecordedFrame, { logins }: ConnectionHistory): boolean {
  return (
    (labels & LABEL.reauth) !== 0 || (notes?.problem !== undefined && logins.some(({ accepted }) => accepted))
  );
}

function addAttempt(
  history: ConnectionHistory,
  first: RecordedFrame,
  mechanism: string,
  raw: boolean,
  handshake: SentFrame | undefined,
): LoginAttempt {
  const login: LoginAttempt = {
    mechanism,
    raw,
    reauth: isReauthentication(first, history),
    incomplete: history.gap && !handshake,
    handshake,
    tokens: [],
  };
  history.loginCount++;
  if (history.logins.push(login) > MAX_KEPT_LOGINS) history.logins.splice(1, 1);
  return login;
}

export function addOrdinaryRequest(history: ConnectionHistory, sent: SentFrame): void {
  const login = history.logins.at(-1);
  if (login && !login.accepted) login.stray ??= sent;
}

/** Reads a history's tokens and errors again, after a name in them was masked or restored. */
export function rereadLogins(
  history: ConnectionHistory,
  frameOf: (id: number) => RecordedFrame | undefined,
): void {
  for (const { tokens, error } of history.logins) {
    for (const token of tokens) token.facts = frameOf(token.id)?.notes?.sasl ?? token.facts;
    const refusal = error && frameOf(error.id);
    if (refusal) error.message = asText(decodeFrame(refusal).body.ErrorMessage) || undefined;
  }
  history.revision++;
}

export function addLoginFrame(history: ConnectionHistory, frame: RecordedFrame, sent: SentFrame): void {
  const { id, row, time } = sent;
  const { apiKey, notes } = frame;
  const { body } = decodeFrame(frame);
  const from = senderOf(frame);
  const raw = (frame.labels & LABEL['raw-sasl']) !== 0;
  if (apiKey === API.SaslHandshake && from === 'client') {
    addAttempt(history, frame, asText(body.Mechanism) ?? 'unknown', startsRawSasl(frame.version), sent);
    return;
  }

  const login =
    history.logins.at(-1) ?? addAttempt(history, frame, notes?.sasl?.mechanism ?? 'unknown', raw, undefined);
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
  history.answeredSinceLogin = apiKey === API.SaslAuthenticate ? 0 : 1;
}
