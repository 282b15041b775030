// The order in which the rules are asked. Within a list, the first that fits is the explanation.
import type { Overview } from '../overview.ts';
import { type Refusal, refusalOf } from '../refusal.ts';
import type { Claim, Rule } from '../rule.ts';
import type { Story } from '../story.ts';
import { principalChanged, reauthenticationRefused, sessionExpired } from './after-login.ts';
import { denied } from './authorization.ts';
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
import { tlsFailure } from './tls.ts';
import { closedWithoutReply, noResponse, notABroker, unreachable } from './transport.ts';
import { versionRemoved, versionUnsupported } from './versions.ts';

const WHY_REFUSED: readonly ((refusal: Refusal, story: Story, overview: Overview) => Claim | undefined)[] = [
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

function refused(story: Story, overview: Overview): Claim[] {
  const refusal = refusalOf(story);
  if (!refusal) return [];
  const why = WHY_REFUSED.reduce<Claim | undefined>(
    (found, rule) => found ?? rule(refusal, story, overview),
    undefined,
  );
  const stray = why?.rule === 'principal-changed' ? undefined : secretMalformed(refusal, story);
  // A token with a stray character never reached the checks that `oauth-token-rejected` sends the user to.
  if (stray && why?.rule === 'oauth-token-rejected') return [stray];
  return [stray, why].filter((claim) => claim !== undefined);
}

/** A connection ends for one reason. */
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

const BESIDES: readonly Rule[] = [unreachable, refusalIgnored, denied, nonceDoubledAccepted, versionRemoved];

export function judge(story: Story, overview: Overview): Claim[] {
  const ask = (rule: Rule): Claim[] => [rule(story, overview) ?? []].flat();
  const ending = WHY_IT_ENDED.reduce<Claim[]>((found, rule) => (found.length > 0 ? found : ask(rule)), []);
  const claims = [...ending, ...BESIDES.flatMap(ask)];
  return [...claims, ...interference(story, overview, claims)];
}
