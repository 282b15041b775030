import type { SaslFacts } from '../../capture/sasl-facts.ts';
import { formatDuration } from '../../format.ts';
import { brokerSetting, type Phrase, phrase, type Text } from '../../options/phrase.ts';
import { jsonText } from '../../sasl/json-object.ts';
import { settingOf } from '../client-settings.ts';
import { familyOf } from '../clients.ts';
import type { ConnectionHistory } from '../history.ts';
import type { RuleFinding } from '../rule.ts';
import { serviceOf } from '../surroundings.ts';
import { frameIds, plain, quoted, quotedList, requestName, sentences } from '../words.ts';
import type { CaptureFacts, ClusterLogins } from './capture-facts.ts';
import { atMostLikely, type Refusal } from './refusal.ts';
import { compareSecret } from './secrets.ts';

const CONFLUENT_EXTENSIONS = ['logicalCluster', 'identityPoolId'];

/** The parts of a JWT that a broker checks. */
function checkedClaims({ claims, jwtHeader }: SaslFacts): Record<string, string> {
  const { iss, aud, scope = claims?.scp } = claims ?? {};
  const values = { iss, aud, scope, kid: jwtHeader?.kid, alg: jwtHeader?.alg };
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [
      name,
      value === undefined ? 'absent' : quoted(jsonText(value)),
    ]),
  );
}

function againstAccepted(facts: SaslFacts, { accepted }: ClusterLogins): string | undefined {
  const working = accepted.findLast((login) => login.facts.tokenFormat === 'jwt');
  if (!working) return undefined;
  const [own, theirs] = [checkedClaims(facts), checkedClaims(working.facts)];
  const different = Object.keys(own).filter((name) => own[name] !== theirs[name]);
  const where = `The token accepted on connection ${working.connection}`;
  if (different.length === 0)
    return `${where} has the same values, which leaves the signature, the times and the subject.`;
  return `${where} has ${different.map((name) => `\`${name}\` ${theirs[name]}`).join(', ')}.`;
}

export function oauthMalformed(
  { credential, login, how, frames }: Refusal,
  history: ConnectionHistory,
): RuleFinding | undefined {
  const { facts } = credential;
  const kinds = facts.flaws?.map(({ kind }) => kind) ?? [];
  const token = settingOf(history, 'token');
  const extensions = settingOf(history, 'extensions');
  const finding = (summary: string, fix: Text): RuleFinding => ({
    rule: 'oauth-message-malformed',
    certainty: 'certain',
    summary,
    evidence: sentences('The broker cannot parse such a message, so the token was never checked.', how),
    fix,
    frames,
  });
  if (kinds.includes('doubled-bearer'))
    return finding(
      'The token has its own “Bearer ” in front, so the word is sent twice.',
      phrase`Return the bare token from ${token}.`,
    );
  if (kinds.includes('no-bearer'))
    return finding('The token is sent without “Bearer ” in front.', 'Send it as `auth=Bearer TOKEN`.');
  if (kinds.includes('bad-extension-key')) {
    const keys = Object.keys(facts.extensions ?? {}).filter((key) => /[^A-Za-z]/.test(key));
    return finding(
      `A SASL extension's key may hold only letters, unlike ${quotedList(keys)}.`,
      phrase`Correct the keys in ${extensions}.`,
    );
  }
  if (login.mechanism !== 'OAUTHBEARER' || facts.step !== 'unreadable') return undefined;
  return {
    ...finding(
      'The OAUTHBEARER message does not have the form of RFC 7628.',
      phrase`Check what ${token} returns: it must be one line of text.`,
    ),
    certainty: 'likely',
  };
}

export function extensionMissing(
  { credential, message, how, frames }: Refusal,
  history: ConnectionHistory,
): RuleFinding | undefined {
  const named = CONFLUENT_EXTENSIONS.filter((name) => message.toLowerCase().includes(name.toLowerCase()));
  if (credential.facts.step !== 'bearer-token' || named.length === 0) return undefined;
  const sent = Object.entries(credential.facts.extensions ?? {}).map(([key, value]) => `${key}=${value}`);
  return {
    rule: 'oauth-extension-missing',
    certainty: 'certain',
    summary: `The broker needs a valid SASL extension ${named.map((name) => `\`${name}\``).join(' and ')}.`,
    evidence: sentences(how, `The client sent ${sent.length > 0 ? quotedList(sent) : 'no extension'}.`),
    fix: phrase`Set \`logicalCluster\` (lkc-…) and \`identityPoolId\` (pool-…) in ${settingOf(history, 'extensions')}.`,
    frames,
  };
}

