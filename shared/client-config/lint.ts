// Mistakes that look the same in every format.

import { findFlaws } from '../sasl/flaws.ts';
import { holdsSecretSetting } from '../secret-text.ts';
import { keyName, lastOf, type Problems, type Setting } from './settings.ts';
import type { Section } from './yaml-file.ts';

/** The settings that decide whether a login works. */
const ABOUT_LOGIN = /^(bootstrap\.servers|metadata\.broker\.list|security\.protocol|sasl\.|ssl\.|oauth_cb)/;

const INNER_SETTING = /(bootstrap|security|sasl|ssl)\.[a-z.]{1,60} ?=/;

/** Settings that are shown and saved, and that stand just before a secret in most files. */
const NAMES_SOMEONE = /^sasl\.(username|oauthbearer\.(client\.(credentials\.client\.)?id|scope))$/;

export function isAboutLogin({ key }: Setting): boolean {
  return ABOUT_LOGIN.test(key);
}

/** `quotesKept` is false for YAML, where quotes and comments are syntax. */
export function checkValues(settings: readonly Setting[], quotesKept: boolean, problems: Problems): void {
  const seen = new Map<string, Setting>();
  for (const setting of settings.filter(isAboutLogin)) {
    const name = keyName(setting);
    const earlier = seen.get(setting.key);
    if (earlier && earlier.value !== setting.value)
      problems.warning(
        'repeated-key',
        setting,
        `${name} is also set on line ${earlier.line}. This one wins.`,
      );
    seen.set(setting.key, setting);
    if (setting.key === 'sasl.jaas.config' || setting.value.includes('-----BEGIN')) continue;

    const flaws = findFlaws('password', setting.value).map(({ kind }) => kind);
    if (flaws.includes('quoted'))
      problems.warning('quoted-value', setting, `${name} is in quotes, which become part of the value.`);
    if (flaws.includes('trailing-space') || flaws.includes('trailing-newline'))
      problems.warning('trailing-space', setting, `${name} ends in white space, which is part of the value.`);
    if (quotesKept && /\s#/.test(setting.value))
      problems.warning(
        'inline-comment',
        setting,
        `${name} has a # after its value, which starts no comment there.`,
      );
    if (setting.value.includes('\ufffd'))
      problems.error(
        'not-utf-8',
        setting,
        `${name} is not UTF-8, which brokers expect. Save the file as UTF-8.`,
      );
  }
}

export function checkCallbacks(sections: readonly Section[], problems: Problems): void {
  const having = sections.find(({ settings }) => lastOf(settings, 'oauth_cb'));
  if (!having) return;
  for (const { name, settings } of sections) {
    if (lastOf(settings, 'oauth_cb', 'sasl.oauthbearer.token.endpoint.url', 'sasl.password')) continue;
    const mechanism = lastOf(settings, 'sasl.mechanism', 'sasl.mechanisms');
    const message = `oauth_cb is set for the ${having.name} but not for the ${name}, which gets no token.`;
    const severity = mechanism?.value === 'OAUTHBEARER' ? 'error' : 'warning';
    problems[severity](
      'oauth-cb-one-sided',
      mechanism ?? settings[0],
      `${message} Add it to ${name}_config.`,
    );
  }
}

/** A lost line end or a stray backslash puts one setting, which may be a secret, into the value of another. */
export function withoutSwallowed(settings: readonly Setting[], problems: Problems): Setting[] {
  return settings.map((setting) => {
    const inner = setting.key !== 'sasl.jaas.config' && INNER_SETTING.exec(setting.value);
    if (!inner && NAMES_SOMEONE.test(setting.key) && holdsSecretSetting(setting.value)) {
      const message = `${setting.key} has a secret's setting inside its value.`;
      problems.error('line-swallowed', setting, `${message} Give each its own line, with the same indent.`);
      return { ...setting, value: '' };
    }
    if (!inner) return setting;
    const message = `${keyName(setting)} has another setting inside its value.`;
    problems.error('line-swallowed', setting, `${message} End its line, without a backslash.`);
    return { ...setting, value: setting.value.slice(0, inner.index).trimEnd() };
  });
}
