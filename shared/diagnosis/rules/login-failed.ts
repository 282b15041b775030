import { errorName } from '../../protocol/error-codes.ts';
import { familyOf } from '../clients.ts';
import { type ConnectionHistory, loginUser } from '../history.ts';
import type { RuleFinding } from '../rule.ts';
import { frameIds, plain, quoted } from '../words.ts';
import { refusalOf, SILENCE_MS } from './refusal.ts';

/** For a failed login that no other rule explains. It says at which stage the login failed, but not why. */
export function loginFailed(history: ConnectionHistory): RuleFinding | undefined {
  const login = history.logins.at(-1);
  if (!login || login.accepted) return undefined;
  const { reply, handshake, error } = login;
  const refusal = refusalOf(history);
  const coded = error ?? (reply?.code ? { ...reply, message: undefined } : undefined);
  const { close } = history;
  const cutOff =
    handshake &&
    !reply &&
    !login.reauth &&
    !history.gap &&
    close?.by === 'broker' &&
    close.time - handshake.time < SILENCE_MS;
  if (!refusal && !coded && !cutOff) return undefined;
  const user = loginUser(login);
  const answer =
    coded &&
    `The broker answered with ${errorName(coded.code)}${coded.message ? `: ${quoted(coded.message, 600)}` : ''}.`;
  return {
    rule: 'login-failed',
    certainty: refusal?.certainty ?? (coded ? 'certain' : 'possible'),
    summary: `The ${plain(login.mechanism)} ${login.reauth ? 're-authentication' : 'login'}${user ? ` of ${quoted(user)}` : ''} failed at the ${refusal || error ? 'credentials' : 'handshake'}.`,
    evidence: refusal?.how ?? answer ?? 'The broker closed on the SaslHandshake without a reply.',
    fix: `The wire shows no more. Check the SASL settings of ${familyOf(history).name}, and the broker's log at this time.`,
    frames: refusal?.frames ?? frameIds(handshake, coded),
  };
}
