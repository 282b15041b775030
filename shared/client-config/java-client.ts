// What the Java client makes of its settings.

import type { ClientLogin } from './connection.ts';
import { readJaas, removeSwallowedSecrets } from './jaas.ts';
import { checkClasses } from './java-classes.ts';
import { mskLogin, oauthLogin } from './java-oauth.ts';
import { isMechanism, type Login } from './login.ts';
import { lastOf, type Problems, type Setting } from './settings.ts';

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
  } else problems.unjudged('the login module', jaas, 'it is a class that Kaftap cannot run');
}

export function javaLogin(mechanism: string, settings: readonly Setting[], problems: Problems): ClientLogin {
  const jaas = lastOf(settings, 'sasl.jaas.config');
  checkClasses(mechanism, settings, problems);
  if (jaas && /^\$\{[^{}]+\}$/.test(jaas.value)) return { untried: 'sasl.jaas.config is a placeholder' };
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
    return mskLogin(settings, entry.options, problems);
  }
  if (!isMechanism(mechanism)) return { untried: 'Kaftap logs in with PLAIN, SCRAM and OAUTHBEARER only' };
  if (mechanism === 'OAUTHBEARER') return oauthLogin(settings, entry.options, problems);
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
