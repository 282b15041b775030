// Where a Java client's OAUTHBEARER token comes from. Its login callback handler decides which settings count.
import type { ClientLogin } from './connection.ts';
import type { JaasEntry } from './jaas.ts';
import type { TokenSource } from './login.ts';
import { lastOf, type Problems, type Setting, valueOfKey } from './settings.ts';
import { assertionOf, CLIENT_ASSERTION, JWT_BEARER, storedText, type TokenRequest } from './token-details.ts';

type Options = JaasEntry['options'];

export const OAUTH_PACKAGE = 'org.apache.kafka.common.security.oauthbearer';
export const LOGIN_HANDLER = 'sasl.login.callback.handler.class';
const ENDPOINT = 'sasl.oauthbearer.token.endpoint.url';
const STRIMZI_HANDLER = 'io.strimzi.kafka.oauth.client.JaasClientOauthLoginCallbackHandler';
const NO_SOURCE = 'The file does not name a token source that Kaftap can use';

function withPrefix(options: Options, prefix: string): [string, string][] {
  return [...options].flatMap(([key, value]): [string, string][] =>
    key.startsWith(prefix) ? [[key.slice(prefix.length), value]] : [],
  );
}

function using(token: TokenSource | undefined, extensions: [string, string][] = []): ClientLogin {
  const text = extensions.map((pair) => pair.join('=')).join() || undefined;
  return {
    login: { mechanism: 'OAUTHBEARER', token, extensions: text },
    ...(!token && { untried: NO_SOURCE }),
  };
}

/** The identity that aws-msk-iam-auth takes: a profile if one is named, else a role, else AWS's default chain. */
export function mskLogin(settings: readonly Setting[], options: Options, problems: Problems): ClientLogin {
  const [profile, role] = [options.get('awsProfileName'), options.get('awsRoleArn')];
  if (profile && role) {
    const message = 'awsRoleArn has no effect beside awsProfileName. Name the role in the profile instead.';
    problems.warning('aws-role-unused', lastOf(settings, 'sasl.jaas.config'), message);
  }
  if (profile || !role) return using({ kind: 'msk', profile });
  const [accessKeyId, secretAccessKey] = [
    options.get('awsRoleAccessKeyId'),
    options.get('awsRoleSecretAccessKey'),
  ];
  const keys =
    accessKeyId && secretAccessKey
      ? { accessKeyId, secretAccessKey, sessionToken: options.get('awsRoleSessionToken') }
      : undefined;
  const request = {
    sessionName: options.get('awsRoleSessionName') ?? 'aws-msk-iam-auth',
    // The library sends no external id when it is given keys.
    externalId: keys ? undefined : options.get('awsRoleExternalId'),
    stsRegion: options.get('awsStsRegion'),
    keys,
  };
  return { ...using({ kind: 'msk', role }), tokenDetails: { role: request } };
}

function strimziGrant(option: (name: string) => string | undefined): Pick<TokenRequest, 'form' | 'basic'> {
  const refresh = storedText(option('refresh.token.location'), option('refresh.token'));
  const basic = option('client.secret') === undefined ? 'none' : 'encoded';
  const client_id = option('client.id') ?? '';
  if (refresh) return { form: { grant_type: 'refresh_token', refresh_token: refresh, client_id }, basic };
  const username = option('password.grant.username');
  if (username) {
    const password = { text: option('password.grant.password') ?? '' };
    return {
      form: { grant_type: 'password', username, password },
      basic: basic === 'none' ? 'id-only' : basic,
    };
  }
  const grant_type = option('client.credentials.grant.type') ?? 'client_credentials';
  const client_assertion = storedText(option('client.assertion.location'), option('client.assertion'));
  if (!client_assertion || basic !== 'none') return { form: { grant_type }, basic: 'encoded' };
  const client_assertion_type = option('client.assertion.type') ?? CLIENT_ASSERTION;
  return { form: { grant_type, client_id, client_assertion, client_assertion_type }, basic };
}

