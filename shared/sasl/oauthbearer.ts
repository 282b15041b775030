// RFC 7628: "n,[a=id]," then key=value pairs, each after a 01 byte, then two 01 bytes.
import { fromBinaryText, fromUtf8, toBinaryText } from '../bytes.ts';
import type { Flaw } from '../capture/sasl-facts.ts';
import { MASKED_TEXT, type Range } from '../masking/mask.ts';
import { looksSecret, namesSecret } from '../secret-text.ts';
import { readBearerToken } from './bearer-token.ts';
import { findFlaws, someFlaws } from './flaws.ts';
import { parsePublicObject } from './json-object.ts';
import { ACCEPTED, type Mechanism, type TokenContext, type TokenReading, unreadable } from './mechanism.ts';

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

function readClientToken(token: Uint8Array, { identify }: TokenContext): TokenReading {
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

export const oauthbearer: Mechanism = {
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
};
