// RFC 4616: authzid NUL user NUL password.

import { fromUtf8 } from '../bytes.ts';
import type { SaslFacts } from '../capture/sasl-facts.ts';
import { MASKED_TEXT } from '../masking/mask.ts';
import { looksSecret } from '../secret-text.ts';
import { findFlaws, someFlaws } from './flaws.ts';
import {
  ACCEPTED,
  asterisks,
  type MechanismDefinition,
  type NameRanges,
  type TokenContext,
  type TokenReading,
  unreadable,
} from './mechanism.ts';

type Step = 'credentials';
type Fact = never;
type Reading = TokenReading<Step, Fact>;

function readCredentials(token: Uint8Array, { identify }: TokenContext): Reading {
  const first = token.indexOf(0);
  const second = token.indexOf(0, first + 1);
  if (first < 0 || second < 0 || token.includes(0, second + 1)) return unreadable(token);
  const authorizationId = fromUtf8(token.subarray(0, first));
  const user = fromUtf8(token.subarray(first + 1, second));
  const password = token.subarray(second + 1);
  // An Event Hubs connection string is often pasted as the user name.
  const misplaced = looksSecret(user) || looksSecret(authorizationId);
  return {
    facts: {
      step: 'credentials',
      user: misplaced ? MASKED_TEXT : user,
      authorizationId: (!misplaced && authorizationId) || undefined,
      secretLength: password.length,
      secretId: identify(password),
      flaws: someFlaws([
        ...(misplaced ? [{ field: 'user', kind: 'holds-secret' } as const] : findFlaws('user', user)),
        ...findFlaws('password', fromUtf8(password)),
      ]),
    },
    secrets: [[misplaced ? 0 : second + 1, token.length]],
    progress: 'continues',
  };
}

function nameRanges(token: Uint8Array): NameRanges {
  const first = token.indexOf(0);
  return { authorizationId: [[0, first]], user: [[first + 1, token.indexOf(0, first + 1)]] };
}

function shortenNames(text: string, facts: SaslFacts, shorten: (name: string) => string): string {
  const [first = '', second = '', ...rest] = text.split('\0');
  if (rest.length === 0) return text;
  const replaced = (sent: string, name = ''): string => (shorten(name) === name ? sent : shorten(name));
  return [replaced(first, facts.authorizationId), replaced(second, facts.user), ...rest].join('\0');
}

export const plain: MechanismDefinition<Step, Fact> = {
  name: /^PLAIN$/,
  read(token, context) {
    if (context.from === 'client') return readCredentials(token, context);
    return token.length === 0 ? ACCEPTED : unreadable(token, 'unconfirmed');
  },
  steps: {
    credentials: {
      title: 'Credentials',
      explanation: 'The client sends its user and password as they are.',
      next: 'an empty token, for success',
      summary: ({ mechanism, user }) => `${mechanism}, user ${user}`,
      secret: { name: 'Password', diff: { path: 'Password', changes: 'never' } },
      names: { ranges: nameRanges, shorten: shortenNames },
      standIn: ({ authorizationId = '', user = '', secretLength }) =>
        `${authorizationId}\0${user}\0${asterisks(secretLength)}`,
    },
  },
  fields: () => [],
  diff: {},
  scrub: () => ({}),
};
