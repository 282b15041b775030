// What the Java client makes of its settings.

import type { ClientLogin, ClientTls } from './connection.ts';
import { type JaasEntry, readJaas, removeSwallowedSecrets } from './jaas.ts';
import { isMechanism, type Login, type TokenSource } from './login.ts';
import { lastOf, type Problems, type Setting, valueOfKey } from './settings.ts';

const SECURITY = 'org.apache.kafka.common.security';
const SCRAM_MODULE = `${SECURITY}.scram.ScramLoginModule`;
const MODULES: Record<string, string> = {
  PLAIN: `${SECURITY}.plain.PlainLoginModule`,
  'SCRAM-SHA-256': SCRAM_MODULE,
  'SCRAM-SHA-512': SCRAM_MODULE,
  OAUTHBEARER: `${SECURITY}.oauthbearer.OAuthBearerLoginModule`,
  GSSAPI: 'com.sun.security.auth.module.Krb5LoginModule',
  AWS_MSK_IAM: 'software.amazon.msk.auth.iam.IAMLoginModule',
};

export function javaTls(settings: readonly Setting[]): ClientTls {
  const value = (key: string): string | undefined => valueOfKey(settings, `ssl.${key}`);
  const isPem = (store: string): boolean => value(`${store}.type`)?.toUpperCase() === 'PEM';
  const [truststore, keystore] = [value('truststore.location'), value('keystore.location')];
  return {
    ...(isPem('truststore') ? { ca: value('truststore.certificates') ?? truststore } : { truststore }),
    ...(isPem('keystore')
      ? { cert: value('keystore.certificate.chain') ?? keystore, key: value('keystore.key') ?? keystore }
      : { keystore }),
    truststorePassword: value('truststore.password'),
    keystorePassword: value('keystore.password'),
    keyPassword: value('key.password'),
    verifyChain: true,
    verifyName: lastOf(settings, 'ssl.endpoint.identification.algorithm')?.value !== '',
  };
}

function checkModule(mechanism: string, module: string, jaas: Setting, problems: Problems): void {
  const wanted = MODULES[mechanism];
  if (!wanted || module.endsWith(wanted)) return;
  const served = Object.keys(MODULES).filter((name) => MODULES[name] === module);
  if (served.length > 0) {
    const message = `The login module is for ${served.join(' or ')}, but the mechanism is ${mechanism}.`;
    // PLAIN's client is part of the JDK, and the SCRAM module hands it the same name and password.
    const works = mechanism === 'PLAIN' && module === SCRAM_MODULE;
    problems[works ? 'warning' : 'error'](
      'login-module',
      jaas,
      `${message} Use ${wanted}, or change sasl.mechanism.`,
    );
  } else if (module.startsWith('org.apache.kafka.') || !module.includes('.')) {
    problems.error('login-module', jaas, `Kafka has no such login module. ${mechanism} takes ${wanted}.`);
  }
}

function withPrefix(options: JaasEntry['options'], prefix: string): [string, string][] {
  return [...options].flatMap(([key, value]): [string, string][] =>
    key.startsWith(prefix) ? [[key.slice(prefix.length), value]] : [],
  );
}

function mskSource(options: JaasEntry['options']): TokenSource {
  return { kind: 'msk', profile: options.get('awsProfileName'), role: options.get('awsRoleArn') };
}

function oauthLogin(settings: readonly Setting[], { options }: JaasEntry, problems: Problems): ClientLogin {
  const extensions = [
    ...withPrefix(options, 'extension_'),
    ...withPrefix(options, 'unsecuredLoginExtension_'),
  ];
  const using = (token: TokenSource | undefined, secret?: string): ClientLogin => ({
    login: {
      mechanism: 'OAUTHBEARER',
      token,
      extensions: extensions.map((pair) => pair.join('=')).join() || undefined,
    },
    secret,
  });
  const value = (key: string): string | undefined => valueOfKey(settings, `sasl.oauthbearer.${key}`);
  const handler = valueOfKey(settings, 'sasl.login.callback.handler.class');
  if (handler?.startsWith('software.amazon.msk.')) return using(mskSource(options));

  // The `oauth.` options are Strimzi's.
  const endpoint = value('token.endpoint.url') ?? options.get('oauth.token.endpoint.uri');
  if (endpoint && !handler) {
    const message = 'A token endpoint is set, but Java calls it only with sasl.login.callback.handler.class';
    const at = lastOf(settings, 'sasl.oauthbearer.token.endpoint.url');
    problems.error(
      'oauth-handler',
      at,
      `${message}=${SECURITY}.oauthbearer.OAuthBearerLoginCallbackHandler.`,
    );
  }
  if (endpoint?.startsWith('file:'))
    return using({ kind: 'file', path: endpoint.replace(/^file:(\/\/)?/, '') });
  const clientId =
    value('client.credentials.client.id') ?? options.get('clientId') ?? options.get('oauth.client.id');
  if (endpoint && clientId) {
    const scope = value('scope') ?? options.get('scope') ?? options.get('oauth.scope');
    return using(
      { kind: 'oidc', endpoint, clientId, scope },
      value('client.credentials.client.secret') ??
        options.get('clientSecret') ??
        options.get('oauth.client.secret'),
    );
  }
  if (options.has('oauth.access.token')) return using({ kind: 'typed' }, options.get('oauth.access.token'));
  const claims = Object.fromEntries(withPrefix(options, 'unsecuredLoginStringClaim_'));
  if (!handler && 'sub' in claims) return using({ kind: 'unsecured', claims });
  return { ...using(undefined), untried: 'The file does not name a token source that Kaftap can use' };
}

export function javaLogin(mechanism: string, settings: readonly Setting[], problems: Problems): ClientLogin {
  const jaas = lastOf(settings, 'sasl.jaas.config');
  const { entry, fault } = readJaas(jaas?.value ?? '');
  if (!jaas) {
    const message = 'There is no sasl.jaas.config, so Java needs -Djava.security.auth.login.config.';
    problems.warning('credentials-missing', undefined, message);
  } else {
    if (removeSwallowedSecrets(entry)) {
      const message =
        'sasl.jaas.config has a secret inside the value of another option. Put each value in straight double quotes.';
      problems.error('jaas-syntax', jaas, message);
    } else if (fault) problems.error(fault.rule, jaas, fault.message);
    if (fault?.rule !== 'jaas-syntax') checkModule(mechanism, entry.module, jaas, problems);
  }
  if (mechanism === 'AWS_MSK_IAM') {
    const message = 'Kaftap tries the same AWS identity through OAUTHBEARER, which MSK also takes.';
    problems.warning('mechanism-replaced', lastOf(settings, 'sasl.mechanism'), message);
    return { login: { mechanism: 'OAUTHBEARER', token: mskSource(entry.options) } };
  }
  if (!isMechanism(mechanism)) return { untried: 'Kaftap logs in with PLAIN, SCRAM and OAUTHBEARER only' };
  if (mechanism === 'OAUTHBEARER') return oauthLogin(settings, entry, problems);
  if (entry.options.get('tokenauth')?.toLowerCase() === 'true')
    return { untried: 'Kaftap cannot log in with a delegation token' };
  const login: Login = { mechanism, user: entry.options.get('username') };
  const missing = ['username', 'password'].filter((option) => !entry.options.has(option));
  if (jaas && !fault && missing.length > 0) {
    const message = `sasl.jaas.config has no ${missing.join(' and no ')} option. The names are in lower case.`;
    problems.error('credentials-missing', jaas, message);
  }
  return { login, secret: entry.options.get('password') };
}
