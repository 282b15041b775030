// The Schema Registry that a client's serializers use, by the settings of Confluent's.
import type { Setting } from './settings.ts';
import { holdsVariable } from './variables.ts';

/** It holds secrets: never give it to a window, a file or a log. */
export interface RegistryConfig {
  url: string;
  user?: string;
  secret?: string;
  /** A path, or PEM. */
  ca?: string;
  caPassword?: string;
}

const ABOUT_REGISTRY = /^(schema\.registry|basic\.auth|bearer\.auth)\./;

export function isAboutRegistry({ key }: Pick<Setting, 'key'>): boolean {
  return ABOUT_REGISTRY.test(key);
}

function unescaped(text: string): string {
  return new URLSearchParams(`text=${text.replace(/[+&]/g, encodeURIComponent)}`).get('text') ?? text;
}

/** `sasl` is the client's login to Kafka. A value that still holds a variable counts as absent. */
export function registryOf(
  settings: readonly Setting[],
  sasl: { user?: string; secret?: string },
): RegistryConfig | undefined {
  const prefix = ['value.converter.', 'key.converter.', ''].find((each) =>
    settings.some(({ key }) => key === `${each}schema.registry.url`),
  );
  const setting = (...keys: string[]): string | undefined => {
    const names = keys.map((key) => `${prefix}schema.registry.${key}`);
    const short = keys.filter((key) => isAboutRegistry({ key })).map((key) => prefix + key);
    const value = settings.findLast(({ key }) => names.includes(key) || short.includes(key))?.value.trim();
    return value && !holdsVariable(value) ? value : undefined;
  };
  const [, scheme = '', inUrl, place] = /^(\w+:\/\/)?(?:([^,]*)@)?([^,]*)/.exec(setting('url') ?? '') ?? [];
  if (prefix === undefined || !place) return undefined;
  const [, user, secret] =
    /^([^:]*):(.*)/s.exec(setting('basic.auth.user.info') ?? unescaped(inUrl ?? '')) ?? [];
  const basic = setting('basic.auth.credentials.source') === 'SASL_INHERIT' ? sasl : { user, secret };
  return {
    url: scheme + place,
    ...(basic.user ? basic : { secret: setting('bearer.auth.token') }),
    ca: setting('ssl.truststore.certificates', 'ssl.truststore.location', 'ssl.ca.location'),
    caPassword: setting('ssl.truststore.password'),
  };
}
