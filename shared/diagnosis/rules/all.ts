// The order in which the rules are asked. Within a list, the first that fits is the explanation.

import type { ConnectionHistory } from '../history.ts';
import type { RuleFinding } from '../rule.ts';
import { principalChanged, reauthenticationRefused, sessionExpired } from './after-login.ts';
import { denied } from './authorization.ts';
import type { CaptureFacts } from './capture-facts.ts';
import { interference } from './interference.ts';
import { noTicket, ticketRejected } from './kerberos.ts';
import { loginFailed } from './login-failed.ts';
import { eventHubsMismatch, mskRefused } from './managed.ts';
import { framingMismatch, handshakeRefused, saslRequired } from './negotiation.ts';
import { extensionMissing, oauthMalformed, refusalIgnored, tokenExpired, tokenRejected } from './oauth.ts';
import {
  credentialsSwapped,
  nonceDoubledAccepted,
  nonceDoubledRefused,
  plainRejected,
  scramRefused,
  secretMalformed,
} from './passwords.ts';
import { type Refusal, refusalOf } from './refusal.ts';
import { tlsFailure } from './tls.ts';
import { closedWithoutReply, noResponse, notABroker, unreachable } from './transport.ts';
import { versionRemoved, versionUnsupported } from './versions.ts';

/** A pure function of one connection and what the rest of the capture shows. */
type Rule = (
  history: ConnectionHistory,
  captureFacts: CaptureFacts,
) => RuleFinding | RuleFinding[] | undefined;

const WHY_REFUSED: readonly ((
  refusal: Refusal,
  history: ConnectionHistory,
  captureFacts: CaptureFacts,
) => RuleFinding | undefined)[] = [
  principalChanged,
  credentialsSwapped,
  eventHubsMismatch,
  oauthMalformed,
  extensionMissing,
  mskRefused,
  tokenExpired,
  tokenRejected,
  plainRejected,
  nonceDoubledRefused,
  scramRefused,
  ticketRejected,
];

function refused(history: ConnectionHistory, captureFacts: CaptureFacts): RuleFinding[] {
  const refusal = refusalOf(history);
  if (!refusal) return [];
  const why = WHY_REFUSED.reduce<RuleFinding | undefined>(
    (found, rule) => found ?? rule(refusal, history, captureFacts),
    undefined,
  );
  const stray = why?.rule === 'principal-changed' ? undefined : secretMalformed(refusal, history);
  // A token with a stray character never reached the checks that `oauth-token-rejected` sends the user to.
  if (stray && why?.rule === 'oauth-token-rejected') return [stray];
  return [stray, why].filter((finding) => finding !== undefined);
}

/** A connection ends for one reason, so only the first of these that fits is reported. */
const WHY_IT_ENDED: readonly Rule[] = [
  tlsFailure,
  notABroker,
  handshakeRefused,
  reauthenticationRefused,
  framingMismatch,
  refused,
  noTicket,
  versionUnsupported,
  noResponse,
  closedWithoutReply,
  saslRequired,
  sessionExpired,
  loginFailed,
];

/** Each of these is reported, however the connection ended. */
const INDEPENDENT: readonly Rule[] = [
  unreachable,
  refusalIgnored,
  denied,
  nonceDoubledAccepted,
  versionRemoved,
];

export function applyRules(history: ConnectionHistory, captureFacts: CaptureFacts): RuleFinding[] {
  const ask = (rule: Rule): RuleFinding[] => [rule(history, captureFacts) ?? []].flat();
  // `fault-injected` says how such a connection ended.
  if (history.injected) return [unreachable, denied, versionRemoved].flatMap(ask);
  const ending = WHY_IT_ENDED.reduce<RuleFinding[]>(
    (found, rule) => (found.length > 0 ? found : ask(rule)),
    [],
  );
  const findings = [...ending, ...INDEPENDENT.flatMap(ask)];
  return [...findings, ...interference(history, captureFacts, findings)];
}
