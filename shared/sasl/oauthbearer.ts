// RFC 7628: "n,[a=id]," then key=value pairs, each after a 01 byte, then two 01 bytes.
import { fromBinaryText, fromUtf8, toBinaryText } from '../bytes.ts';
import type { Flaw, Json, SaslFacts } from '../capture/sasl-facts.ts';
import { formatDuration } from '../format.ts';
import { MASKED_TEXT, type Range } from '../masking/mask.ts';
import { looksSecret, namesSecret } from '../secret-text.ts';
import { type SignatureFact, scrubSignature, signatureFields } from './aws-signature.ts';
import { readBearerToken } from './bearer-token.ts';
import { findFlaws, someFlaws } from './flaws.ts';
import { jsonText, parsePublicObject } from './json-object.ts';
import {
  ACCEPTED,
  asterisks,
  type MechanismDefinition,
  type TokenContext,
  type TokenField,
  type TokenReading,
  unreadable,
} from './mechanism.ts';

type Step = 'bearer-token' | 'refusal' | 'refusal-acknowledged';
type Fact = 'tokenFormat' | 'jwtHeader' | 'claims' | SignatureFact;
type Reading = TokenReading<Step, Fact>;

const SEPARATOR = '\x01';
/** Extensions are ids. A longer value is taken for a credential. */
const MAX_PUBLIC_EXTENSION = 128;
/** Far above any real message; it bounds the secrets to look for in the reply. */
const MAX_PAIRS = 64;

interface Pair {
  key: string;
  value: string;
  /** Where the value starts in the token. */
  start: number;
}

function asUtf8(binary: string): string {
  return fromUtf8(fromBinaryText(binary));
}

function splitPairs(text: string): { authorizationId: string | undefined; pairs: Pair[] } | undefined {
  if (!text.endsWith(SEPARATOR + SEPARATOR)) return undefined;
  const [header = '', ...parts] = text.slice(0, -2).split(SEPARATOR);
  const gs2 = /^[ny],(?:a=([^,]*))?,$/.exec(header);
  if (!gs2 || looksSecret(header) || parts.length > MAX_PAIRS) return undefined;
  const pairs: Pair[] = [];
  let start = header.length + 1;
  for (const part of parts) {
    // A fragment of a damaged token must not pass for a key, even one that ends in base64 padding.
    const key = /^([\w. -]{1,64})=[^=]/.exec(part)?.[1];
    if (key === undefined) return undefined;
    pairs.push({ key, value: part.slice(key.length + 1), start: start + key.length + 1 });
    start += part.length + 1;
  }
  return { authorizationId: gs2[1], pairs };
}

function readClientToken(token: Uint8Array, { identify }: TokenContext): Reading {
  const message = splitPairs(toBinaryText(token));
  const auth = message?.pairs.find((pair) => pair.key === 'auth');
  if (!message || !auth) return unreadable(token);

  const scheme = /^bearer /i.exec(auth.value)?.[0] ?? '';
  const range: Range = [auth.start + scheme.length, auth.start + auth.value.length];
  const secret = token.subarray(...range);
  const bearer = fromUtf8(secret);
  // The broker allows any number of spaces after the scheme.
  const flaws: Flaw[] = findFlaws('token', bearer.replace(/^ +/, ''));
  if (!scheme) flaws.push({ field: 'token', kind: 'no-bearer' });
  if (/^\s*bearer\s/i.test(bearer)) flaws.push({ field: 'token', kind: 'doubled-bearer' });

  const secrets = [range];
  const others = message.pairs.filter((pair) => pair !== auth);
  const extensions = others.map(({ key, value, start }) => {
    const hidden =
      key === 'auth' || namesSecret(key) || looksSecret(value) || value.length > MAX_PUBLIC_EXTENSION;
    if (hidden) secrets.push([start, start + value.length]);
    return [key, hidden ? MASKED_TEXT : asUtf8(value)];
  });
  if (others.some(({ key }) => /[^A-Za-z]/.test(key)))
    flaws.push({ field: 'extension', kind: 'bad-extension-key' });

  return {
    facts: {
      step: 'bearer-token',
      ...readBearerToken(bearer),
      authorizationId: message.authorizationId && asUtf8(message.authorizationId),
      extensions: others.length > 0 ? Object.fromEntries(extensions) : undefined,
      secretLength: secret.length,
      secretId: identify(secret),
      flaws: someFlaws(flaws),
    },
    secrets,
    progress: 'continues',
  };
}

