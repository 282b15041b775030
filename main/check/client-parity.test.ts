// What e2e/interop/parity.test.ts cannot ask the real clients: AWS roles, proxies, providers and the verdict's words.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the variables of configuration files
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { unsecuredToken } from '../../e2e/lab/users.ts';
import { importConfigs, loadConfig } from './import-config.ts';
import { actionOf, configNotes, tokenDetailsFor } from './plan.ts';
import { TokenResolver } from './tokens/resolver.ts';
import { verdictOf } from './verdict.ts';

vi.setConfig({ testTimeout: 60_000 });
const folder = mkdtempSync(join(tmpdir(), 'kaftap-parity-'));
afterAll(() => rmSync(folder, { recursive: true }));
afterEach(() => vi.unstubAllEnvs());
beforeEach(() => {
  for (const name of Object.keys(process.env).filter((each) => /^AWS_|_proxy$/i.test(each)))
    vi.stubEnv(name, undefined);
});

function saved(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}
const importConfig = (path, { foreign } = {}) => importConfigs(loadConfig(path, foreign))[0];
const imported = (name, lines, choices) =>
  importConfig(saved(name, `bootstrap.servers=kafka:9092\nsecurity.protocol=SASL_SSL\n${lines}`), choices);
const rules = ({ problems }) => problems.map(({ severity, rule }) => `${severity} ${rule}`);
const tokenOf = ({ login, secret, tokenDetails: details }) =>
  new TokenResolver(login.token, {
    secret,
    details,
    hosts: ['b.kafka.eu-west-1.amazonaws.com'],
    timeoutMs: 50_000,
  }).token();

