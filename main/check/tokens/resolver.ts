// The one place that OAUTHBEARER tokens come from, for every kind of client.
import type { TokenSource } from '../../../shared/client-config/login.ts';
import type { TokenDetails } from '../../../shared/client-config/token-details.ts';
import { formatDuration } from '../../../shared/format.ts';
import { type BearerFacts, readBearerToken } from '../../../shared/sasl/bearer-token.ts';
import { UserError } from '../../../shared/user-error.ts';
import { withDeadline } from '../../deadline.ts';
import { callbackSource } from './callback.ts';
import { commandSource } from './command.ts';
import { mskSource } from './msk.ts';
import { oidcSource } from './oidc.ts';
import { pythonSource } from './python.ts';
import { type Issued, type Source, TokenError } from './source.ts';
import { fileSource, typedSource, unsecuredSource, variableSource } from './stored.ts';

export interface ResolvedToken extends Issued {
  /** All that may be shown of it. */
  facts: BearerFacts;
}

interface ResolverOptions {
  secret?: string;
  details?: TokenDetails;
  /** The brokers' host names. */
  hosts: readonly string[];
  timeoutMs: number;
  signal?: AbortSignal;
}

/** A token is renewed once this share of its life is over, as by Kafka's own clients. */
const RENEW_AFTER = 0.8;
/** And no later than this before its end, so that it outlasts the login that it is fetched for. */
const LEAST_LIFE_LEFT_MS = 2500;

function open(source: TokenSource, { secret, details, hosts }: ResolverOptions): Source {
  switch (source.kind) {
    case 'typed':
      return typedSource(secret);
    case 'file':
      return fileSource(source.path);
    case 'env':
      return variableSource(source.name);
    case 'command':
      return commandSource(source.command);
    case 'callback':
      return callbackSource(source.reference);
    case 'python':
      return pythonSource(source, secret);
    case 'oidc':
      return oidcSource(source, secret, details?.request);
    case 'msk':
      return mskSource(source, hosts, details?.role);
    case 'unsecured':
      return unsecuredSource(source.claims);
  }
}

/** Why this text cannot be a bearer token (RFC 6750), without repeating any of it. */
function flawOf(value: string): string | undefined {
  if (value === '') return 'is empty';
  if (/^bearer\s/i.test(value)) return 'starts with "Bearer", which the client adds itself';
  if (value.startsWith('{')) return 'is JSON. Give the token alone, such as its access_token member';
  if (/^["']/.test(value)) return 'is in quotes';
  if (value.includes('\0')) return 'is not plain text. If it was saved as UTF-16, save it as UTF-8';
  if (/\s/.test(value)) return 'has several words or lines. Give the token alone';
  return /[^\x21-\x7e]/.test(value) ? 'has characters that no token has' : undefined;
}

function checked(issued: Issued, name: string): ResolvedToken {
  const value = issued.value.trim();
  const flaw = flawOf(value);
  if (flaw) throw new TokenError(`The token from ${name} ${flaw}`);
  const { expiresAt: stated } = issued;
  if (stated !== undefined && stated <= Date.now())
    throw new TokenError(`The expiry from ${name} lies ${formatDuration(Date.now() - stated)} in the past`);
  // A token whose `exp` claim has passed is still sent: the broker's clock and rules decide.
  const facts = readBearerToken(value);
  const signedUntil = Date.parse(facts.signedAt ?? '') + (facts.expiresInSeconds ?? Number.NaN) * 1000;
  const claimed = typeof facts.claims?.exp === 'number' ? facts.claims.exp * 1000 : signedUntil;
  const ends = [stated, claimed].filter((time): time is number => Number.isFinite(time));
  return { ...issued, value, facts, expiresAt: ends.length > 0 ? Math.min(...ends) : undefined };
}

export class TokenResolver {
  readonly name: string;
  /** How many tokens the source has given. */
  fetched = 0;
  /** Why it gives no more. */
  failure: string | undefined;

  private readonly source: Source;
  private readonly options: ResolverOptions;
  private current: Promise<ResolvedToken> | undefined;
  private renewAt = Number.POSITIVE_INFINITY;

  constructor(source: TokenSource, options: ResolverOptions) {
    this.source = open(source, options);
    this.name = this.source.name;
    this.options = options;
  }

  /** Callers share one fetch. A source that failed is not asked again, as retries can lock an account. */
  token(): Promise<ResolvedToken> {
    if (!this.current || Date.now() >= this.renewAt) {
      this.renewAt = Number.POSITIVE_INFINITY;
      this.current = this.fetch();
      this.current.catch((error: unknown) => {
        if (error instanceof TokenError) this.failure = error.message;
      });
    }
    return this.current;
  }

  async close(): Promise<void> {
    await this.source.close?.();
  }

  private async fetch(): Promise<ResolvedToken> {
    const { timeoutMs, signal } = this.options;
    const late = new TokenError(`No token from ${this.name} in ${formatDuration(timeoutMs)}`);
    const issued = await withDeadline((ending) => this.source.fetch(ending), timeoutMs, late, signal).catch(
      (error: unknown) => Promise.reject(error instanceof UserError ? new TokenError(error.message) : error),
    );
    const token = checked(issued, this.name);
    this.fetched++;
    if (token.expiresAt !== undefined) {
      const life = token.expiresAt - Date.now();
      this.renewAt = token.expiresAt - Math.max(life * (1 - RENEW_AFTER), LEAST_LIFE_LEFT_MS);
    }
    return token;
  }
}
