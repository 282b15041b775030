// A SASL token's facts as named and explained fields.

import type { Flaw, Json, SaslFacts } from '../../capture/sasl-facts.ts';
import { counted, formatDuration } from '../../format.ts';
import { FLAW_WORDS, jsonText } from '../words.ts';
import type { StepField } from './diagram.ts';

const CLAIMS: Record<string, string> = {
  iss: 'Who issued the token.',
  sub: 'Whom it stands for. Kafka takes this as the user, unless told otherwise.',
  aud: 'Whom it is meant for.',
  scope: 'What it allows.',
  exp: 'When it expires.',
  iat: 'When it was issued.',
  nbf: 'When it becomes valid.',
  jti: "The token's own id.",
  alg: 'How it is signed.',
  kid: "Which of the issuer's keys signed it.",
};

const NONCE: Record<NonNullable<SaslFacts['nonceCheck']>, string> = {
  matches: "matches the broker's",
  doubled: "repeats the client's part",
  differs: "differs from the broker's",
};

const SECRET_NAMES: Partial<Record<SaslFacts['step'], string>> = {
  credentials: 'Password',
  'client-final': 'Proof',
  'server-final': 'Signature',
  'bearer-token': 'Token',
  'signed-request': 'Signed request',
};

export function flawText({ field, kind }: Flaw): string {
  return `${field} ${FLAW_WORDS[kind]}`;
}

function claimField(name: string, value: Json, time: number): StepField {
  const note = Object.hasOwn(CLAIMS, name) ? CLAIMS[name] : undefined;
  const date = typeof value === 'number' && /^(exp|iat|nbf)$/.test(name) ? new Date(value * 1000) : undefined;
  if (!date || Number.isNaN(date.getTime())) return { name, value: jsonText(value), note };
  const ahead = date.getTime() - time;
  return {
    name,
    value: date.toISOString(),
    note: `${note} That is ${formatDuration(Math.abs(ahead))} ${ahead < 0 ? 'before' : 'after'} this frame.`,
    tone: (name === 'exp' && ahead < 0) || (name === 'nbf' && ahead > 0) ? 'error' : undefined,
  };
}

function yesNo(flag: boolean | undefined): string | undefined {
  if (flag === undefined) return undefined;
  return flag ? 'yes' : 'no';
}

function secretField({ step, secretLength }: SaslFacts, compared: string | undefined): StepField[] {
  const name = SECRET_NAMES[step];
  if (!name || secretLength === undefined) return [];
  const note =
    step === 'client-final'
      ? 'New for each login, so whether two logins used one password is unknown.'
      : compared;
  return [{ name, value: `masked, ${counted(secretLength, 'byte')}`, note, tone: 'masked' }];
}

/** `compared` says how the token's secret compares with others in the capture. */
export function tokenFields(facts: SaslFacts, time: number, compared: string | undefined): StepField[] {
  const { nonceCheck, channelBinding, expiresInSeconds, temporaryCredentials, mutual } = facts;
  const simple: [string, string | number | undefined, string, StepField['tone']?][] = [
    [
      facts.tokenId ? 'Delegation token' : 'User',
      facts.claims ? undefined : facts.user,
      'Who the client says it is.',
    ],
    ['Acts as', facts.authorizationId, 'Kafka wants this empty, or the same as the user.'],
    [
      'Channel binding',
      channelBinding === 'biws' ? 'none (biws)' : channelBinding,
      'Kafka does not bind a login to TLS.',
    ],
    [
      'Nonce',
      facts.nonce,
      nonceCheck ? `It ${NONCE[nonceCheck]}.` : 'Random, so that a login cannot be replayed.',
      nonceCheck && (nonceCheck === 'matches' ? 'ok' : 'error'),
    ],
    ['Salt', facts.salt, 'Stored with the credential. The broker sends it only for a user that it knows.'],
    ['Iterations', facts.iterations, 'How often the password is hashed.'],
    [
      'Token format',
      facts.tokenFormat &&
        { jwt: 'JWT', 'msk-iam': 'MSK IAM presigned URL', opaque: 'opaque' }[facts.tokenFormat],
      '',
    ],
    ['Realm', facts.realm, 'The Kerberos realm of the service.'],
    ['Service', facts.service, "The first part of the broker's principal."],
    ['Host', facts.host, 'The host that the client believes it is talking to.'],
    ['Action', facts.action, 'The IAM action that is signed.'],
    ['Region', facts.region, "It must be the cluster's."],
    ['Signed at', facts.signedAt, ''],
    ['Valid for', expiresInSeconds === undefined ? undefined : formatDuration(expiresInSeconds * 1000), ''],
    [
      'Access key',
      facts.accessKeyEnding && `…${facts.accessKeyEnding}`,
      'Only its last four characters are kept.',
    ],
    ['Temporary credentials', yesNo(temporaryCredentials), 'Whether a session token came with the key.'],
    ['Key version', facts.keyVersion, "The broker's keytab must hold this version of its key."],
    ['Encryption type', facts.encryptionType, 'As Kerberos numbers them: 18 is AES-256.'],
    ['Mutual', yesNo(mutual), 'Whether the broker must prove itself too.'],
  ];
  return [
    ...simple.flatMap(([name, value, note, tone]) =>
      value === undefined ? [] : { name, value: String(value), note: note || undefined, tone },
    ),
    ...secretField(facts, compared),
    ...(facts.flaws ?? []).map(
      (flaw): StepField => ({ name: 'Flaw', value: `The ${flawText(flaw)}`, tone: 'error' }),
    ),
    ...Object.entries({ ...facts.jwtHeader, ...facts.claims }).map(([name, value]) =>
      claimField(name, value, time),
    ),
    ...Object.entries(facts.extensions ?? {}).map(([name, value]) => ({
      name,
      value,
      note: 'A SASL extension.',
    })),
    ...Object.entries(facts.reply ?? {}).map(([name, value]) => ({
      name,
      value: jsonText(value),
      note: "From the broker's reply.",
    })),
  ];
}
