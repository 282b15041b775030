// The life of a login after it was accepted.

import { formatDuration } from '../../format.ts';
import { brokerSetting, clientSetting, phrase, phrases } from '../../options/phrase.ts';
import { ERROR } from '../../protocol/error-codes.ts';
import { familyOf } from '../clients.ts';
import { type ConnectionHistory, loginUser } from '../history.ts';
import type { RuleFinding } from '../rule.ts';
import { frameIds, quoted, requestName, sentences } from '../words.ts';
import type { CaptureFacts } from './capture-facts.ts';
import { droppedSession } from './dropped-sessions.ts';
import type { Refusal } from './refusal.ts';

/** The broker starts a session's clock a little before its answer reaches Kaftap. */
const CLOCK_SLACK_MS = 250;

export function sessionExpired(
  history: ConnectionHistory,
  captureFacts: CaptureFacts,
): RuleFinding | undefined {
  const { close, unanswered } = history;
  const login = history.logins.at(-1);
  const accepted = login?.accepted;
  const [first] = unanswered;
  if (!accepted || !first || close?.by !== 'broker' || history.gap || accepted.lifetimeMs === 0)
    return undefined;
  const family = familyOf(history);
  const fix = phrase`Use a client that re-authenticates (KIP-368)${login.raw ? ', which legacy raw SASL cannot' : ''}, or let it reconnect and retry. The broker's ${brokerSetting('connections.max.reauth.ms')} and a token's expiry set the lifetime.`;
  const { lifetimeMs } = accepted;
  if (lifetimeMs !== undefined) {
    const late = unanswered.find(
      ({ time }) => time - accepted.time >= lifetimeMs - Math.min(CLOCK_SLACK_MS, lifetimeMs / 10),
    );
    if (!late) return undefined;
    return {
      rule: 'session-expired',
      certainty: 'certain',
      summary: 'The session expired, because the client did not re-authenticate.',
      evidence: `The broker granted ${formatDuration(lifetimeMs)}. The client sent ${requestName(late)} after ${formatDuration(late.time - accepted.time)}, and the broker closed.`,
      fix: phrases(
        family.name === 'KafkaJS' && phrase`Check ${clientSetting('reauthenticationThreshold')}.`,
        fix,
      ),
      frames: frameIds(accepted, late),
    };
  }
  const wentDown = captureFacts.lastDialFailure(history) >= close.time;
  if (!droppedSession(history) || wentDown) return undefined;
  const steady = captureFacts.dropsSessionsSteadily(history);
  return {
    rule: 'session-expired',
    severity: steady ? 'error' : 'warning',
    certainty: steady ? 'likely' : 'possible',
    summary: steady
      ? 'Sessions seem to expire: the broker closes them one after another, at about the same age.'
      : 'The session may have expired: the broker closed on a request after serving earlier ones.',
    evidence: `The close came on ${requestName(first)}, ${formatDuration(first.time - accepted.time)} after the login. ${login.raw ? 'Legacy raw SASL' : 'SaslAuthenticate v0'} never tells the client its session's lifetime.${steady ? '' : ' A dropped connection or a broker that restarts looks the same, unless it recurs at a steady interval.'}`,
    fix: steady ? fix : phrases('If it does not recur, nothing needs changing. If it does:', fix),
    frames: frameIds(accepted, first),
  };
}

export function principalChanged(refusal: Refusal, history: ConnectionHistory): RuleFinding | undefined {
  const { login, message } = refusal;
  if (!(login.reauth || history.gap) || !/change principals/i.test(message)) return undefined;
  const [before, after] = [loginUser(history.logins[0]), loginUser(login)];
  return {
    rule: 'principal-changed',
    certainty: 'certain',
    summary: `The client re-authenticated as another identity${before !== after ? `: ${quoted(after)} in place of ${quoted(before)}` : ''}.`,
    evidence: sentences('A connection must keep the principal that it began with.', refusal.how),
    fix: 'Keep the identity across refreshes, or open new connections when it changes. On AWS, pin the role session name with `AWS_ROLE_SESSION_NAME` or `awsRoleSessionName`.',
    frames: refusal.frames,
  };
}

export function reauthenticationRefused(history: ConnectionHistory): RuleFinding | undefined {
  const [previous, login] = history.logins.slice(-2);
  if (!previous?.accepted || !login?.handshake || login.reply?.code !== ERROR.ILLEGAL_SASL_STATE)
    return undefined;
  const { lifetimeMs, time } = previous.accepted;
  const threshold = familyOf(history).name === 'KafkaJS' && lifetimeMs;
  return {
    rule: 'login-failed',
    certainty: 'certain',
    summary: 'The broker refused a re-authentication, whatever its credentials.',
    evidence: `The client began it ${formatDuration(Math.max(0, login.handshake.time - time))} after its last login, and got ILLEGAL_SASL_STATE. Kafka allows one a second, and none on a session without an end.`,
    fix: threshold
      ? phrase`Set ${clientSetting('reauthenticationThreshold')} (10 s by default) well below the session's ${formatDuration(threshold)}, or lengthen the session.`
      : phrase`Check the broker's ${brokerSetting('connections.max.reauth.ms')}, and that the client's tokens are not about to expire.`,
    frames: frameIds(previous.accepted, login.handshake, login.reply),
  };
}