function strimziLogin(settings: readonly Setting[], options: Options, problems: Problems): ClientLogin {
  const option = (name: string): string | undefined => options.get(`oauth.${name}`);
  const extensions = withPrefix(options, 'oauth.sasl.extension.');
  const path = option('access.token.location');
  if (path) return using({ kind: 'file', path }, extensions);
  if (option('access.token'))
    return { ...using({ kind: 'typed' }, extensions), secret: option('access.token') };

  const [endpoint, clientId, audience] = [
    option('token.endpoint.uri'),
    option('client.id'),
    option('audience'),
  ];
  const { form, basic } = strimziGrant(option);
  const needed = ['token.endpoint.uri', 'client.id'];
  if (form.password) needed.push('password.grant.password');
  else if (basic !== 'none') needed.push('client.secret');
  // Strimzi also takes each option from a system property or an environment variable.
  for (const name of needed.filter((each) => !option(each)))
    problems.unjudged(
      `oauth.${name}`,
      lastOf(settings, 'sasl.jaas.config'),
      "it is not in the file, so Strimzi needs it from the application's environment",
    );
  if (!endpoint || !clientId) return using(undefined, extensions);
  if (basic !== 'none' && /[^\w.*-]/.test(clientId + (option('client.secret') ?? '')))
    problems.unjudged(
      'the special characters in oauth.client.id or oauth.client.secret',
      lastOf(settings, 'sasl.jaas.config'),
      'it URL-encodes them, as Strimzi does from 0.18 and not before',
    );
  const request: TokenRequest = {
    form: { ...form, ...(audience && { audience }) },
    basic,
    scope: 'encoded',
    ca: storedText(option('ssl.truststore.location'), option('ssl.truststore.certificates')),
    caPassword: option('ssl.truststore.password'),
  };
  return {
    ...using({ kind: 'oidc', endpoint, clientId, scope: option('scope') }, extensions),
    secret: option('client.secret'),
    tokenDetails: { request },
  };
}

/** Kafka's own handler (KIP-768), with the assertions of KIP-1139 and KIP-1258. */
function kafkaLogin(settings: readonly Setting[], options: Options, problems: Problems): ClientLogin {
  const value = (key: string): string | undefined => valueOfKey(settings, `sasl.oauthbearer.${key}`);
  const extensions = withPrefix(options, 'extension_');
  const at = lastOf(settings, ENDPOINT);
  const lacking = (what: string): void =>
    problems.error(
      'credentials-missing',
      at ?? lastOf(settings, LOGIN_HANDLER),
      `Java does not start without ${what}.`,
    );
  const retriever = value('jwt.retriever.class');
  if (retriever && !retriever.startsWith(OAUTH_PACKAGE)) return using(undefined, extensions);
  const endpoint = at?.value;
  if (!endpoint) {
    lacking(ENDPOINT);
    return using(undefined, extensions);
  }
  const allowed = (what: string, where: Setting | undefined, value: string): void =>
    problems.unjudged(
      `-Dorg.apache.kafka.sasl.oauthbearer.allowed.${what}`,
      where,
      `Java 4 starts only if this option of its JVM lists ${value}`,
    );
  allowed('urls', at, 'the token endpoint');
  if (endpoint.startsWith('file:'))
    return using({ kind: 'file', path: endpoint.replace(/^file:(\/\/)?/, '') }, extensions);

  const clientId = value('client.credentials.client.id') ?? options.get('clientId');
  const secret = value('client.credentials.client.secret') ?? options.get('clientSecret');
  const bearer = retriever?.endsWith('.JwtBearerJwtRetriever');
  const urlencode = lastOf(settings, 'sasl.oauthbearer.header.urlencode');
  if (urlencode && !/^(true|false)$/i.test(urlencode.value))
    problems.error('bad-value', urlencode, `${urlencode.key} must be true or false.`);
  const encoded = value('header.urlencode')?.toLowerCase() === 'true' ? 'encoded' : 'raw';
  let grant: Pick<TokenRequest, 'form' | 'basic' | 'scope'>;
  if (bearer || value('assertion.file') || value('assertion.claim.iss')) {
    const assertion = assertionOf((key) => value(`assertion.${key}`));
    if (!assertion) {
      lacking('sasl.oauthbearer.assertion.file or sasl.oauthbearer.assertion.private.key.file');
      return using(undefined, extensions);
    }
    allowed(
      'files',
      settings.find(({ key }) => /assertion\..*file$/.test(key)),
      "the assertion's files",
    );
    const form: TokenRequest['form'] = bearer
      ? { grant_type: JWT_BEARER, assertion }
      : {
          client_assertion_type: CLIENT_ASSERTION,
          client_assertion: assertion,
          grant_type: 'client_credentials',
          ...(clientId && { client_id: clientId }),
        };
    grant = { form, basic: 'none', scope: 'encoded' };
  } else {
    if (!clientId) lacking('a client id: the JAAS option clientId');
    if (!secret) lacking('a client secret: the JAAS option clientSecret');
    if (!clientId) return using(undefined, extensions);
    grant = { form: { grant_type: 'client_credentials' }, basic: encoded, scope: encoded };
  }
  // The endpoint's TLS is set by JAAS options. The file's own trust store is for brokers only.
  const request: TokenRequest = {
    ...grant,
    claims: value('jwt.validator.class') ? undefined : ['exp', value('sub.claim.name') ?? 'sub'],
    ca: storedText(options.get('ssl.truststore.location'), options.get('ssl.truststore.certificates')),
    caPassword: options.get('ssl.truststore.password'),
  };
  const scope = value('scope') ?? (bearer ? undefined : options.get('scope'));
  return {
    ...using({ kind: 'oidc', endpoint, clientId: clientId ?? '', scope }, extensions),
    secret,
    tokenDetails: { request },
  };
}

