// PLAIN and SCRAM.

import { type Flaw, type SaslFacts, STRAY_FLAWS } from '../../capture/sasl-facts.ts';
import { type Phrase, phrase } from '../../options/phrase.ts';
import { mechanismSetting, settingOf } from '../client-settings.ts';
import type { ConnectionHistory } from '../history.ts';
import type { RuleFinding } from '../rule.ts';
import { serviceOf } from '../surroundings.ts';
import { FLAW_WORDS, frameIds, plain, quoted, sentences, shellWord } from '../words.ts';
import type { CaptureFacts } from './capture-facts.ts';
import { atMostLikely, type Refusal } from './refusal.ts';
import { compareSecret } from './secrets.ts';

const STRAY_FIXES: Partial<Record<Flaw['kind'], string>> = {
  'trailing-newline':
    'Trim it where it is read. `echo` adds a newline, as to a Kubernetes secret: use `printf %s`.',
  quoted: "Remove the quotes. A properties file and Docker's `--env-file` keep them as part of the value.",
  'unexpanded-variable': 'Set the variable, and expand it before the client reads its configuration.',
  empty: 'Check that the variable or file that it comes from is set.',
};

export function secretMalformed(
  { credential, frames, how }: Refusal,
  history: ConnectionHistory,
): RuleFinding | undefined {
  const flaws =
    credential.facts.flaws?.filter(({ kind }) => STRAY_FLAWS.some((stray) => stray === kind)) ?? [];
  const [first] = flaws;
  if (!first || first.field === 'extension') return undefined;
  const noun = { user: 'user name', password: 'password', token: 'bearer token', extension: 'extension' };
  return {
    rule: 'secret-malformed',
    certainty: 'likely',
    summary: `The rejected ${flaws.map(({ field, kind }) => `${noun[field]} ${FLAW_WORDS[kind]}`).join(', and the ')}.`,
    evidence: `Kaftap read this before masking the token, and every character counts as part of the value. ${how}`,
    fix: phrase`Check ${settingOf(history, first.field)}. ${STRAY_FIXES[first.kind] ?? 'Trim it where it is read.'}`,
    frames,
  };
}

const MASKED_NAME = 'Kaftap masked the user name, which holds a password or the setting for one.';

function nameHoldsSecret({ flaws = [] }: SaslFacts): boolean {
  return flaws.some(({ field, kind }) => field === 'user' && kind === 'holds-secret');
}

export function credentialsSwapped(refusal: Refusal, history: ConnectionHistory): RuleFinding | undefined {
  const { swapped, mechanism } = refusal.credential.facts;
  if (!swapped) return undefined;
  const user = settingOf(history, 'user');
  const password = settingOf(history, 'password');
  return {
    rule: 'credentials-swapped',
    certainty: atMostLikely(refusal),
    summary: `The user name and the password of the rejected ${plain(mechanism)} login are in each other's place.`,
    evidence: sentences(
      'Its user name is a password that the broker accepted, or its password is the name of a user that the broker knows. Kaftap masked both.',
      refusal.how,
    ),
    fix: phrase`Exchange the values of ${user} and ${password}. The broker may have logged the name, so consider changing the password.`,
    frames: refusal.frames,
  };
}

function plainFix(history: ConnectionHistory): Phrase {
  const user = settingOf(history, 'user');
  const password = settingOf(history, 'password');
  const service = serviceOf(history);
  if (service === 'Event Hubs')
    return phrase`Set ${password} to the whole connection string (\`Endpoint=sb://…\`) of a shared access policy of this namespace, and check that the namespace allows local authentication.`;
  if (service === 'Confluent Cloud')
    return phrase`Set ${user} to an API key of this Kafka cluster, and ${password} to its secret. A key for the Cloud API or Schema Registry does not work here, and a new key takes a few minutes.`;
  return phrase`Check ${user} and ${password} against the listener's PLAIN users. A user made with \`kafka-configs.sh\` exists only for SCRAM.`;
}

