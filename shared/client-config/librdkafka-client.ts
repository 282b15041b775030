// What librdkafka, and confluent-kafka on top of it, make of their settings.

import type { ClientLogin } from './connection.ts';
import { isMechanism, type TokenSource } from './login.ts';
import { lastOf, type Problems, type Setting, valueOfKey } from './settings.ts';
import {
  assertionOf,
  CLIENT_CREDENTIALS,
  JWT_BEARER,
  storedText,
  type TokenRequest,
} from './token-details.ts';

/** DataHub's own callback, which does nothing but call AWS's signer. */
const MSK_CALLBACK = /(^|\.)kafka_msk_iam:oauth_cb$/;

/** The client's own request to a token endpoint, with `sasl.oauthbearer.method=oidc`. */
function oidcLogin(settings: readonly Setting[], problems: Problems): ClientLogin {
  const setting = (key: string): Setting | undefined => lastOf(settings, `sasl.oauthbearer.${key}`);
  const value = (key: string): string | undefined => setting(key)?.value || undefined;
  const login = { mechanism: 'OAUTHBEARER', extensions: value('extensions') } as const;
  const lacking = (key: string): ClientLogin => {
    const message = `librdkafka does not start without sasl.oauthbearer.${key}.`;
    problems.error('credentials-missing', setting('method'), message);
    return { login, untried: 'The file does not name a whole token source' };
  };
  if ((value('metadata.authentication.type') ?? 'none') !== 'none')
    return { login, untried: "Kaftap does not ask a cloud's metadata service for a token" };
  const endpoint = value('token.endpoint.url');
  if (!endpoint) return lacking('token.endpoint.url');
  const clientId = value('client.id') ?? value('client.credentials.client.id');
  const secret = value('client.secret') ?? value('client.credentials.client.secret');
  const ca = valueOfKey(settings, 'https.ca.location');
  const request: TokenRequest = {
    ...CLIENT_CREDENTIALS,
    scope: 'raw',
    claims: ['exp', value('sub.claim.name') ?? 'sub'],
    ca: storedText(ca === 'probe' ? undefined : ca, valueOfKey(settings, 'https.ca.pem')),
    proxiesLoopback: true,
  };
  const grant = setting('grant.type');
  if (grant?.value === JWT_BEARER) {
    const assertion = assertionOf((key) => value(`assertion.${key}`));
    if (!assertion) return lacking('assertion.file or sasl.oauthbearer.assertion.private.key.file');
    Object.assign(request, { form: { grant_type: JWT_BEARER, assertion }, basic: 'none' });
  } else {
    if (grant && grant.value.toLowerCase() !== 'client_credentials')
      problems.error('bad-value', grant, `${grant.key} must be client_credentials or ${JWT_BEARER}.`);
    if (!clientId) return lacking('client.id');
    if (!secret) lacking('client.secret');
  }
  const token: TokenSource = { kind: 'oidc', endpoint, clientId: clientId ?? '', scope: value('scope') };
  return { login: { ...login, token }, secret, tokenDetails: { request } };
}

function oauthLogin(settings: readonly Setting[], problems: Problems): ClientLogin {
  const setting = (key: string): Setting | undefined => lastOf(settings, `sasl.oauthbearer.${key}`);
  const config = setting('config')?.value || undefined;
  const [callback, method, endpoint] = [
    lastOf(settings, 'oauth_cb'),
    setting('method'),
    setting('token.endpoint.url'),
  ];
  const isOidc = method?.value.toLowerCase() === 'oidc';
  const unsigned = /^(true|t|1)$/i.test(valueOfKey(settings, 'enable.sasl.oauthbearer.unsecure.jwt') ?? '');
  const subject = unsigned ? /(?:^| )principal=(\S+)/.exec(config ?? '')?.[1] : undefined;
  if (method && !/^(oidc|default)$/i.test(method.value))
    problems.error('bad-value', method, `${method.key} must be oidc or default.`);
  if (unsigned && (isOidc || callback)) {
    const message =
      'librdkafka does not start with enable.sasl.oauthbearer.unsecure.jwt beside another token source.';
    problems.error('oauth-handler', callback ?? method, message);
  }
  if (!callback && (isOidc || (endpoint && !subject))) {
    const message =
      'A token endpoint is set, but librdkafka calls it only with sasl.oauthbearer.method=oidc.';
    if (!isOidc) problems.error('oauth-handler', endpoint, message);
    return oidcLogin(settings, problems);
  }

  if (setting('extensions')?.value) {
    const message =
      'sasl.oauthbearer.extensions is sent only with a token that sasl.oauthbearer.method=oidc fetched.';
    problems.warning('extensions-unused', setting('extensions'), message);
  }
  const login = { mechanism: 'OAUTHBEARER' } as const;
  if (callback && !/^[\p{L}\w.]+:[\p{L}\w.]+$/u.test(callback.value)) {
    problems.error('oauth-cb', callback, 'oauth_cb is not module:function, such as my_auth:create_token.');
    return { login, untried: 'The file names no usable oauth_cb' };
  }
  if (callback)
    return { login: { ...login, token: { kind: 'python', reference: callback.value } }, secret: config };
  if (subject) {
    const extensions = config?.match(/(?<=(?:^| )extension_)\S+/g)?.join();
    return { login: { ...login, token: { kind: 'unsecured', claims: { sub: subject } }, extensions } };
  }
  const message =
    'OAUTHBEARER has no oauth_cb and no OIDC settings, so the client waits for a token from its code.';
  problems.warning('credentials-missing', lastOf(settings, 'sasl.mechanism', 'sasl.mechanisms'), message);
  return { login, untried: 'The file does not name a token source' };
}

export function librdkafkaLogin(
  mechanism: string,
  settings: readonly Setting[],
  problems: Problems,
): ClientLogin {
  if (mechanism === 'OAUTHBEARER') return oauthLogin(settings, problems);
  const callback = lastOf(settings, 'oauth_cb');
  if (callback)
    problems.warning('oauth-cb', callback, 'oauth_cb is never called, as sasl.mechanism is not OAUTHBEARER.');
  if (mechanism === 'AWS_MSK_IAM') {
    const message = 'librdkafka has no AWS_MSK_IAM. Use OAUTHBEARER with a callback that signs an MSK token.';
    problems.error('mechanism-unknown', lastOf(settings, 'sasl.mechanism', 'sasl.mechanisms'), message);
    return { login: { mechanism: 'OAUTHBEARER', token: { kind: 'msk' } } };
  }
  if (!isMechanism(mechanism)) return { untried: 'Kaftap logs in with PLAIN, SCRAM and OAUTHBEARER only' };
  const missing = ['sasl.username', 'sasl.password'].filter((key) => !valueOfKey(settings, key));
  if (missing.length > 0)
    problems.error('credentials-missing', undefined, `${mechanism} needs ${missing.join(' and ')}.`);
  return {
    login: { mechanism, user: valueOfKey(settings, 'sasl.username') },
    secret: valueOfKey(settings, 'sasl.password'),
  };
}

/** Whether Kaftap's own MSK source does what this `oauth_cb` does. */
export function isMskCallback(source: TokenSource | undefined): boolean {
  return source?.kind === 'python' && MSK_CALLBACK.test(source.reference);
}
