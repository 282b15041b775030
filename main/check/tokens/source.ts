import { printable } from '../../../shared/format.ts';
import { MASKED_TEXT } from '../../../shared/masking/mask.ts';

/** Why there is no token. The message is one line and holds no secret. */
export class TokenError extends Error {
  override readonly name = 'TokenError';
}

/** A token as its source gave it, not yet checked. */
export interface Issued {
  value: string;
  /** Milliseconds since the epoch. */
  expiresAt?: number;
  extensions?: Record<string, string>;
}

export interface Source {
  /** Such as "the callback auth.js:token". */
  name: string;
  /** `signal` ends whatever the source has started. */
  fetch(signal: AbortSignal): Promise<Issued>;
  close?(): Promise<void>;
}

const LONG_RUN = /[\w+~=-]{24,}(\.[\w+/~=-]*)*/g;
const LABELLED = /((?:password|secret|token|key)["']?[=:] ?["']?)(?=[^\s"'&]*[\d_=-])[^\s"'&]+/gi;

/** Another program's words, as one line without the known secret or anything that looks like one. */
export function quoteOutput(text: string, secret?: string): string {
  const masked = (secret ? text.replaceAll(secret, MASKED_TEXT) : text)
    .slice(0, 2000)
    .replace(LONG_RUN, (run) => (/\d/.test(run) ? MASKED_TEXT : run))
    .replace(LABELLED, `$1${MASKED_TEXT}`);
  return printable(masked.trim().replace(/\s*\n\s*/g, ' '), 300);
}

/** For any date from 1973 to 5138, epoch seconds are below this number and epoch milliseconds above it. */
const UNIT_BOUNDARY = 1e11;
/** A smaller number is a duration, not a time: as epoch seconds this is 2001, and as a duration 31 years. */
const LONGEST_DURATION = 1e9;

/** Checks that a callback's expiry is a time in its contract's unit, and gives it in milliseconds. */
export function expiryIn(unit: 'seconds' | 'milliseconds', expiry: number, name: string): number {
  const wanted = `it must be a time in ${unit} since the epoch`;
  if (expiry < LONGEST_DURATION)
    throw new TokenError(`The expiry from ${name} is ${expiry}, which looks like a duration: ${wanted}`);
  const found =
    expiry < UNIT_BOUNDARY ? 'seconds' : expiry < UNIT_BOUNDARY * 1000 ? 'milliseconds' : 'a smaller unit';
  if (found !== unit)
    throw new TokenError(`The expiry from ${name} is ${expiry}, which is in ${found}: ${wanted}`);
  return unit === 'seconds' ? expiry * 1000 : expiry;
}