export function plainRejected(
  refusal: Refusal,
  history: ConnectionHistory,
  captureFacts: CaptureFacts,
): RuleFinding | undefined {
  const { facts } = refusal.credential;
  if (facts.step !== 'credentials') return undefined;
  const compared = compareSecret(facts, history.connection, captureFacts.loginsOf(history));
  const impersonates = facts.authorizationId !== undefined && facts.authorizationId !== facts.user;
  return {
    rule: 'plain-rejected',
    certainty: refusal.certainty,
    summary: `The broker rejected the PLAIN login of user ${quoted(facts.user)}.`,
    evidence: sentences(
      'The client sent its user and password.',
      nameHoldsSecret(facts) && MASKED_NAME,
      refusal.how,
      compared ? `Password: ${compared}.` : 'An unknown user and a wrong password look alike.',
      impersonates && `The client also asks to act as ${quoted(facts.authorizationId)}, which Kafka refuses.`,
    ),
    fix: plainFix(history),
    frames: refusal.frames,
  };
}

function delegationTokenRejected(refusal: Refusal, history: ConnectionHistory): RuleFinding {
  const known = refusal.last.facts.step === 'client-final';
  const id = quoted(refusal.credential.facts.tokenId);
  const user = settingOf(history, 'user');
  const password = settingOf(history, 'password');
  return {
    rule: 'delegation-token-rejected',
    certainty: known ? refusal.certainty : atMostLikely(refusal),
    summary: known
      ? `The broker knows delegation token ${id} and rejected its HMAC.`
      : `The broker does not know delegation token ${id}, or it has expired.`,
    evidence: sentences(
      `The login has \`tokenauth=true\`, and failed in its ${known ? 'second' : 'first'} round.`,
      refusal.how,
    ),
    fix: known
      ? phrase`Set ${password} to the token's HMAC, in base64.`
      : phrase`Set ${user} to the id of a live token (\`kafka-delegation-tokens.sh --describe\`), or remove \`tokenauth\` for an ordinary user.`,
    frames: refusal.frames,
  };
}

function unknownUserFix(history: ConnectionHistory, name: string): Pick<RuleFinding, 'fix' | 'command'> {
  const user = settingOf(history, 'user');
  if (serviceOf(history) === 'Amazon MSK') {
    return {
      fix: phrase`Check ${user}. MSK takes its users from the Secrets Manager secrets that are associated with the cluster; this lists them:`,
      command: 'aws kafka list-scram-secrets --cluster-arn CLUSTER_ARN',
    };
  }
  return {
    fix: phrase`Check ${user}. The user may exist for the other SCRAM hash only; this lists its credentials:`,
    command: `kafka-configs.sh --bootstrap-server BROKER --command-config admin.properties --describe --entity-type users --entity-name ${shellWord(name)}`,
  };
}

function firstRoundRefused(
  refusal: Refusal,
  history: ConnectionHistory,
  captureFacts: CaptureFacts,
): RuleFinding {
  const { facts } = refusal.credential;
  const [user, mechanism] = [quoted(facts.user), plain(facts.mechanism)];
  const flawed = (kind: Flaw['kind']): boolean => facts.flaws?.some((flaw) => flaw.kind === kind) ?? false;
  const { frames, how } = refusal;
  if (nameHoldsSecret(facts)) {
    return {
      rule: 'scram-unknown-user',
      certainty: atMostLikely(refusal),
      summary: `The broker has no ${mechanism} credential for user ${user}.`,
      evidence: sentences(MASKED_NAME, how),
      fix: phrase`Set ${settingOf(history, 'user')} to the name alone. Look for a curly quote, a badly indented line or \`name:password\`.`,
      frames,
    };
  }
  if (flawed('unescaped-name')) {
    return {
      rule: 'scram-username-unescaped',
      certainty: 'certain',
      summary: `The client sends the SCRAM user name ${user} without escaping its “,” or “=”.`,
      evidence: sentences(
        'SCRAM needs them as `=2C` and `=3D`, so the broker cannot parse the message.',
        how,
      ),
      fix: phrase`Upgrade the client library, or use a name without those characters in ${settingOf(history, 'user')}.`,
      frames,
    };
  }
  const working = captureFacts
    .loginsOf(history)
    .accepted.find((login) => login.facts.user === facts.user && login.facts.mechanism !== facts.mechanism);
  return {
    rule: 'scram-unknown-user',
    certainty: atMostLikely(refusal),
    summary: `The broker has no ${mechanism} credential for user ${user}.`,
    evidence: sentences(
      'The client sent its name and got no salt, so the password was never checked.',
      how,
      working &&
        `The same user logged in with ${plain(working.facts.mechanism)} on connection ${working.connection}.`,
      flawed('non-ascii-name') && 'Kafka accepts only ASCII in a SCRAM name.',
    ),
    ...unknownUserFix(history, facts.user ?? ''),
    frames,
  };
}

