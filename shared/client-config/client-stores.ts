// Which certificates and stores each client takes, and in which formats. Kaftap itself reads any format with any of
// the file's passwords, so it must be told what the client would refuse.
import type { ClientTls, StoreUse } from './connection.ts';
import { lastOf, type Problems, type Setting, valueOfKey } from './settings.ts';

const JAVA_TYPES = ['JKS', 'PKCS12'];

/** TLS settings that the check does not apply, each with the values that change nothing. */
const NOT_APPLIED: Record<string, RegExp> = {
  'ssl.cipher.suites': /^$/,
  'ssl.protocol': /^TLS(v1\.3)?$/,
  'ssl.enabled.protocols': /^(?=.*TLSv1\.2)(?=.*TLSv1\.3)/,
  'ssl.provider': /^$/,
  'ssl.engine.factory.class': /^$/,
  'ssl.keymanager.algorithm': /^(SunX509|PKIX)$/,
  'ssl.trustmanager.algorithm': /^(SunX509|PKIX)$/,
  'ssl.secure.random.implementation': /^$/,
  'security.providers': /^$/,
  'ssl.crl.location': /^$/,
  'ssl.curves.list': /^$/,
  'ssl.sigalgs.list': /^$/,
  'ssl.providers': /^$/,
  'ssl.engine.location': /^$/,
};

function checkNotApplied(settings: readonly Setting[], problems: Problems): void {
  for (const [key, usual] of Object.entries(NOT_APPLIED)) {
    const setting = lastOf(settings, key);
    if (setting && !usual.test(setting.value)) problems.unjudged(key, setting, 'the check does not apply it');
  }
}

/** The rules of Kafka's DefaultSslEngineFactory. To Java an empty value is still a value. */
function javaStore(
  store: 'truststore' | 'keystore',
  settings: readonly Setting[],
  problems: Problems,
): StoreUse[] {
  const setting = (key: string): Setting | undefined => lastOf(settings, `ssl.${store}.${key}`);
  const [type, location, password] = [setting('type'), setting('location'), setting('password')];
  const inline =
    store === 'truststore' ? [setting('certificates')] : [setting('certificate.chain'), setting('key')];
  const given = inline.find(Boolean);
  const refuse = (at: Setting | undefined, message: string): [] => {
    problems.error('tls-store', at, `Java does not start: ${message}.`);
    return [];
  };
  const isPem = type?.value === 'PEM';
  if (!given && !location)
    return password ? refuse(password, `${password.key} is set without ssl.${store}.location`) : [];
  if (given && !isPem) return refuse(given, `${given.key} needs ssl.${store}.type=PEM`);
  if (given && location) return refuse(location, `set ${given.key} or ${location.key}, not both`);
  if (given && !inline.every(Boolean))
    return refuse(given, 'ssl.keystore.key and ssl.keystore.certificate.chain go together');
  if (location?.value === '') return refuse(location, `${location.key} is empty. Remove the line`);
  if (isPem && password) return refuse(password, `a PEM store takes no password. Remove ${password.key}`);
  if (type && !isPem && !JAVA_TYPES.includes(type.value.toUpperCase())) {
    if (/^(pem|p12|pfx|pkcs.12|crt|)$|\W$/i.test(type.value))
      return refuse(type, `${type.key} must be JKS, PKCS12 or PEM, the last in capitals`);
    problems.unjudged(type.key, type, "only the application's JVM knows that type of store");
    return [];
  }
  if (store === 'keystore' && !isPem && !password)
    return refuse(location, 'ssl.keystore.location needs ssl.keystore.password');

  const common = {
    client: 'Java' as const,
    // A JVM reads either of its two formats under either name.
    formats: isPem ? ['PEM'] : ['JKS', 'PKCS#12'],
    typeKey: `ssl.${store}.type`,
    password: { key: `ssl.${store}.password`, value: password?.value },
  };
  const keyPassword = { key: 'ssl.key.password', value: lastOf(settings, 'ssl.key.password')?.value };
  const [first = location, key] = inline;
  if (!first) return [];
  if (store === 'truststore') return [{ ...common, file: 'ca', setting: first }];
  if (!key) return [{ ...common, file: 'cert', setting: first, keyPassword }];
  return [
    { ...common, file: 'cert', setting: first },
    { ...common, file: 'key', setting: key, keyPassword },
  ];
}

