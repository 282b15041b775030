import type { Side } from '../capture/frame.ts';
import type { SaslFacts } from '../capture/sasl-facts.ts';
import type { Range } from '../masking/mask.ts';

/** Numbers a secret so that equal secrets get equal numbers; undefined when it cannot. */
export type IdentifySecret = (secret: Uint8Array) => number | undefined;

export interface TokenContext {
  from: Side;
  /** The token has no Kafka header. */
  raw: boolean;
  /** This login's earlier tokens, from both sides. */
  earlier: readonly SaslFacts[];
  identify: IdentifySecret;
}

/** What a token means for the login. `unconfirmed`: no tokens follow, and only later traffic will tell. */
export type Progress = 'continues' | 'challenged' | 'accepted' | 'refused' | 'unconfirmed';

export interface TokenReading {
  facts: Omit<SaslFacts, 'mechanism'>;
  /** Ranges of the token to mask. */
  secrets: Range[];
  progress: Progress;
}

export interface Mechanism {
  name: RegExp;
  read(token: Uint8Array, context: TokenContext): TokenReading;
}

/** A token that does not parse is secret from end to end. */
export function unreadable(token: Uint8Array, progress: Progress = 'continues'): TokenReading {
  return { facts: { step: 'unreadable' }, secrets: [[0, token.length]], progress };
}

export const ACCEPTED: TokenReading = { facts: { step: 'accepted' }, secrets: [], progress: 'accepted' };
