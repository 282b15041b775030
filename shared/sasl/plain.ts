// RFC 4616: authzid NUL user NUL password.
import { fromUtf8 } from '../bytes.ts';
import { MASKED_TEXT } from '../masking/mask.ts';
import { looksSecret } from '../secret-text.ts';
import { findFlaws, someFlaws } from './flaws.ts';
import { ACCEPTED, type Mechanism, type TokenContext, type TokenReading, unreadable } from './mechanism.ts';

function readCredentials(token: Uint8Array, { identify }: TokenContext): TokenReading {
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

export const plain: Mechanism = {
  name: /^PLAIN$/,
  read(token, context) {
    if (context.from === 'client') return readCredentials(token, context);
    return token.length === 0 ? ACCEPTED : unreadable(token, 'unconfirmed');
  },
};
