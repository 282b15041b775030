import type { Flaw } from '../capture/sasl-facts.ts';

/** Each follows the name of what has the flaw: "the password is empty". */
export const FLAW_WORDS: Record<Flaw['kind'], string> = {
  'leading-space': 'starts with white space',
  'trailing-space': 'ends in white space',
  'trailing-newline': 'ends in a newline',
  quoted: 'is wrapped in quotes',
  'unexpanded-variable': 'is a variable that was never expanded',
  empty: 'is empty',
  'holds-secret': 'holds what looks like a secret',
  'doubled-bearer': 'has “Bearer” twice',
  'no-bearer': 'lacks “Bearer”',
  'bad-extension-key': 'has a key with other than letters',
  'unescaped-name': 'has an unescaped “,” or “=”',
  'non-ascii-name': 'is not ASCII',
};
