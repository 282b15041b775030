// Whether client and listener agree that there is a login, and of what kind.
import { formatDuration } from '../../format.ts';
import { API } from '../../protocol/api-keys.ts';
import { ERROR } from '../../protocol/error-codes.ts';
import { dialectOf, isCheck } from '../clients.ts';
import type { Overview } from '../overview.ts';
import { SILENCE_MS } from '../refusal.ts';
import type { Claim } from '../rule.ts';
import { brokerOf, type Story } from '../story.ts';
import { frameIds, plain, quoted, requestName, sentences } from '../words.ts';
import { isRefusedVersion } from './versions.ts';

/** The order to set the protocol that the broker needs, and another if Kaftap's listener needs another. */
function protocolOrders(story: Story, prefix: 'SASL_' | ''): { direct: string; proxied: string | false } {
  const dialect = dialectOf(story);
  const [direct = '', proxied] = ['broker', 'client'].map((side) => {
    const tls = story.tls.some(
      ({ leg, step }) => (leg === side || leg === 'direct') && step === 'established',
    );
    return dialect.protocol(`${prefix}${tls ? 'SSL' : 'PLAINTEXT'}`);
  });
  const differs = direct !== proxied && !isCheck(dialect);
  return { direct, proxied: differs && `While it goes through Kaftap as it runs now, ${proxied} instead.` };
}

export function saslRequired(story: Story, overview: Overview): Claim | undefined {
  const { close } = story;
  const request = story.unanswered.find(({ apiKey }) => apiKey !== API.ApiVersions);
  const cluster = overview.clusterOf(story);
  const otherCause =
    story.foreign || story.tls.some(({ leg, step }) => leg === 'relayed' || step === 'failed');
  if (!request || close?.by !== 'broker' || story.logins.length > 0 || story.served > 0 || story.gap)
    return undefined;
  if (otherCause || overview.servedWithoutLoginAtClose(story) || isRefusedVersion(request, story, overview))
    return undefined;
  // What closes on ApiVersions, and has never answered, is not asking for a login.
  const closedOnVersions = story.unanswered[0] !== request && !cluster.answers;
  if (closedOnVersions || close.time - request.time >= SILENCE_MS) return undefined;
  const dialect = dialectOf(story);
  const { direct, proxied } = protocolOrders(story, 'SASL_');
  return {
    rule: 'sasl-required',
    certainty: cluster.answers ? 'likely' : 'possible',
    summary: `${plain(brokerOf(story))} requires a SASL login, and the client did not try one.`,
    evidence: sentences(
      `The client sent ${requestName(request)} without a SaslHandshake, and the broker closed ${formatDuration(Math.max(0, close.time - request.time))} later without a reply.`,
      dialect.onClose && `${dialect.name} may only report \`${dialect.onClose}\`.`,
    ),
    fix: sentences(
      `In the client, ${direct}, with a mechanism and credentials: these are ignored without a SASL protocol.`,
      proxied,
      '`kaftap check` lists the enabled mechanisms.',
    ),
    frames: frameIds(request),
  };
}

export function handshakeRefused(story: Story): Claim | undefined {
  const login = story.logins.at(-1);
  if (!login?.reply) return undefined;
  const { reply, mechanism } = login;
  const dialect = dialectOf(story);
  const broker = plain(brokerOf(story));
  const frames = frameIds(login.handshake, reply);
  if (reply.code === ERROR.ILLEGAL_SASL_STATE && story.loginCount === 1 && !story.gap) {
    const { direct, proxied } = protocolOrders(story, '');
    return {
      rule: 'sasl-not-enabled',
      certainty: 'certain',
      summary: `The client tries a SASL login, but the listener at ${broker} has none.`,
      evidence: "The broker answered the connection's first SaslHandshake with ILLEGAL_SASL_STATE.",
      fix: sentences(`Use the port of a SASL listener, or in the client ${direct}.`, proxied),
      frames,
    };
  }
  if (reply.code !== ERROR.UNSUPPORTED_SASL_MECHANISM) return undefined;
  const enabled = reply.enabled.map((name) => plain(name, 60)).sort();
  const family = mechanism.toUpperCase().slice(0, 5);
  const nearest =
    enabled.find((name) => name.startsWith(family)) ??
    enabled.find((name) => /^(SCRAM|PLAIN)/.test(name)) ??
    enabled[0];
  return {
    rule: 'mechanism-not-enabled',
    certainty: 'certain',
    summary: `The client asks for ${quoted(mechanism)}, but ${broker} enables ${enabled.length > 0 ? `only ${enabled.join(', ')}` : 'no mechanism'}.`,
    evidence: sentences(
      'The broker answered the SaslHandshake with UNSUPPORTED_SASL_MECHANISM and its list, which most clients do not print.',
      mechanism === 'GSSAPI' &&
        'GSSAPI is the default of Java and librdkafka, so the setting may be missing or misspelt.',
    ),
    fix: sentences(
      nearest && `Choose one of those in the client, as in ${dialect.mechanism(nearest)}.`,
      `${nearest ? 'Or add' : 'Add'} the client's mechanism to the listener's \`sasl.enabled.mechanisms\`.`,
    ),
    frames,
  };
}

export function framingMismatch(story: Story): Claim | undefined {
  const login = story.logins.at(-1);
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
    fix: `This is a fault of the client library or of a proxy on the way: upgrade it, and remove ${dialectOf(story).pinnedVersion}.`,
    frames: frameIds(login.handshake, token),
  };
}
