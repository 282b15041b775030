import { closest, distance } from 'fastest-levenshtein';
import keys from './generated/keys.json' with { type: 'json' };
import { keyName, type Problems, type Setting } from './settings.ts';

export type Client = 'java' | 'librdkafka';

/** Keys that wrappers take out before librdkafka sees them. */
const WRAPPER_KEYS =
  /^(oauth_cb|error_cb|stats_cb|throttle_cb|logger|on_commit|on_delivery|default\.topic\.config|topic\..*)$/;

const KNOWN: Record<Client, Set<string>> = { java: new Set(keys.java), librdkafka: new Set(keys.librdkafka) };

/** What the other client calls the same thing. */
const COUNTERPARTS: Record<Client, [RegExp, string][]> = {
  java: [
    [/^sasl\.(username|password)$/, 'sasl.jaas.config'],
    [/^sasl\.mechanisms$/, 'sasl.mechanism'],
    [/^ssl\.ca\./, 'ssl.truststore.location'],
    [/^ssl\.(certificate|key)\.(location|pem)$/, 'ssl.keystore.location'],
    [/^metadata\.broker\.list$/, 'bootstrap.servers'],
  ],
  librdkafka: [
    [/^sasl\.jaas\.config$/, 'sasl.username and sasl.password'],
    [/^ssl\.truststore\./, 'ssl.ca.location, with a PEM file'],
  ],
};
const MAX_KEY_LENGTH = 80;

export function isKnownKey(client: Client, key: string): boolean {
  return KNOWN[client].has(key) || (client === 'librdkafka' && WRAPPER_KEYS.test(key));
}

function meant(client: Client, key: string): string | undefined {
  if (key.length > MAX_KEY_LENGTH) return undefined;
  const dotted = key.toLowerCase().replace(/[_-]/g, '.');
  const candidate = closest(dotted, [...KNOWN[client]]);
  return distance(dotted, candidate) <= (candidate.length > 8 ? 2 : 0) ? candidate : undefined;
}

/** Java ignores a key that it does not know, as plug-ins have their own. librdkafka refuses to start. */
export function checkKeys(client: Client, settings: readonly Setting[], problems: Problems): void {
  for (const setting of settings) {
    const { key } = setting;
    if (isKnownKey(client, key)) continue;
    const counterpart = COUNTERPARTS[client].find(([pattern]) => pattern.test(key))?.[1];
    const spelling = counterpart ? undefined : meant(client, key);
    const guess = spelling ? ` Did you mean ${spelling}?` : '';
    const advice = counterpart ? ` Use ${counterpart}.` : guess;
    // A misspelling of a known key cannot be part of a secret, so it is safe to quote.
    const name = spelling ? key : keyName(setting);
    if (client === 'librdkafka') {
      problems.error(
        'unknown-key',
        setting,
        `${name} is unknown to librdkafka, which will not start.${advice}`,
      );
    } else if (/^(username|password|client(Id|Secret))$/.test(key)) {
      const message = `${key} stands on a line of its own, outside sasl.jaas.config.`;
      problems.error('continuation-broken', setting, `${message} End the line above with a backslash.`);
    } else if (advice) {
      problems.warning(
        'unknown-key',
        setting,
        `${name} is unknown to the Java client, which ignores it.${advice}`,
      );
    }
  }
}
