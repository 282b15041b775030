// Spring Boot's `ssl` properties of a Kafka client, and the SSL bundles that they may name.
import { fromBase64, fromUtf8 } from '../bytes.ts';
import type { Problems, Setting } from '../client-config/settings.ts';
import type { Reading } from './file-kind.ts';
import { type Property, propertyAt, under } from './spring-properties.ts';

export interface SpringScope {
  properties: Property[];
  reading: Reading;
  problems: Problems;
  /** Set once the client is found to use an SSL bundle. */
  bundled?: boolean;
  /** The Kafka setting that a property gives, with its placeholders expanded. */
  setting(key: string, property: Property | undefined): Setting[];
}

const SSL_PROPERTIES = {
  'key-password': 'ssl.key.password',
  'key-store-certificate-chain': 'ssl.keystore.certificate.chain',
  'key-store-key': 'ssl.keystore.key',
  'key-store-location': 'ssl.keystore.location',
  'key-store-password': 'ssl.keystore.password',
  'key-store-type': 'ssl.keystore.type',
  'trust-store-certificates': 'ssl.truststore.certificates',
  'trust-store-location': 'ssl.truststore.location',
  'trust-store-password': 'ssl.truststore.password',
  'trust-store-type': 'ssl.truststore.type',
  protocol: 'ssl.protocol',
};
const JKS_BUNDLE = ['truststore', 'keystore']
  .flatMap((store) => ['location', 'password', 'type'].map((part) => `${store}.${part}`))
  .concat('key.password');
const PEM_BUNDLE = {
  'truststore.certificate': 'ssl.truststore.certificates',
  'keystore.certificate': 'ssl.keystore.certificate.chain',
  'keystore.private-key': 'ssl.keystore.key',
};

export const SSL_NAMES = [...Object.keys(SSL_PROPERTIES), 'bundle'];

/** The class path's root is taken to be the file's folder, as in `src/main/resources`. */
function pathOf(resource: string): string {
  return resource.trim().replace(/^classpath:\/?|^file:(\/\/(?=\/))?(\/(?=[A-Za-z]:))?/, '');
}

function asPath(setting: Setting): Setting {
  return setting.key.endsWith('.location') ? { ...setting, value: pathOf(setting.value) } : setting;
}

function pemText(setting: Setting, { reading, problems }: SpringScope): Setting[] {
  const { value } = setting;
  if (value.includes('-----BEGIN') || value.includes('${')) return [setting];
  const bytes = value.startsWith('base64:') ? fromBase64(value.slice(7)) : reading.around.file(pathOf(value));
  if (!bytes)
    problems.error('tls-file', setting, 'This certificate or key of the bundle cannot be read here.');
  return bytes ? [{ ...setting, value: fromUtf8(bytes) }] : [];
}

function bundleSettings(named: Setting, scope: SpringScope): Setting[] {
  const [jks = [], pem = []] = ['jks', 'pem'].map((type) =>
    under(scope.properties, `spring.ssl.bundle.${type}.${named.value}`),
  );
  if (jks.length + pem.length === 0)
    scope.problems.error(
      'bad-value',
      named,
      'spring.ssl.bundle has no bundle of this name, so Spring does not start.',
    );
  return [
    ...JKS_BUNDLE.flatMap((name) => scope.setting(`ssl.${name}`, propertyAt(jks, name))).map(asPath),
    ...scope.setting('ssl.key.password', propertyAt(pem, 'keystore.private-key-password')),
    ...Object.entries(PEM_BUNDLE)
      .flatMap(([name, key]) => scope.setting(key, propertyAt(pem, name)))
      .flatMap((setting) => pemText(setting, scope))
      .flatMap((setting) => [
        setting,
        { ...setting, key: setting.key.replace(/(store)\..*/, '$1.type'), value: 'PEM' },
      ]),
  ];
}

/** `bundled` is set if the settings are a bundle's, which replaces all other stores. */
export function sslSettings(ssl: Property[], scope: SpringScope): { settings: Setting[]; bundled: boolean } {
  const { problems } = scope;
  const settings = Object.entries(SSL_PROPERTIES).flatMap(([name, key]) =>
    scope.setting(key, propertyAt(ssl, name)),
  );
  const [bundle] = scope.setting('bundle', propertyAt(ssl, 'bundle'));
  if (bundle?.value) {
    const store = settings.find(({ key, value }) => value && /\.(location|key|certificates)$/.test(key));
    if (store)
      problems.error('bad-value', store, 'Spring refuses a store beside an SSL bundle. Keep one of them.');
    return { settings: bundleSettings(bundle, scope), bundled: true };
  }
  for (const setting of settings.filter(({ key, value }) => key.endsWith('.location') && value)) {
    if (/^(file:|\$\{)/.test(setting.value)) continue;
    const message = `Spring looks for ${setting.key} on the class path`;
    if (/^(\/|[A-Za-z]:[\\/])/.test(setting.value))
      problems.error('tls-file', setting, `${message}, not on the disk. Put file: before the path.`);
    else
      problems.warning(
        'tls-file',
        setting,
        `${message}, where Kafka cannot read it once it is in a jar. Use a path that starts with file:.`,
      );
  }
  return { settings: settings.map(asPath), bundled: false };
}
