// The configuration files of parity.test.ts: settings that work, each changed in every way listed here, and a seeded
// sample with several changes at once. Nothing here says which of them work: the real clients do.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { run } from '../lab/processes.ts';
import { unsecuredToken } from '../lab/users.ts';
import { lab } from './fixtures.ts';

/** An undefined value takes the key out. */
export type Settings = Record<string, string | undefined>;

const { ca, client, unrelatedCa, password } = lab.certificates;
const { alice } = lab.users;
const SECURITY = 'org.apache.kafka.common.security';
const OAUTH = `${SECURITY}.oauthbearer`;
const HANDLER = 'sasl.login.callback.handler.class';
const JWT_BEARER = 'urn:ietf:params:oauth:grant-type:jwt-bearer';
const text = (path: string): string => readFileSync(path, 'utf8');
const under = (prefix: string, settings: Settings): Settings =>
  Object.fromEntries(Object.entries(settings).map(([key, value]) => [`${prefix}.${key}`, value]));

function varied(base: Settings, changes: Settings[], mixed: number): Settings[] {
  const pairs = fc.sample(fc.shuffledSubarray(changes, { minLength: 2, maxLength: 3 }), {
    seed: 15,
    numRuns: mixed,
  });
  return [[], ...changes.map((change) => [change]), ...pairs].map((each) => Object.assign({}, base, ...each));
}

/** Stores as other tools write them. */
export async function makeStores(folder: string): Promise<void> {
  const out = (name: string): string[] => ['-out', join(folder, name)];
  const pass = ['-passout', `pass:${password}`];
  await run('openssl', ['pkcs12', '-export', '-nokeys', '-in', ca.pem, ...pass, ...out('openssl-ca.p12')]);
  await run('openssl', ['x509', '-in', ca.pem, '-outform', 'DER', ...out('ca.der')]);
  await run('openssl', [
    'pkcs8',
    '-topk8',
    '-v1',
    'PBE-SHA1-3DES',
    '-in',
    client.key,
    ...pass,
    ...out('des.key'),
  ]);
  await run('openssl', ['pkey', '-traditional', '-in', client.key, ...out('traditional.key')]);
  mkdirSync(join(folder, 'roots'));
  copyFileSync(ca.pem, join(folder, 'roots', 'ca.pem'));
  await run('openssl', ['rehash', join(folder, 'roots')]);
  const withSecretKey = join(folder, 'secret-key.p12');
  copyFileSync(client.pkcs12, withSecretKey);
  await run('keytool', [
    '-genseckey',
    '-alias',
    'aes',
    '-keyalg',
    'AES',
    '-keysize',
    '128',
    '-keystore',
    withSecretKey,
    '-storepass',
    password,
  ]);
  writeFileSync(join(folder, 'both.pem'), text(client.key) + text(client.certificate));
  writeFileSync(join(folder, 'password'), alice.password);
  writeFileSync(join(folder, 'assertion.jwt'), `${unsecuredToken()}c2lnbmVk`);
  writeFileSync(
    join(folder, 'template.json'),
    '{"header":{"kid":"one"},"payload":{"iss":"other","tenant":"t"}}',
  );
}

const at = (listener: Parameters<typeof lab.address>[0], protocol: string): Settings => ({
  'bootstrap.servers': lab.address(listener),
  'security.protocol': protocol,
});

/** `endpoint` and `secureEndpoint` are token endpoints. The test gives each file a path of its own under them. */
export interface Surroundings {
  folder: string;
  endpoint: string;
  secureEndpoint: string;
}

const ASSERTION = {
  'private.key.file': client.key,
  'claim.iss': 'orders',
  'claim.sub': 'app',
  'claim.aud': 'idp',
};