/** A proof is as long as the hash that made it. */
const PROOF_BYTES: ReadonlyMap<string, number> = new Map([
  ['SCRAM-SHA-256', 32],
  ['SCRAM-SHA-512', 64],
]);

function wrongHash({ last, how, frames }: Refusal, history: ConnectionHistory): RuleFinding | undefined {
  const { step, mechanism, secretLength } = last.facts;
  const due = PROOF_BYTES.get(mechanism);
  if (step !== 'client-final' || !due || !secretLength || secretLength === due) return undefined;
  const used = [...PROOF_BYTES].find(([, bytes]) => bytes === secretLength)?.[0];
  return {
    rule: 'scram-wrong-hash',
    certainty: 'certain',
    summary: `The client asks for ${mechanism}, but makes its proof with ${used ? `the hash of ${used}` : 'another hash'}.`,
    evidence: sentences(
      `The proof has ${secretLength} bytes, and one for ${mechanism} has ${due}. No password can pass, so this says nothing about the password.`,
      how,
    ),
    fix: phrase`Make the client's SCRAM code use the hash that its mechanism names, as in ${mechanismSetting(history, mechanism)}.`,
    frames,
  };
}

export function scramRefused(
  refusal: Refusal,
  history: ConnectionHistory,
  captureFacts: CaptureFacts,
): RuleFinding | undefined {
  const { credential, last } = refusal;
  const { step, nonceCheck } = last.facts;
  if (credential.facts.step !== 'client-first' || (step !== 'client-first' && nonceCheck !== 'matches'))
    return undefined;
  const hash = wrongHash(refusal, history);
  if (hash) return hash;
  if (credential.facts.tokenId !== undefined) return delegationTokenRejected(refusal, history);
  if (step === 'client-first') return firstRoundRefused(refusal, history, captureFacts);
  return {
    rule: 'scram-wrong-password',
    certainty: refusal.certainty,
    summary: `The broker knows user ${quoted(credential.facts.user)} and rejected its password.`,
    evidence: sentences(
      'The broker sent a salt, so the credential exists, and the client sent a well-formed proof.',
      refusal.how,
    ),
    fix: phrase`Check ${settingOf(history, 'password')}, or reset the user's ${plain(credential.facts.mechanism)} credential.`,
    frames: refusal.frames,
  };
}

const NONCE_FIX = 'Upgrade to librdkafka 2.6.1 or later, or to a client or kcat that is built on it.';

export function nonceDoubledRefused({ last, how, frames }: Refusal): RuleFinding | undefined {
  if (last.facts.nonceCheck !== 'doubled') return undefined;
  return {
    rule: 'scram-nonce-doubled',
    certainty: 'certain',
    summary: 'The client repeats its nonce in the final SCRAM message, and the broker refuses that.',
    evidence: sentences(
      'librdkafka before 2.6.1 does this.',
      how,
      'It reads as bad credentials, but the password may well be right.',
    ),
    fix: NONCE_FIX,
    frames,
  };
}

export function nonceDoubledAccepted({ logins }: ConnectionHistory): RuleFinding | undefined {
  const tokens = logins.filter(({ accepted }) => accepted).flatMap((login) => login.tokens);
  const doubled = tokens.find(({ facts }) => facts.nonceCheck === 'doubled');
  if (!doubled) return undefined;
  return {
    rule: 'scram-nonce-doubled',
    severity: 'warning',
    certainty: 'certain',
    summary: 'The client repeats its nonce in the final SCRAM message, which Kafka 4 will refuse.',
    evidence: 'librdkafka before 2.6.1 does this. This broker let it pass.',
    fix: NONCE_FIX,
    frames: frameIds(doubled),
  };
}