export function oauthLogin(settings: readonly Setting[], options: Options, problems: Problems): ClientLogin {
  const named = valueOfKey(settings, LOGIN_HANDLER);
  const handler = named?.endsWith('.OAuthBearerUnsecuredLoginCallbackHandler') ? undefined : named;
  if (handler?.startsWith('software.amazon.msk.')) return mskLogin(settings, options, problems);
  const jaas = lastOf(settings, 'sasl.jaas.config');
  const keyStore = [...options.keys()].find((name) => /^(oauth\.)?ssl\.keystore\./.test(name));
  if (keyStore)
    problems.unjudged(
      'the key store in sasl.jaas.config',
      jaas,
      'Kaftap shows the token endpoint no client certificate',
    );

  const endpoint = lastOf(settings, ENDPOINT);
  const forStrimzi = withPrefix(options, 'oauth.').length > 0;
  if (!handler && (endpoint || forStrimzi)) {
    const wanted = endpoint ? `${OAUTH_PACKAGE}.OAuthBearerLoginCallbackHandler` : STRIMZI_HANDLER;
    const message = `A token source is set, but Java uses it only with ${LOGIN_HANDLER}=${wanted}.`;
    // With a subject, Java logs in with an unsigned token instead.
    const unsigned = options.has('unsecuredLoginStringClaim_sub');
    problems[unsigned ? 'warning' : 'error']('oauth-handler', endpoint ?? jaas, message);
  }
  const claims = Object.fromEntries(withPrefix(options, 'unsecuredLoginStringClaim_'));
  if (!handler && (options.get('unsecuredLoginPrincipalClaimName') ?? 'sub') in claims)
    return using({ kind: 'unsecured', claims }, withPrefix(options, 'unsecuredLoginExtension_'));
  if (handler === STRIMZI_HANDLER) return strimziLogin(settings, options, problems);
  // Of an unknown handler, Kaftap tries what the settings evidently mean.
  if (endpoint || handler?.startsWith(OAUTH_PACKAGE)) return kafkaLogin(settings, options, problems);
  return forStrimzi ? strimziLogin(settings, options, problems) : using(undefined);
}