const TOKEN_FORMATS = { jwt: 'JWT', 'msk-iam': 'MSK IAM presigned URL', opaque: 'opaque' } as const;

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

function claimField(name: string, value: Json, time: number): TokenField {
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

function describeBearerToken({ tokenFormat, region, user }: SaslFacts): string {
  if (tokenFormat === 'msk-iam') return `MSK IAM token for ${region}`;
  return tokenFormat === 'jwt' ? `JWT${user ? ` for ${user}` : ''}` : 'opaque token';
}

export const oauthbearer: MechanismDefinition<Step, Fact> = {
  name: /^OAUTHBEARER$/,
  read(token, context) {
    if (context.from === 'client') {
      if (token.length !== 1 || token[0] !== 1) return readClientToken(token, context);
      return { facts: { step: 'refusal-acknowledged' }, secrets: [], progress: 'continues' };
    }
    if (token.length === 0) return ACCEPTED;
    const reply = parsePublicObject(fromUtf8(token));
    // MSK answers a good token with the same receipt as AWS_MSK_IAM, which has no status.
    if (reply && !('status' in reply) && 'request-id' in reply)
      return { ...ACCEPTED, facts: { step: 'accepted', reply } };
    // A refusal travels with error code 0. The client should acknowledge it, or try another token.
    return {
      facts: { step: 'refusal', reply },
      secrets: reply ? [] : [[0, token.length]],
      progress: 'challenged',
    };
  },
  steps: {
    'bearer-token': {
      title: 'Bearer token',
      explanation: 'The client presents a token that it got elsewhere.',
      next: 'an empty token, for success',
      summary: (facts) => `${facts.mechanism}, ${describeBearerToken(facts)}`,
      secret: { name: 'Token', diff: { path: 'Token', changes: 'on-renewal' } },
      standIn: ({ secretLength }) => `n,,\x01auth=Bearer ${asterisks(secretLength)}\x01\x01`,
    },
    refusal: {
      title: 'Token refused',
      explanation: 'The broker refuses the token. This travels with error code 0, so some clients miss it.',
      next: 'an acknowledgement',
      summary: ({ reply }) => `token refused${typeof reply?.status === 'string' ? `: ${reply.status}` : ''}`,
      standIn: ({ reply }) => reply && JSON.stringify(reply),
    },
    'refusal-acknowledged': {
      title: 'Refusal acknowledged',
      explanation: 'The client confirms the refusal, so that the broker can send its error.',
      next: 'an error',
      summary: () => 'refusal acknowledged',
      standIn: () => SEPARATOR,
    },
  },
  fields: (facts) => [
    { name: 'Token format', value: facts.tokenFormat && TOKEN_FORMATS[facts.tokenFormat] },
    ...signatureFields(facts),
  ],
  credentialFields: ({ jwtHeader, claims }, time) =>
    Object.entries({ ...jwtHeader, ...claims }).map(([name, value]) => claimField(name, value, time)),
  diff: {
    // The claims from `sid` on are ids that Entra ID and Keycloak add.
    alwaysNew:
      /^(SignedAt|Reply\.request-id|Claims\.(iat|exp|nbf|jti|auth_time|nonce|sid|session_state|uti|aio|rh)|JwtHeader\.nonce)$/,
    circumstantial: /^(Host|AccessKeyEnding|Expired|JwtHeader\.(kid|x5t))$/,
  },
  scrub: (facts, scrubber) => ({
    tokenFormat: facts.tokenFormat,
    jwtHeader: scrubber.members(facts.jwtHeader),
    claims: scrubber.members(facts.claims),
    ...scrubSignature(facts, scrubber),
  }),
};
