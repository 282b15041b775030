// Settings that name a Java class. Kaftap knows Kafka's, Strimzi's and AWS's, and cannot judge any other.
import { LOGIN_HANDLER, OAUTH_PACKAGE } from './java-oauth.ts';
import { lastOf, type Problems, type Setting } from './settings.ts';

const CLIENT_HANDLER = 'sasl.client.callback.handler.class';
const SECURITY = 'org.apache.kafka.common.security';
const MSK = 'software.amazon.msk.auth.iam';
const OAUTH_HANDLER = `${OAUTH_PACKAGE}.OAuthBearerLoginCallbackHandler`;
const inOauthPackage = (...names: string[]): string[] => names.map((name) => `${OAUTH_PACKAGE}.${name}`);

/** For each setting, the classes whose behaviour Kaftap knows. The first is the usual one. */
const KNOWN: Record<string, string[]> = {
  [LOGIN_HANDLER]: [
    OAUTH_HANDLER,
    `${OAUTH_PACKAGE}.internals.unsecured.OAuthBearerUnsecuredLoginCallbackHandler`,
    'io.strimzi.kafka.oauth.client.JaasClientOauthLoginCallbackHandler',
    `${MSK}.IAMOAuthBearerLoginCallbackHandler`,
  ],
  [CLIENT_HANDLER]: [
    `${SECURITY}.authenticator.SaslClientCallbackHandler`,
    `${SECURITY}.kerberos.KerberosClientCallbackHandler`,
    `${OAUTH_PACKAGE}.internals.OAuthBearerSaslClientCallbackHandler`,
    `${MSK}.IAMClientCallbackHandler`,
    `${MSK}.IAMOAuthBearerLoginCallbackHandler`,
  ],
  'sasl.oauthbearer.jwt.retriever.class': inOauthPackage(
    'DefaultJwtRetriever',
    'ClientCredentialsJwtRetriever',
    'JwtBearerJwtRetriever',
    'FileJwtRetriever',
  ),
  'sasl.oauthbearer.jwt.validator.class': inOauthPackage('DefaultJwtValidator', 'ClientJwtValidator'),
  'sasl.login.class': [],
};

/** The mechanism that a known handler serves, where it serves only one. */
function mechanismOf(handler: string): string | undefined {
  if (/oauth/i.test(handler)) return 'OAUTHBEARER';
  if (handler.startsWith(MSK)) return 'AWS_MSK_IAM';
  return handler.includes('Kerberos') ? 'GSSAPI' : undefined;
}

export function checkClasses(mechanism: string, settings: readonly Setting[], problems: Problems): void {
  for (const [key, known] of Object.entries(KNOWN)) {
    const setting = lastOf(settings, key);
    if (!setting) continue;
    const { value } = setting;
    const refuse = (message: string): void => problems.error('login-class', setting, message);
    const belongs = Object.keys(KNOWN).find((other) => KNOWN[other]?.includes(value));
    if (known.includes(value)) {
      const served = key.includes('handler') ? mechanismOf(value) : undefined;
      if (served && served !== mechanism)
        refuse(
          `${key} is for ${served}, but the mechanism is ${mechanism}. Remove it, or change sasl.mechanism.`,
        );
    } else if (value === `${OAUTH_PACKAGE}.secured.OAuthBearerLoginCallbackHandler`) {
      refuse(`Java 4 has no such class as ${key} names. Use ${OAUTH_HANDLER}, which 3.4 and later have.`);
    } else if (belongs) {
      refuse(`The class in ${key} belongs in ${belongs}.`);
    } else if (!/^[\w$.]+$/.test(value) || (value.startsWith('org.apache.kafka.') && known.length > 0)) {
      refuse(
        `${key} names no class that Kafka's client has for it.${known[0] ? ` The usual one is ${known[0]}.` : ''}`,
      );
    } else problems.unjudged(key, setting, 'it names a class that Kaftap cannot run');
  }
  if (mechanism === 'AWS_MSK_IAM' && !lastOf(settings, CLIENT_HANDLER)) {
    const message = `AWS_MSK_IAM cannot start its login without ${CLIENT_HANDLER}=${MSK}.IAMClientCallbackHandler.`;
    problems.error('login-class', lastOf(settings, 'sasl.mechanism'), message);
  }
}