export function javaTls(settings: readonly Setting[], problems: Problems): ClientTls {
  const value = (key: string): string | undefined => valueOfKey(settings, `ssl.${key}`);
  const names = lastOf(settings, 'ssl.endpoint.identification.algorithm');
  if (names && !/^(https|ldaps?|)$/i.test(names.value))
    problems.error('bad-value', names, `${names.key} must be https, or empty to skip the check of the name.`);
  checkNotApplied(settings, problems);
  return {
    ca: value('truststore.certificates'),
    truststore: value('truststore.location'),
    cert: value('keystore.certificate.chain'),
    key: value('keystore.key'),
    keystore: value('keystore.location'),
    truststorePassword: value('truststore.password'),
    keystorePassword: value('keystore.password'),
    keyPassword: value('key.password'),
    verifyChain: true,
    verifyName: names?.value !== '',
    uses: [...javaStore('truststore', settings, problems), ...javaStore('keystore', settings, problems)],
  };
}

export function librdkafkaTls(settings: readonly Setting[], problems: Problems): ClientTls {
  const value = (key: string): string | undefined => valueOfKey(settings, `ssl.${key}`);
  const first = (...keys: string[]): Setting | undefined =>
    keys.map((key) => lastOf(settings, `ssl.${key}`)).find((setting) => setting?.value);
  const secret = (key: string): StoreUse['password'] => ({ key: `ssl.${key}`, value: value(key) });
  const ca = value('ca.location') === 'probe' ? first('ca.pem') : first('ca.pem', 'ca.location');
  const [cert, key] = [first('certificate.pem', 'certificate.location'), first('key.pem', 'key.location')];
  const keystore = first('keystore.location');
  const names = lastOf(settings, 'ssl.endpoint.identification.algorithm');
  if (names && !/^(https|none)$/i.test(names.value))
    problems.error('bad-value', names, `${names.key} must be https or none.`);
  checkNotApplied(settings, problems);

  const verification = lastOf(settings, 'enable.ssl.certificate.verification');
  if (verification && !/^(true|false|[tf01])$/i.test(verification.value))
    problems.error('bad-value', verification, `${verification.key} must be true or false.`);

  const pem = { client: 'librdkafka' as const, formats: ['PEM'] };
  const uses: StoreUse[] = [];
  if (ca) uses.push({ ...pem, file: 'ca', setting: ca });
  if (cert) uses.push({ ...pem, file: 'cert', setting: cert });
  if (key) uses.push({ ...pem, file: 'key', setting: key, keyPassword: secret('key.password') });
  if (cert && !key && !keystore)
    problems.error('tls-store', cert, `librdkafka takes no key from ${cert.key}. Set ssl.key.location too.`);
  if (keystore && !lastOf(settings, 'ssl.keystore.password'))
    problems.error(
      'tls-store',
      keystore,
      'librdkafka does not start: ssl.keystore.location needs ssl.keystore.password.',
    );
  else if (keystore && !cert)
    uses.push({
      ...pem,
      formats: ['PKCS#12'],
      file: 'cert',
      setting: keystore,
      password: secret('keystore.password'),
    });
  return {
    ca: ca?.value,
    cert: cert?.value,
    key: key?.value,
    keystore: keystore?.value,
    keystorePassword: value('keystore.password'),
    keyPassword: value('key.password'),
    verifyChain: !/^(false|f|0)$/i.test(valueOfKey(settings, 'enable.ssl.certificate.verification') ?? ''),
    verifyName: names?.value.toLowerCase() !== 'none',
    uses,
  };
}