export function tokenExpired(
  refusal: Refusal,
  history: ConnectionHistory,
  captureFacts: CaptureFacts,
): RuleFinding | undefined {
  const { facts, time } = refusal.credential;
  const expiry = typeof facts.claims?.exp === 'number' ? facts.claims.exp * 1000 : Infinity;
  if (expiry > time) return undefined;
  const compared = compareSecret(facts, history.connection, captureFacts.loginsOf(history));
  return {
    rule: 'oauth-token-expired',
    certainty: atMostLikely(refusal),
    summary: `The OAuth token${facts.user ? ` for ${quoted(facts.user)}` : ''} had expired when the client sent it.`,
    evidence: sentences(
      `Its \`exp\` was ${formatDuration(time - expiry)} in the past by the capturing machine's clock.`,
      refusal.how,
      compared?.startsWith('same') && `The client reuses it: ${compared}.`,
    ),
    fix: phrase`Make ${settingOf(history, 'token')} fetch a new token before the old one expires, and check the clocks.`,
    frames: refusal.frames,
  };
}

function tokenFix(history: ConnectionHistory): Phrase {
  const token = settingOf(history, 'token');
  const service = serviceOf(history);
  if (service === 'Confluent Cloud')
    return phrase`Compare the token from ${token} with the identity provider's issuer and keys, and with the identity pool's filter, in Confluent Cloud.`;
  if (service === 'Event Hubs')
    return phrase`Check that the token from ${token} is from the namespace's own Microsoft Entra tenant.`;
  if (service === 'Amazon MSK')
    return phrase`MSK takes only tokens from AWS's MSK IAM signer. Call it in ${token}.`;
  return phrase`Compare the token from ${token} with the listener's ${brokerSetting('sasl.oauthbearer.expected.issuer')}, ${brokerSetting('sasl.oauthbearer.expected.audience')} and ${brokerSetting('sasl.oauthbearer.jwks.endpoint.url')}. The broker's log has the exact reason.`;
}

export function tokenRejected(
  refusal: Refusal,
  history: ConnectionHistory,
  captureFacts: CaptureFacts,
): RuleFinding | undefined {
  const { facts, time } = refusal.credential;
  if (facts.step !== 'bearer-token') return undefined;
  const common = {
    rule: 'oauth-token-rejected',
    certainty: refusal.certainty,
    frames: refusal.frames,
  } as const;
  const token = settingOf(history, 'token');
  if (facts.tokenFormat === 'msk-iam') {
    return {
      ...common,
      summary: 'The broker rejected an MSK IAM token.',
      evidence: sentences(
        `The token is an AWS presigned URL for ${plain(facts.region ?? 'no region')}, not a JWT, and only MSK accepts that.`,
        refusal.how,
      ),
      fix: phrase`Dial the IAM listener of the MSK cluster (port 9098, or 9198 in public), or give this broker a JWT through ${token}.`,
    };
  }
  const claims = Object.entries(checkedClaims(facts)).map(([name, value]) => `\`${name}\` ${value}`);
  const early = typeof facts.claims?.nbf === 'number' && facts.claims.nbf * 1000 > time;
  const scope = /insufficient_scope/.test(refusal.message);
  return {
    ...common,
    summary: `The broker rejected the OAuth token${facts.user ? ` for ${quoted(facts.user)}` : ''}${scope ? ', for lack of a scope' : ''}.`,
    evidence: sentences(
      refusal.how,
      facts.tokenFormat === 'jwt'
        ? `The token has ${claims.join(', ')}.`
        : 'The token is not a JWT, which Apache Kafka needs.',
      early && 'Its `nbf` was still in the future.',
      facts.tokenFormat === 'jwt' && !scope && againstAccepted(facts, captureFacts.loginsOf(history)),
    ),
    fix: scope ? phrase`Ask for the scope that the broker names, in ${token}.` : tokenFix(history),
  };
}

export function refusalIgnored(history: ConnectionHistory): RuleFinding | undefined {
  const login = history.logins.at(-1);
  const refusal = login?.tokens.at(-1);
  if (!login?.stray || login.incomplete || refusal?.facts.step !== 'refusal' || login.stray.id < refusal.id)
    return undefined;
  return {
    rule: 'oauth-refusal-ignored',
    certainty: 'certain',
    summary: "The client took the broker's refusal of its token for success.",
    evidence: sentences(
      `An OAUTHBEARER refusal comes with error code 0, and the client went on to send ${requestName(login.stray)}.`,
      familyOf(history).name === 'KafkaJS' &&
        'KafkaJS reports that it is connected, and later an empty broker pool or a closed connection.',
    ),
    fix: "Mend the token, as the other finding on this connection says. The client's own error is a side effect.",
    frames: frameIds(refusal, login.stray),
  };
}
