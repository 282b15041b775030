import * as z from 'zod/mini';
import { sendsClientSecret, type TokenDetails } from './token-details.ts';

export const MECHANISMS = ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512', 'OAUTHBEARER'] as const;
export type Mechanism = (typeof MECHANISMS)[number];

const text = z.optional(z.string());

const tokenSource = z.discriminatedUnion('kind', [
  /** The login's secret is the token. */
  z.object({ kind: z.literal('typed') }),
  z.object({ kind: z.literal('file'), path: z.string() }),
  z.object({ kind: z.literal('env'), name: z.string() }),
  z.object({ kind: z.literal('command'), command: z.string() }),
  /** `MODULE:EXPORT`. */
  z.object({ kind: z.literal('callback'), reference: z.string() }),
  /** An `oauth_cb`. The login's secret is its argument, `sasl.oauthbearer.config`. */
  z.object({ kind: z.literal('python'), reference: z.string(), interpreter: text, folder: text }),
  /** The login's secret is the client secret. */
  z.object({ kind: z.literal('oidc'), endpoint: z.string(), clientId: z.string(), scope: text }),
  z.object({ kind: z.literal('msk'), region: text, profile: text, role: text }),
  /** The unsigned JWT that Kafka's clients make for development. */
  z.object({ kind: z.literal('unsecured'), claims: z.record(z.string(), z.string()) }),
]);

export const login = z.object({
  mechanism: z.enum(MECHANISMS),
  user: text,
  token: z.optional(tokenSource),
  /** SASL extensions, as `key=value,key=value`. */
  extensions: text,
});

export type TokenSource = z.infer<typeof tokenSource>;
export type SourceOf<Kind extends TokenSource['kind']> = Extract<TokenSource, { kind: Kind }>;

/** How to log in. Its one secret (a password, client secret or token) always travels apart from it. */
export type Login = z.infer<typeof login>;

export function isMechanism(name: string): name is Mechanism {
  return MECHANISMS.some((mechanism) => mechanism === name);
}

/** What the user is asked for, or undefined when the login needs no secret from them. */
export function secretName({ mechanism, token }: Login, details?: TokenDetails): string | undefined {
  if (mechanism !== 'OAUTHBEARER') return 'Password';
  if (token?.kind === 'oidc') return sendsClientSecret(details?.request) ? 'Client secret' : undefined;
  return token?.kind === 'typed' ? 'Token' : undefined;
}

/** Whether the secret given for one login may be sent with the other too. */
export function sameRecipient(one: Login, other: Login | undefined): boolean {
  const recipient = ({ user, token }: Login): string =>
    JSON.stringify([
      user,
      token?.kind,
      token?.kind === 'oidc' && token.endpoint.trim(),
      token?.kind === 'python' && token.reference,
    ]);
  return other !== undefined && recipient(one) === recipient(other);
}
