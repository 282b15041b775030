// Whether client and listener agree that there is a login, and of what kind.

import { formatDuration } from '../../format.ts';
import { brokerSetting, type Phrase, phrase, phrases, withFlags } from '../../options/phrase.ts';
import { API } from '../../protocol/api-keys.ts';
import { ERROR } from '../../protocol/error-codes.ts';
import { mechanismSetting, reportOnClose, setProtocol, settingOf } from '../client-settings.ts';
import { familyOf, isCheck } from '../clients.ts';
import { brokerOf, type ConnectionHistory, relayedSteps } from '../history.ts';
import type { RuleFinding } from '../rule.ts';
import { serviceOf } from '../surroundings.ts';
import { frameIds, plain, quoted, requestName, sentences } from '../words.ts';
import type { CaptureFacts } from './capture-facts.ts';
import { SILENCE_MS } from './refusal.ts';
import { isRefusedVersion } from './versions.ts';

/** The advice to set the security protocol that the broker needs, and a second if Kaftap's listener needs another. */
function protocolAdvice(
  history: ConnectionHistory,
  prefix: 'SASL_' | '',
): { direct: Phrase; proxied: Phrase | false } {
  const family = familyOf(history);
  const neededOn = (side: 'broker' | 'client'): Phrase => {
    const tls = history.tls.some(
      ({ leg, step, decrypted }) => (leg === side || leg === 'direct' || decrypted) && step === 'established',
    );
    return setProtocol(history, `${prefix}${tls ? 'SSL' : 'PLAINTEXT'}`);
  };
  const [direct, proxied] = [neededOn('broker'), neededOn('client')];
  const differs = withFlags(direct) !== withFlags(proxied) && !isCheck(family);
  return {
    direct,
    proxied: differs && phrase`While it goes through Kaftap as it runs now, ${proxied} instead.`,
  };
}

export function saslRequired(
  history: ConnectionHistory,
  captureFacts: CaptureFacts,
): RuleFinding | undefined {
  const { close } = history;
  const request = history.unanswered.find(({ apiKey }) => apiKey !== API.ApiVersions);
  const answers = captureFacts.listenerAnswers(history);
  const otherCause =
    history.foreign ||
    relayedSteps(history).length > 0 ||
    history.tls.some(({ step, decrypted }) => step === 'failed' || (decrypted && step === 'alert'));
  if (!request || close?.by !== 'broker' || history.logins.length > 0 || history.served > 0 || history.gap)
    return undefined;
  if (
    otherCause ||
    captureFacts.servedWithoutLoginAtClose(history) ||
    isRefusedVersion(request, history, captureFacts)
  )
    return undefined;
  // Kafka answers ApiVersions before a login. A listener that closes on it, and never answered, has another fault.
  const closedOnVersions = history.unanswered[0] !== request && !answers;
  if (closedOnVersions || close.time - request.time >= SILENCE_MS) return undefined;
  const report = reportOnClose(history);
  const { direct, proxied } = protocolAdvice(history, 'SASL_');
  return {
    rule: 'sasl-required',
    certainty: answers ? 'likely' : 'possible',
    summary: `${plain(brokerOf(history))} requires a SASL login, and the client did not try one.`,
    evidence: sentences(
      `The client sent ${requestName(request)} without a SaslHandshake, and the broker closed ${formatDuration(Math.max(0, close.time - request.time))} later without a reply.`,
      report && `For this, ${report}.`,
    ),
    fix: phrases(
      phrase`In the client, ${direct}, with a mechanism and credentials: these are ignored without a SASL protocol.`,
      proxied,
      '`kaftap check` lists the enabled mechanisms.',
    ),
    frames: frameIds(request),
  };
}

export function handshakeRefused(history: ConnectionHistory): RuleFinding | undefined {
  const login = history.logins.at(-1);
  if (!login?.reply) return undefined;
  const { reply, mechanism } = login;
  const broker = plain(brokerOf(history));
  const frames = frameIds(login.handshake, reply);
  if (reply.code === ERROR.ILLEGAL_SASL_STATE && history.loginCount === 1 && !history.gap) {
    const { direct, proxied } = protocolAdvice(history, '');
    return {
      rule: 'sasl-not-enabled',
      certainty: 'certain',
      summary: `The client tries a SASL login, but the listener at ${broker} has none.`,
      evidence: "The broker answered the connection's first SaslHandshake with ILLEGAL_SASL_STATE.",
      fix: phrases(phrase`Use the port of a SASL listener, or in the client ${direct}.`, proxied),
      frames,
    };
  }
  if (reply.code !== ERROR.UNSUPPORTED_SASL_MECHANISM) return undefined;
  const enabled = reply.enabled.map((name) => plain(name, 60)).sort();
  const prefix = mechanism.toUpperCase().slice(0, 5);
  const family = familyOf(history);
  const usable = family.mechanisms.filter((name) => enabled.includes(name));
  const nearest = usable.find((name) => name.startsWith(prefix)) ?? usable[0];
  const iam = enabled.includes('AWS_MSK_IAM');
  return {
    rule: 'mechanism-not-enabled',
    certainty: 'certain',
    summary: `The client asks for ${quoted(mechanism)}, but ${broker} enables ${enabled.length > 0 ? `only ${enabled.join(', ')}` : 'no mechanism'}.`,
    evidence: sentences(
      'The broker answered the SaslHandshake with UNSUPPORTED_SASL_MECHANISM and its list, which most clients do not print.',
      mechanism === 'GSSAPI' &&
        'GSSAPI is the default of Java and librdkafka, so the setting may be missing or misspelt.',
    ),
    fix: phrases(
      nearest && phrase`Choose one of those in the client, as in ${mechanismSetting(history, nearest)}.`,
      !nearest && enabled.length > 0 && `None of those is built into ${family.name}.`,
      iam &&
        "This is an IAM listener of MSK, so the login must come from AWS's MSK IAM library for the client's language.",
      iam || serviceOf(history)
        ? "The service fixes each listener's mechanisms. For another one, look for another endpoint of the cluster."
        : phrase`${nearest ? 'Or add' : 'Add'} the client's mechanism to the listener's ${brokerSetting('sasl.enabled.mechanisms')}.`,
    ),
    frames,
  };
}

export function framingMismatch(history: ConnectionHistory): RuleFinding | undefined {
  const login = history.logins.at(-1);
  const token = login?.tokens.find(({ from, raw }) => from === 'client' && raw !== login.raw);
  if (!login?.handshake || !token || login.accepted || login.incomplete) return undefined;
  return {
    rule: 'sasl-framing-mismatch',
    certainty: 'certain',
    summary: login.raw
      ? 'The client sent SaslHandshake v0, which announces bare tokens, and then wrapped its token in SaslAuthenticate.'
      : 'The client sent SaslHandshake v1, which announces SaslAuthenticate requests, and then sent a bare token.',
    evidence:
      "The broker chooses the framing by the handshake's version, so it cannot read the token. The credentials were never checked.",
    fix: phrase`This is a fault of the client library or of a proxy on the way: upgrade it, and remove ${settingOf(history, 'pinnedVersion')}.`,
    frames: frameIds(login.handshake, token),
  };
}
