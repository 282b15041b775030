export type SaslStep =
  | 'credentials'
  | 'accepted'
  | 'client-first'
  | 'server-first'
  | 'client-final'
  | 'server-final'
  | 'bearer-token'
  | 'refusal'
  | 'refusal-acknowledged'
  | 'signed-request'
  | 'ticket'
  | 'ticket-reply'
  | 'continue'
  | 'layer-offer'
  | 'layer-choice'
  | 'error'
  | 'unreadable';

export type FlawKind =
  | 'leading-space'
  | 'trailing-space'
  | 'trailing-newline'
  | 'quoted'
  | 'unexpanded-variable'
  | 'empty'
  | 'doubled-bearer'
  | 'bad-extension-key'
  | 'unescaped-name';

/** Something about a value's shape that is usually a mistake. It never reveals the value. */
export interface Flaw {
  field: 'user' | 'password' | 'token' | 'extension';
  kind: FlawKind;
}

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

/** What was read from one SASL token before it was masked. Nothing here is a secret. */
export interface SaslFacts {
  mechanism: string;
  step: SaslStep;
  user?: string;
  authorizationId?: string;
  flaws?: Flaw[];
  secretLength?: number;
  /** Equal within one capture exactly when the secrets are equal. A counter, so it cannot be cracked. */
  secretId?: number;
  extensions?: Record<string, string>;

  // SCRAM
  tokenId?: string;
  nonce?: string;
  nonceCheck?: 'matches' | 'doubled' | 'differs';
  salt?: string;
  iterations?: number;
  channelBinding?: string;

  // OAUTHBEARER
  tokenFormat?: 'jwt' | 'msk-iam' | 'opaque';
  jwtHeader?: Record<string, Json>;
  claims?: Record<string, Json>;
  /** The broker's JSON: a refusal for OAUTHBEARER, a receipt for AWS_MSK_IAM. */
  reply?: Record<string, Json>;

  // AWS signatures, in either mechanism. `host` is also the host of a Kerberos service principal.
  host?: string;
  action?: string;
  region?: string;
  signedAt?: string;
  expiresInSeconds?: number;
  accessKeyEnding?: string;
  temporaryCredentials?: boolean;

  // GSSAPI
  realm?: string;
  service?: string;
  mutual?: boolean;
  keyVersion?: number;
  encryptionType?: number;
}