export function javaMatrix({ folder, endpoint, secureEndpoint }: Surroundings): Settings[] {
  const trust = (settings: Settings): Settings => under('ssl.truststore', settings);
  const keys = (settings: Settings, keyPassword?: string): Settings => ({
    ...under('ssl.keystore', settings),
    'ssl.key.password': keyPassword,
  });
  const pem = { type: 'PEM', location: undefined, password: undefined };
  const inline = (key: string): Settings => ({
    ...pem,
    'certificate.chain': text(client.certificate),
    key: text(key),
  });
  const stores = varied(
    {
      ...at('mtls', 'SSL'),
      ...trust({ location: ca.jks, password }),
      ...keys({ location: client.jks, password }),
    },
    [
      ...[undefined, 'wrong', ''].map((given) => trust({ password: given })),
      ...['PKCS12', 'jks', 'PEM', 'P12'].map((type) => trust({ type })),
      ...[
        ca.pkcs12,
        ca.pem,
        unrelatedCa.jks,
        join(folder, 'openssl-ca.p12'),
        join(folder, 'ca.der'),
        undefined,
        '',
      ].map((location) => trust({ location })),
      trust({ location: ca.pkcs12, password: undefined }),
      trust({ ...pem, location: ca.pem }),
      trust({ ...pem, location: ca.pem, type: 'pem' }),
      trust({ ...pem, certificates: text(ca.pem) }),
      trust({ ...pem, certificates: text(ca.pem), type: undefined }),
      trust({ ...pem, certificates: text(ca.pem), password }),
      trust({ ...pem, certificates: text(ca.pem), location: ca.pem }),
      trust({ ...pem, certificates: ca.pem }),
      ...[undefined, 'wrong'].map((given) => keys({ password: given })),
      ...[password, 'wrong'].flatMap((given) => [keys({}, given), keys({ location: client.pkcs12 }, given)]),
      keys({ password: 'wrong' }, password),
      keys({ location: join(folder, 'secret-key.p12') }),
      keys({ ...pem, location: join(folder, 'both.pem') }),
      keys({ location: join(folder, 'both.pem') }),
      keys(inline(client.key)),
      keys(inline(client.key), password),
      keys({ ...inline(client.key), password }),
      keys(inline(join(folder, 'traditional.key'))),
      ...[password, undefined].map((given) => keys(inline(join(folder, 'des.key')), given)),
      keys(inline(client.encryptedKey), password),
      ...['', 'none', 'HTTPS'].map((value) => ({ 'ssl.endpoint.identification.algorithm': value })),
    ],
    12,
  );

  const jaas = (module: string, options: string): Settings => ({
    'sasl.jaas.config': `${SECURITY}.${module}LoginModule required ${options};`,
  });
  const user = `username="alice" password="${alice.password}"`;
  const passwords = varied(
    { ...at('sasl', 'SASL_PLAINTEXT'), 'sasl.mechanism': 'PLAIN', ...jaas('plain.Plain', user) },
    [
      { 'sasl.mechanism': 'SCRAM-SHA-256', ...jaas('scram.Scram', user) },
      jaas('scram.Scram', user),
      jaas('plain.Plain', 'username="alice" password="wrong"'),
      { [HANDLER]: `${OAUTH}.OAuthBearerLoginCallbackHandler` },
      { [HANDLER]: 'com.example.Handler' },
      { 'sasl.client.callback.handler.class': `${SECURITY}.authenticator.SaslClientCallbackHandler` },
      {
        'sasl.mechanism': 'OAUTHBEARER',
        ...jaas('oauthbearer.OAuthBearer', 'unsecuredLoginStringClaim_sub="alice"'),
      },
      {
        ...jaas('plain.Plain', `username="alice" password="\${dir:${folder}:password}"`),
        'config.providers': 'dir',
        'config.providers.dir.class': 'org.apache.kafka.common.config.provider.DirectoryConfigProvider',
      },
    ],
    0,
  );

  const oauth = (settings: Settings): Settings => under('sasl.oauthbearer', settings);
  const options = (more: string): Settings =>
    jaas('oauthbearer.OAuthBearer', `clientId="my app" clientSecret="a+b/c=:%" ${more}`);
  const bearer = { 'jwt.retriever.class': `${OAUTH}.JwtBearerJwtRetriever` };
  const tokens = varied(
    {
      ...at('oidc', 'SASL_PLAINTEXT'),
      'sasl.mechanism': 'OAUTHBEARER',
      [HANDLER]: `${OAUTH}.OAuthBearerLoginCallbackHandler`,
      ...options('scope="kafka api://a+b"'),
      ...oauth({ 'token.endpoint.url': endpoint }),
    },
    [
      { [HANDLER]: `${OAUTH}.secured.OAuthBearerLoginCallbackHandler` },
      {
        'sasl.client.callback.handler.class': `${OAUTH}.OAuthBearerLoginCallbackHandler`,
        [HANDLER]: undefined,
      },
      jaas('oauthbearer.OAuthBearer', 'clientId="app"'),
      ...['true', 'yes'].map((value) => oauth({ 'header.urlencode': value })),
      oauth({
        scope: 'other',
        'client.credentials.client.id': 'id',
        'client.credentials.client.secret': 'top',
      }),
      oauth({ 'sub.claim.name': 'absent' }),
      oauth({ 'token.endpoint.url': undefined }),
      oauth({ 'token.endpoint.url': secureEndpoint }),
      { ...oauth({ 'token.endpoint.url': secureEndpoint }), ...trust({ location: ca.jks }) },
      {
        ...oauth({ 'token.endpoint.url': secureEndpoint }),
        ...options(`ssl.truststore.location="${ca.jks}"`),
      },
      oauth(bearer),
      oauth({ ...bearer, 'assertion.file': join(folder, 'assertion.jwt'), scope: 'a b' }),
      oauth({ ...bearer, ...under('assertion', { ...ASSERTION, 'claim.jti.include': 'true' }) }),
      oauth(under('assertion', { ...ASSERTION, 'template.file': join(folder, 'template.json') })),
    ],
    4,
  );
  const strimzi = [
    'client.secret="a+b/c=" scope="a b" audience="kafka" sasl.extension.pool="one"',
    'client.secret="top" password.grant.username="ann" password.grant.password="p&w"',
    'password.grant.username="ann" password.grant.password="p&w"',
    'refresh.token="r+t"',
    `client.secret="top" refresh.token.location="${join(folder, 'password')}"`,
    `client.assertion.location="${join(folder, 'assertion.jwt')}"`,
    `client.secret="top" token.endpoint.uri="${secureEndpoint}" ssl.truststore.location="${ca.pem}" ssl.truststore.type="PEM"`,
    'scope="no-secret"',
  ].map((more) => {
    const all = `client.id="app" ${more.includes('.uri') ? '' : `token.endpoint.uri="${endpoint}"`} ${more}`;
    return {
      ...at('oidc', 'SASL_PLAINTEXT'),
      'sasl.mechanism': 'OAUTHBEARER',
      [HANDLER]: 'io.strimzi.kafka.oauth.client.JaasClientOauthLoginCallbackHandler',
      ...jaas('oauthbearer.OAuthBearer', all.replace(/[a-z.]+="[^"]*"/g, 'oauth.$&')),
    };
  });
  const quick = { 'sasl.login.retry.backoff.ms': '1', 'sasl.login.retry.backoff.max.ms': '1' };
  return [...stores, ...passwords, ...strimzi, ...tokens.map((each) => ({ ...each, ...quick }))];
}

export function librdkafkaMatrix({ folder, endpoint, secureEndpoint }: Surroundings): Settings[] {
  const ssl = (settings: Settings): Settings => under('ssl', settings);
  const store = (location: string, given?: string): Settings =>
    ssl({
      'certificate.location': undefined,
      'key.location': undefined,
      'keystore.location': location,
      'keystore.password': given,
    });
  const stores = varied(
    {
      ...at('mtls', 'ssl'),
      ...ssl({
        'ca.location': ca.pem,
        'certificate.location': client.certificate,
        'key.location': client.key,
      }),
    },
    [
      ...[ca.jks, ca.pkcs12, unrelatedCa.pem, join(folder, 'ca.der')].map((path) =>
        ssl({ 'ca.location': path }),
      ),
      ...[password, 'wrong', undefined].flatMap((given) => [
        store(client.pkcs12, given),
        ssl({ 'key.location': client.encryptedKey, 'key.password': given }),
      ]),
      store(client.jks, password),
      store(join(folder, 'secret-key.p12'), password),
      ssl({ 'key.password': 'unused' }),
      ssl({ 'key.location': join(folder, 'traditional.key') }),
      ssl({ 'certificate.location': join(folder, 'both.pem'), 'key.location': undefined }),
      ssl({ 'certificate.location': client.pkcs12 }),
      ...['none', '', 'false'].map((value) => ssl({ 'endpoint.identification.algorithm': value })),
      { 'schema.registry.url': 'registry' },
      ...['false', 'no'].map((value) => ({ 'enable.ssl.certificate.verification': value })),
    ],
    8,
  );
  const oauth = (settings: Settings): Settings => under('sasl.oauthbearer', settings);
  const passwords = varied(
    { ...at('sasl', 'sasl_plaintext'), 'sasl.mechanisms': 'PLAIN', ...under('sasl', { ...alice }) },
    [
      ...['SCRAM-SHA-512', 'plain', 'AWS_MSK_IAM'].map((name) => ({ 'sasl.mechanisms': name })),
      ...['wrong', undefined].map((given) => ({ 'sasl.password': given })),
      {
        'sasl.mechanisms': 'OAUTHBEARER',
        'enable.sasl.oauthbearer.unsecure.jwt': 'true',
        ...oauth({ config: 'principal=alice' }),
      },
    ],
    0,
  );
  const bearer = { 'grant.type': JWT_BEARER };
  const tokens = varied(
    {
      ...at('oidc', 'sasl_plaintext'),
      'sasl.mechanisms': 'OAUTHBEARER',
      ...oauth({
        method: 'oidc',
        'token.endpoint.url': endpoint,
        'client.id': 'my app',
        'client.secret': 'a+b/c=:%',
      }),
    },
    [
      ...['OIDC', 'oauth'].map((method) => oauth({ method })),
      oauth({ scope: 'kafka api://a+b' }),
      oauth({ 'client.secret': undefined }),
      oauth({ 'sub.claim.name': 'absent' }),
      oauth({ 'grant.type': 'password' }),
      { 'enable.sasl.oauthbearer.unsecure.jwt': 'true' },
      oauth({ 'token.endpoint.url': secureEndpoint }),
      ...[ca.pem, join(folder, 'roots')].map((path) => ({
        ...oauth({ 'token.endpoint.url': secureEndpoint }),
        'https.ca.location': path,
      })),
      oauth(bearer),
      oauth({ ...bearer, 'assertion.file': join(folder, 'assertion.jwt'), scope: 'a b' }),
      oauth({ ...bearer, ...under('assertion', { ...ASSERTION, 'claim.jti.include': 'true' }) }),
    ],
    4,
  );
  return [...stores, ...passwords, ...tokens];
}