/** A server on loopback that gives one answer, and keeps what it was asked. */
async function mock(status, answer) {
  const asked = [];
  const server = createServer(async (request, response) => {
    const form = Object.fromEntries(new URLSearchParams(await text(request)));
    asked.push({ url: request.url, authorization: request.headers.authorization, form });
    response.writeHead(status, { connection: 'close' }).end(answer);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, asked };
}

const OAUTH = 'org.apache.kafka.common.security.oauthbearer';
const java = (url, more = '') => `sasl.mechanism=OAUTHBEARER
sasl.login.callback.handler.class=${OAUTH}.OAuthBearerLoginCallbackHandler
sasl.jaas.config=${OAUTH}.OAuthBearerLoginModule required clientId="app" clientSecret="hunter2";
sasl.oauthbearer.token.endpoint.url=${url}\n${more}`;
const kcat = (url) =>
  `sasl.mechanisms=OAUTHBEARER\n${['method=oidc', 'client.id=app', 'client.secret=hunter2', `token.endpoint.url=${url}`].map((line) => `sasl.oauthbearer.${line}\n`).join('')}`;

describe('a token endpoint', () => {
  test('is reached through the HTTP proxy that the environment names, unless it is exempt', async () => {
    const issued = JSON.stringify({ access_token: unsecuredToken() });
    const [proxy, endpoint] = [await mock(200, issued), await mock(200, issued)];
    const config = imported('kcat.conf', kcat(`${endpoint.url}/token`));
    vi.stubEnv('http_proxy', proxy.url);
    await tokenOf(config);
    expect([proxy.asked.map(({ url }) => url), endpoint.asked]).toEqual([[`${endpoint.url}/token`], []]);
    vi.stubEnv('no_proxy', '127.0.0.1');
    await tokenOf(config);
    expect([proxy.asked.length, endpoint.asked.length]).toEqual([1, 1]);
  });

  test("that refuses in Okta's form is quoted, without the secret", async () => {
    const { url } = await mock(401, '{"errorCode":"invalid_client","errorSummary":"hunter2 is wrong"}');
    await expect(tokenOf(imported('a.properties', java(url)))).rejects.toThrow(
      '(invalid_client: (masked) is wrong)',
    );
  });

  test("leaves Java's list of allowed URLs open, and the verdict says so", () => {
    const config = imported('a.properties', java('https://id/token'));
    const plan = { login: config.login, files: {}, config: configNotes(config) };
    const { ok, summary } = verdictOf({ stages: [], findings: [] }, plan);
    expect([ok, summary]).toEqual([
      true,
      expect.stringContaining('-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls'),
    ]);
    expect(summary).not.toContain('look at the application');
  });

  test("gets a file's assertion only with consent to that file, and no other endpoint does", () => {
    const path = saved('assertion.jwt', 'a.b.c');
    const config = imported(
      'a.properties',
      java('https://id/token', 'sasl.oauthbearer.assertion.file=assertion.jwt'),
    );
    const { login } = config;
    expect(actionOf(login.token, tokenDetailsFor(login, config))).toContain(path);
    expect(
      tokenDetailsFor({ ...login, token: { ...login.token, endpoint: 'https://other' } }, config),
    ).toBeUndefined();
  });
});

test('librdkafka sends no sasl.oauthbearer.extensions beside an oauth_cb', () => {
  const config = imported(
    'kcat.conf',
    'sasl.mechanisms=OAUTHBEARER\noauth_cb=auth:token\nsasl.oauthbearer.extensions=a=b',
  );
  expect([config.login.extensions, rules(config)]).toEqual([undefined, ['warning extensions-unused']]);
});

test.each([
  ['a provider that Kaftap cannot run', 'com.example.VaultConfigProvider', {}],
  ['an upload', 'org.apache.kafka.common.config.provider.EnvVarConfigProvider', { foreign: true }],
])('a password from %s is asked for, and is no mistake', (_, provider, choices) => {
  vi.stubEnv('PW', 'of-this-machine');
  const lines = `sasl.mechanism=PLAIN\nconfig.providers=p\nconfig.providers.p.class=${provider}
sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required username="u" password="\${p:PW}";`;
  const config = imported('a.properties', lines, choices);
  expect(config).toMatchObject({ login: { user: 'u' }, secret: undefined, untried: undefined });
  expect(rules(config)).toEqual(['warning not-judged']);
});

test('a file without bootstrap.servers says so', () => {
  expect(rules(importConfig(saved('a.properties', 'security.protocol=SSL')))).toEqual([
    'warning bootstrap-missing',
  ]);
});

describe('AWS_MSK_IAM', () => {
  const ROLE = 'arn:aws:iam::123456789012:role/orders';
  const HANDLER = 'sasl.client.callback.handler.class=software.amazon.msk.auth.iam.IAMClientCallbackHandler';
  const iam = (options, handler = HANDLER) =>
    imported(
      'a.properties',
      `sasl.mechanism=AWS_MSK_IAM\n${handler}\nsasl.jaas.config=software.amazon.msk.auth.iam.IAMLoginModule required ${options};`,
    );

  test('cannot start without its handler', () => {
    expect(rules(iam('', ''))).toContain('error login-class');
    expect(rules(iam(''))).toEqual(['warning mechanism-replaced']);
  });

  test.each([
    [
      `awsRoleArn="${ROLE}" awsRoleExternalId="x-1" awsRoleSessionName="billing" awsStsRegion="us-west-2"`,
      { ExternalId: 'x-1', RoleSessionName: 'billing' },
      /=AKIADUMMYENV\/\d+\/us-west-2\/sts/,
    ],
    [
      `awsRoleArn="${ROLE}" awsRoleAccessKeyId="AKIADUMMYJAAS" awsRoleSecretAccessKey="dummy"`,
      { RoleSessionName: 'aws-msk-iam-auth' },
      /=AKIADUMMYJAAS\//,
    ],
    ['awsProfileName="orders" awsRoleArn="arn:aws:iam::123456789012:role/unused"', {}, /=AKIADUMMYBASE\//],
  ])('with %s signs as the role', async (options, form, signer) => {
    const sts = await mock(
      200,
      `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>ASIADUMMYROLE</AccessKeyId>
<SecretAccessKey>dummy</SecretAccessKey><SessionToken>dummy</SessionToken><Expiration>2100-01-01T00:00:00Z</Expiration>
</Credentials></AssumeRoleResult></AssumeRoleResponse>`,
    );
    const variables = {
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_ENDPOINT_URL: sts.url,
      AWS_ACCESS_KEY_ID: 'AKIADUMMYENV',
      AWS_SECRET_ACCESS_KEY: 'dummy',
      AWS_CONFIG_FILE: saved('aws-config', `[profile orders]\nrole_arn=${ROLE}\nsource_profile=base\n`),
      AWS_SHARED_CREDENTIALS_FILE: saved(
        'aws-keys',
        '[base]\naws_access_key_id=AKIADUMMYBASE\naws_secret_access_key=dummy\n',
      ),
    };
    for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
    expect((await tokenOf(iam(options))).facts).toMatchObject({
      accessKeyEnding: 'ROLE',
      region: 'eu-west-1',
    });
    expect(sts.asked).toMatchObject([
      {
        form: { Action: 'AssumeRole', RoleArn: ROLE, ...form },
        authorization: expect.stringMatching(signer),
      },
    ]);
  });
});
