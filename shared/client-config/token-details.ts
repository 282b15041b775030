// What a client's file says about getting a token, beyond the fields of a `TokenSource`. It may hold secrets and
// name files, so it never reaches a window or a profile, and a window cannot supply it.

/** A token that is written in the configuration, or kept in a file. */
export type StoredText = { text: string } | { path: string };

/** A JWT that the client signs itself (RFC 7523). */
export interface SignedAssertion {
  key: StoredText;
  passphrase?: string;
  algorithm: string;
  /** A JSON file with `header` and `payload`. */
  template?: string;
  /** Those of `iss`, `sub` and `aud` that are set. */
  claims: Record<string, string>;
  lifeSeconds: number;
  notBeforeSeconds: number;
  withId: boolean;
}

export interface TokenRequest {
  /** The form's fields, apart from the scope. */
  form: Record<string, string | StoredText | SignedAssertion>;
  /** How the client id and secret go into HTTP Basic. The last two need no client secret. */
  basic: 'raw' | 'encoded' | 'id-only' | 'none';
  /** Kafka's and librdkafka's clients put the scope into the form as it is written. */
  scope: 'raw' | 'encoded' | 'none';
  /** The client refuses a token that is not a JWT with these claims. */
  claims?: string[];
  /** The roots to trust for the endpoint. */
  ca?: StoredText;
  caPassword?: string;
  /** librdkafka's libcurl does so, and Java does not. */
  proxiesLoopback?: boolean;
}

/** How the AWS role is assumed. */
export interface RoleRequest {
  sessionName: string;
  externalId?: string;
  stsRegion?: string;
  keys?: { accessKeyId: string; secretAccessKey: string; sessionToken?: string };
}

export interface TokenDetails {
  request?: TokenRequest;
  role?: RoleRequest;
}

export const CLIENT_CREDENTIALS: TokenRequest = {
  form: { grant_type: 'client_credentials' },
  basic: 'raw',
  scope: 'encoded',
};
export const JWT_BEARER = 'urn:ietf:params:oauth:grant-type:jwt-bearer';
export const CLIENT_ASSERTION = 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer';

export function sendsClientSecret({ basic }: TokenRequest = CLIENT_CREDENTIALS): boolean {
  return basic === 'raw' || basic === 'encoded';
}

export function storedText(path: string | undefined, text?: string): StoredText | undefined {
  if (path !== undefined) return { path };
  return text === undefined ? undefined : { text };
}

/** `value` reads the settings under `sasl.oauthbearer.assertion.`, most of which Java and librdkafka share. */
export function assertionOf(
  value: (key: string) => string | undefined,
): StoredText | SignedAssertion | undefined {
  const key = storedText(value('private.key.file'), value('private.key.pem'));
  if (value('file') || !key) return storedText(value('file'));
  const claims = ['iss', 'sub', 'aud'].map((name) => [name, value(`claim.${name}`)]);
  return {
    key,
    passphrase: value('private.key.passphrase'),
    algorithm: value('algorithm')?.toUpperCase() ?? 'RS256',
    template: value('template.file') ?? value('jwt.template.file'),
    claims: Object.fromEntries(claims.filter(([, claim]) => claim)),
    lifeSeconds: Number(value('claim.exp.seconds') ?? 300),
    notBeforeSeconds: Number(value('claim.nbf.seconds') ?? 60),
    withId: /^(true|t|1)$/i.test(value('claim.jti.include') ?? ''),
  };
}

/** The files whose content, or whose signature, goes to the endpoint. */
export function filesSent(request: TokenRequest | undefined): string[] {
  return Object.values(request?.form ?? {}).flatMap((field) => {
    if (typeof field === 'string') return [];
    const stored = 'key' in field ? [field.key, storedText(field.template)] : [field];
    return stored.flatMap((each) => (each && 'path' in each ? each.path : []));
  });
}

const FIELD_NAMES: Record<string, string> = {
  password: "the user's password",
  refresh_token: 'the refresh token',
  assertion: 'an assertion',
  client_assertion: 'a client assertion',
};

/** What the endpoint gets, in words that follow "send". */
export function credentialsSent(request: TokenRequest = CLIENT_CREDENTIALS): string {
  const files = filesSent(request);
  const fields =
    files.length > 0
      ? [`a credential made from ${files.join(' and ')}`]
      : Object.keys(request.form).flatMap((field) => FIELD_NAMES[field] ?? []);
  return [...fields, ...(sendsClientSecret(request) ? ['the client secret'] : [])].join(' and ');
}

/** The same request with each path changed. */
export function withPaths(request: TokenRequest, change: (path: string) => string): TokenRequest {
  const moved = (stored: StoredText): StoredText =>
    'path' in stored ? { path: change(stored.path) } : stored;
  const form = Object.entries(request.form).map(([name, field]) => {
    if (typeof field === 'string') return [name, field];
    if (!('key' in field)) return [name, moved(field)];
    return [name, { ...field, key: moved(field.key), template: field.template && change(field.template) }];
  });
  return { ...request, form: Object.fromEntries(form), ca: request.ca && moved(request.ca) };
}

/** The secrets that are written in the configuration and go into the form. */
export function textsOf(request: TokenRequest | undefined): string[] {
  return Object.values(request?.form ?? {}).flatMap((field) =>
    typeof field !== 'string' && 'text' in field ? field.text : [],
  );
}
