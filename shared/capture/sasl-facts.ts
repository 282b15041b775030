import * as z from 'zod/mini';

const text = z.optional(z.string());
const number = z.optional(z.number());
const flag = z.optional(z.boolean());
const jsonObject = z.optional(z.record(z.string(), z.json()));

const step = z.enum([
  'credentials',
  'accepted',
  'client-first',
  'server-first',
  'client-final',
  'server-final',
  'bearer-token',
  'refusal',
  'refusal-acknowledged',
  'signed-request',
  'ticket',
  'ticket-reply',
  'continue',
  'layer-offer',
  'layer-choice',
  'error',
  'unreadable',
]);

/** The flaws that a shell, a template or an editor leaves. */
export const STRAY_FLAWS = [
  'leading-space',
  'trailing-space',
  'trailing-newline',
  'quoted',
  'unexpanded-variable',
  'empty',
] as const;

/** Something about a value's shape that is usually a mistake. It never reveals the value. */
const flaw = z.object({
  field: z.enum(['user', 'password', 'token', 'extension']),
  kind: z.enum([
    ...STRAY_FLAWS,
    'holds-secret',
    'doubled-bearer',
    'no-bearer',
    'bad-extension-key',
    'unescaped-name',
    'non-ascii-name',
  ]),
});

/** What was read from one SASL token before it was masked. Nothing here is a secret. */
export const saslFacts = z.object({
  mechanism: z.string(),
  step,
  user: text,
  authorizationId: text,
  flaws: z.optional(z.array(flaw)),
  secretLength: number,
  /** Equal within one capture exactly when the secrets are equal. A counter, so it cannot be cracked. */
  secretId: number,
  /** The user name is masked, as an accepted login shows that it and the password changed places. */
  swapped: flag,
  extensions: z.optional(z.record(z.string(), z.string())),

  // SCRAM
  tokenId: text,
  nonce: text,
  nonceCheck: z.optional(z.enum(['matches', 'doubled', 'differs'])),
  salt: text,
  iterations: number,
  channelBinding: text,

  // OAUTHBEARER
  tokenFormat: z.optional(z.enum(['jwt', 'msk-iam', 'opaque'])),
  jwtHeader: jsonObject,
  claims: jsonObject,
  /** What the broker said in its token: a refusal for OAUTHBEARER, a receipt for AWS_MSK_IAM. */
  reply: jsonObject,

  // AWS signatures, in either mechanism. `host` is also the host of a Kerberos service principal.
  host: text,
  action: text,
  region: text,
  signedAt: text,
  expiresInSeconds: number,
  accessKeyEnding: text,
  temporaryCredentials: flag,

  // GSSAPI
  realm: text,
  service: text,
  mutual: flag,
  keyVersion: number,
  encryptionType: number,
});

export type SaslFacts = z.infer<typeof saslFacts>;
export type SaslStep = z.infer<typeof step>;
export type Flaw = z.infer<typeof flaw>;
export type Json = z.infer<ReturnType<typeof z.json>>;
export type JsonObject = Record<string, Json>;
