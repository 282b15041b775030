// What librdkafka, and confluent-kafka on top of it, make of their settings.

import type { ClientLogin, ClientTls } from './connection.ts';
import { isMechanism, type TokenSource } from './login.ts';
import { lastOf, type Problems, type Setting, valueOfKey } from './settings.ts';

/** DataHub's own callback, which does nothing but call AWS's signer. */
const MSK_CALLBACK = /(^|\.)kafka_msk_iam:oauth_cb$/;

export function librdkafkaTls(settings: readonly Setting[]): ClientTls {
  const value = (key: string): string | undefined => valueOfKey(settings, `ssl.${key}`);
  const ca = value('ca.pem') ?? value('ca.location');
  return {
    ca: ca === 'probe' ? undefined : ca,
    cert: value('certificate.pem') ?? value('certificate.location'),
    key: value('key.pem') ?? value('key.location'),
    keystore: value('keystore.location'),
    keystorePassword: value('keystore.password'),
    keyPassword: value('key.password'),
    verifyChain: !/^(false|f|0)$/i.test(valueOfKey(settings, 'enable.ssl.certificate.verification') ?? ''),
    verifyName: value('endpoint.identification.algorithm')?.toLowerCase() !== 'none',
  };
}

function oauthLogin(settings: readonly Setting[], problems: Problems): ClientLogin {
  const value = (key: string): string | undefined => valueOfKey(settings, `sasl.oauthbearer.${key}`);
  const using = (token: TokenSource | undefined, secret?: string): ClientLogin => ({
    login: { mechanism: 'OAUTHBEARER', token, extensions: value('extensions') },
    secret,
  });
  const callback = lastOf(settings, 'oauth_cb');
  if (callback && !/^[\p{L}\w.]+:[\p{L}\w.]+$/u.test(callback.value)) {
    problems.error('oauth-cb', callback, 'oauth_cb is not module:function, such as my_auth:create_token.');
    return { ...using(undefined), untried: 'The file names no usable oauth_cb' };
  }
  if (callback) return using({ kind: 'python', reference: callback.value }, value('config'));

  const [endpoint, clientId] = [
    value('token.endpoint.url'),
    value('client.id') ?? value('client.credentials.client.id'),
  ];
  if (endpoint && value('method')?.toLowerCase() !== 'oidc') {
    const message =
      'A token endpoint is set, but librdkafka calls it only with sasl.oauthbearer.method=oidc.';
    problems.error('oauth-handler', lastOf(settings, 'sasl.oauthbearer.token.endpoint.url'), message);
  }
  if (endpoint && clientId)
    return using(
      { kind: 'oidc', endpoint, clientId, scope: value('scope') },
      value('client.secret') ?? value('client.credentials.client.secret'),
    );
  const subject = /(?:^| )principal=(\S+)/.exec(value('config') ?? '')?.[1];
  if (subject && /^(true|t|1)$/i.test(valueOfKey(settings, 'enable.sasl.oauthbearer.unsecure.jwt') ?? ''))
    return using({ kind: 'unsecured', claims: { sub: subject } });
  const message =
    'OAUTHBEARER has no oauth_cb and no OIDC settings, so the client waits for a token from its code.';
  problems.warning('credentials-missing', lastOf(settings, 'sasl.mechanism', 'sasl.mechanisms'), message);
  return { ...using(undefined), untried: 'The file does not name a token source' };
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
