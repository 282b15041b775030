// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the variables of configuration files
import { describe, expect, test, vi } from 'vitest';
import { readConfig } from './read-config.ts';

const FILES = { '/run/secrets.properties': 'kafka=from-fïle\n' };
const around = (variables = {}) => ({
  variable: (name) => variables[name],
  file: (path) => FILES[path] && Buffer.from(FILES[path]),
});
const read = (name, text, variables, choices) =>
  readConfig(name, Buffer.from(text), around(variables), choices);
const rules = ({ problems }) => problems.map(({ severity, rule, line }) => `${severity} ${rule} ${line}`);

const SCRAM = 'org.apache.kafka.common.security.scram.ScramLoginModule';
const OAUTH = 'org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule';
const JAVA = `bootstrap.servers=kafka:9093
security.protocol=SASL_SSL
sasl.mechanism=SCRAM-SHA-512
sasl.jaas.config=${SCRAM} required \\
  username="orders" \\
  password="hunter2-pw";
`;
const KCAT = `bootstrap.servers=kafka:9093
security.protocol=sasl_ssl
sasl.mechanisms=SCRAM-SHA-512
sasl.username=orders
sasl.password=hunter2-pw
`;
const RECIPE = `source:
  type: kafka
  config:
    connection:
      bootstrap: kafka:9093
      consumer_config:
        security.protocol: SASL_SSL
        sasl.mechanism: SCRAM-SHA-512
        sasl.username: orders
        sasl.password: hunter2-pw
`;
const MEANT = {
  target: 'kafka:9093',
  login: { mechanism: 'SCRAM-SHA-512', user: 'orders' },
  secret: 'hunter2-pw',
};
const JSON_RECIPE = JSON.stringify(
  {
    connection: {
      bootstrap: 'kafka:9093',
      producer_config: Object.fromEntries(
        KCAT.trim()
          .split('\n')
          .slice(1)
          .map((line) => line.split('=')),
      ),
    },
  },
  null,
  '\t',
);

vi.setConfig({ testTimeout: 60_000 });

describe.each([
  ['client.properties', 'java', JAVA],
  ['client.properties', 'librdkafka', KCAT],
  ['recipe.yml', 'yaml', RECIPE],
  ['recipe', 'yaml', RECIPE],
  ['recipe.txt', 'yaml', JSON_RECIPE],
])('%s as %s', (name, format, text) => {
  test.each([
    ['as it is', text],
    ['with CRLF', text.replaceAll('\n', '\r\n')],
    ['with trailing spaces', text.replace(/(?<!\\)$/gm, '  ')],
    ['without a last newline', text.trimEnd()],
  ])('%s', (_, saved) => {
    expect(read(name, saved)).toMatchObject({ ...MEANT, format, tls: { verifyChain: true }, problems: [] });
  });

  test('a byte-order mark is an error only where the client trips on it', () => {
    const config = read(name, `\ufeff${text}`);
    expect(config).toMatchObject(MEANT);
    expect(rules(config)).toEqual(format === 'yaml' ? [] : ['error byte-order-mark 1']);
  });

  test('lines that end in CR alone are an error only for kcat', () => {
    const config = read(name, text.replaceAll('\n', '\r'), {}, { format });
    expect(config).toMatchObject(MEANT);
    expect(rules(config)).toEqual(format === 'librdkafka' ? ['error line-ends null'] : []);
  });

  test('UTF-16 is refused by name', () => {
    expect(() => read(name, Buffer.from(`\ufeff${text}`, 'utf16le'))).toThrow(/UTF-16/);
  });

  test('no cut or dropped character makes a message quote the password', () => {
    for (let at = 0; at < text.length; at++) {
      for (const damaged of [
        text.slice(0, at) + text.slice(at + 1),
        `${text.slice(0, at)}\\${text.slice(at)}`,
      ]) {
        let shown: string;
        try {
          const { problems, target, login } = read(name, damaged);
          shown = JSON.stringify([problems, target, login]);
        } catch (error) {
          expect(error.name).toBe('UserError');
          shown = error.message;
        }
        expect(shown).not.toMatch(/hunter|r2-pw/);
      }
    }
  });
});

test.each([
  ['a missing semicolon', JAVA.replace(';', ''), ['error jaas-semicolon 4']],
  ['no SASL protocol', JAVA.replace('SASL_SSL', 'SSL'), ['warning sasl-unused 3']],
  ['a module for another mechanism', JAVA.replace('scram.Scram', 'plain.Plain'), ['error login-module 4']],
  ['a misspelt module', JAVA.replace('ScramLogin', 'SCRAMLogin'), ['error login-module 4']],
  [
    'a misspelt key',
    JAVA.replace('protocol', 'protocal'),
    ['warning unknown-key 2', 'warning sasl-unused 3'],
  ],
  [
    "librdkafka's key",
    JAVA.replace('mechanism', 'mechanisms'),
    ['error mechanism-missing 2', 'warning unknown-key 3'],
  ],
  ['a mechanism in lower case', JAVA.replace('SCRAM-SHA', 'scram-sha'), ['error bad-value 3']],
  ['a variable', JAVA.replace('hunter2-pw', '${PASSWORD}'), ['error unexpanded-variable 4']],
  ['curly quotes', JAVA.replace('"orders"', '“orders”'), ['warning non-ascii 4', 'error jaas-syntax 4']],
  ['a bare password', JAVA.replace('"hunter2-pw"', 'hunter+2'), ['error jaas-syntax 4']],
  ['a Windows path', `${JAVA}ssl.truststore.location=C:\\certs\\ca.jks`, ['warning backslash 7']],
  ['a repeated key', `${JAVA}bootstrap.servers=other:1`, ['warning repeated-key 7']],
  ['a comment after a value', JAVA.replace('9093', '9093 # live'), ['warning inline-comment 1']],
  ['a stray backslash', JAVA.replace('9093', '9093\\'), ['error line-swallowed 1', 'warning sasl-unused 3']],
  [
    'a space after a backslash',
    JAVA.replace('"orders" \\', '"orders" \\ '),
    ['error jaas-semicolon 4', 'warning continuation-broken 5', 'error continuation-broken 6'],
  ],
  ["a plug-in's key", `${JAVA}schema.registry.url=http://registry`, []],
])('Java, %s', (_, text, expected) => {
  expect(rules(read('client.properties', text))).toEqual(expected);
});

test.each([
  [
    'a misspelt key',
    KCAT.replace('sasl.username', 'sasl.usernme'),
    ['error credentials-missing null', 'error unknown-key 4'],
  ],
  ['spaces around =', KCAT.replace('username=', 'username = '), ['error space-in-key 4']],
  ['quotes', KCAT.replace('hunter2-pw', '"hunter2-pw"'), ['warning quoted-value 5']],
  ['a section', `[default]\n${KCAT}`, ['error not-a-setting 1']],
  ["Java's trust store", `${KCAT}ssl.truststore.location=a.jks`, ['error unknown-key 6']],
])('kcat, %s', (_, text, expected) => {
  expect(rules(read('kcat.conf', text))).toEqual(expected);
});

test('a non-ASCII password is garbled by Java, and kept by kcat and YAML', () => {
  const secrets = [
    ['a.properties', JAVA],
    ['a.conf', KCAT],
    ['a.yml', RECIPE],
  ].map(([name, text]) => read(name, text.replace('hunter2-pw', 'pässword')).secret);
  expect(secrets).toEqual(['pÃ¤ssword', 'pässword', 'pässword']);
  expect(read('a.properties', JAVA.replace('hunter2-pw', 'p\\u00e4ss'))).toMatchObject({
    secret: 'päss',
    problems: [],
  });
});

test('a placeholder is never tried as a password', () => {
  const config = read('a.yml', RECIPE.replace('hunter2-pw', '${PASSWORD}'));
  expect(config).toMatchObject({ secret: undefined, untried: expect.any(String) });
  expect(rules(config)).toEqual(['error unexpanded-variable 10']);
});

test('variables are expanded as the client expands them', () => {
  const secret = (name, text, value) =>
    read(
      name,
      text.replace('hunter2-pw', () => value),
      { PW: 'set', EMPTY: '' },
    ).secret;
  expect(
    ['${PW}', '$PW', 'a$PW', '${NONE:-other}', '${EMPTY:-other}'].map((value) =>
      secret('a.yml', RECIPE, value),
    ),
  ).toEqual(['set', 'set', 'a$PW', 'other', 'other']);
  const provider = 'org.apache.kafka.common.config.provider';
  const java = `${JAVA}config.providers=env, file
config.providers.env.class=${provider}.EnvVarConfigProvider
config.providers.file.class=${provider}.FileConfigProvider`;
  expect(secret('a.properties', java, '${env:PW}')).toBe('set');
  expect(secret('a.properties', java, '${file:/run/secrets.properties:kafka}')).toBe('from-fïle');
  expect(secret('a.properties', JAVA, '${env:PW}')).toBeUndefined();
});

test('an oauth_cb for consumers only is an error, whichever section is read', () => {
  const text = `source:
  config:
    connection:
      bootstrap: &kafka kafka:9098
      consumer_config:
        <<: &common { security.protocol: SASL_SSL, sasl.mechanism: OAUTHBEARER }
        oauth_cb: "auth.kafka:create_token"
sink:
  config:
    connection:
      bootstrap: *kafka
      producer_config: *common
`;
  const consumer = read('a.yml', text);
  expect(consumer).toMatchObject({
    section: 'consumer',
    sections: ['consumer', 'producer'],
    target: 'kafka:9098',
  });
  expect(consumer.login.token).toEqual({ kind: 'python', reference: 'auth.kafka:create_token' });
  expect(rules(consumer)).toEqual(['error oauth-cb-one-sided 12']);
  expect(read('a.yml', text, {}, { section: 'producer' })).toMatchObject({
    section: 'producer',
    untried: expect.any(String),
  });
});

test('YAML 1.1 turns an unquoted password into a number, with a warning', () => {
  const config = read('a.yml', RECIPE.replace('hunter2-pw', '0123'));
  expect([config.secret, rules(config)]).toEqual(['83', ['warning not-text 10']]);
});

test.each(['*hunter2', '!hunter2', '@hunter2', 'a: hunter2'])(
  'the unquoted YAML password %s is refused unseen',
  (value) => {
    expect(() => read('a.yml', RECIPE.replace('hunter2-pw', value))).toThrow(/^(?!.*hunter).*needs quotes/);
  },
);

test.each([
  [`\`\`\`yaml\n${RECIPE}\`\`\``, /backticks/],
  [RECIPE.replace('type: ', 'type:\u00a0'), /no-break space/],
  [RECIPE.replaceAll('  ', '\t'), /not tabs/],
  [RECIPE.replace('hunter2-pw', '"a.B required username="a" password="b";"'), /single quotes around/],
  [`// staging\n${JSON_RECIPE}`, /starts with a comment/],
])('a pasted recipe that is invalid is refused by its cause, case %#', (text, cause) => {
  expect(() => read('a.yml', text)).toThrow(cause);
});

test('a line that a stray backslash swallows is not shown as part of the value before it', () => {
  const text = `security.protocol=SASL_SSL\nsasl.mechanism=OAUTHBEARER\nsasl.jaas.config=${OAUTH} required clientId=app;
sasl.oauthbearer.token.endpoint.url=https://id/token\\\nssl.key.password=hunter2`;
  const config = read('a.properties', text);
  expect(config.login.token.endpoint).toBe('https://id/token');
  expect(rules(config)).toContain('error line-swallowed 4');
});

test('OIDC settings give the same source from Java and librdkafka', () => {
  const common =
    'security.protocol=SASL_SSL\nsasl.mechanism=OAUTHBEARER\nsasl.oauthbearer.token.endpoint.url=https://id/token\n';
  const java = `${common}sasl.jaas.config=${OAUTH} required clientId='app' clientSecret='s3' scope='kafka' extension_pool='p1';\n`;
  const kcat = `${common}${['client.id=app', 'client.secret=s3', 'scope=kafka', 'extensions=pool=p1'].map((line) => `sasl.oauthbearer.${line}\n`).join('')}`;
  for (const config of [read('a.properties', java), read('a.properties', kcat)]) {
    expect(config.login).toEqual({
      mechanism: 'OAUTHBEARER',
      extensions: 'pool=p1',
      token: { kind: 'oidc', endpoint: 'https://id/token', clientId: 'app', scope: 'kafka' },
    });
    expect(config.secret).toBe('s3');
    expect(rules(config).filter((rule) => rule.startsWith('error'))).toEqual(['error oauth-handler 3']);
  }
});

test("Java's AWS_MSK_IAM becomes the MSK source", () => {
  const text = `security.protocol=SASL_SSL\nsasl.mechanism=AWS_MSK_IAM
sasl.jaas.config=software.amazon.msk.auth.iam.IAMLoginModule required awsProfileName="dev";`;
  expect(read('a.properties', text).login).toEqual({
    mechanism: 'OAUTHBEARER',
    token: { kind: 'msk', profile: 'dev' },
  });
});

test("librdkafka's default port is added, and a file without client settings is refused", () => {
  expect(read('kcat.conf', 'metadata.broker.list=a,b:1').target).toBe('a:9092,b:1');
  expect(() => read('notes.txt', 'Dear diary')).toThrow(/no Kafka client settings/);
});

test("a template's placeholder without quotes is not tried as the password", () => {
  const config = read('recipe.yml', RECIPE.replace('hunter2-pw', '{{ kafka_password }}'));
  expect(config).toMatchObject({ secret: undefined, untried: 'The credentials are a placeholder' });
  expect(rules(config)).toContain('error unexpanded-variable 10');
});

test.each([
  ['a.properties', JAVA.replace('"orders" \\\n  password="', '"orders” password=“'), 'jaas-syntax'],
  ['a.yml', RECIPE.replace('        sasl.password: ', '          sasl.password:'), 'line-swallowed'],
  ['kcat.conf', KCAT.replace('=orders', '=orders:hunter2-pw'), 'password-in-user'],
])('%s: a password that ran into the user name is reported, and not shown', (name, text, rule) => {
  const { login, problems } = read(name, text);
  expect(problems.map((problem) => problem.rule)).toContain(rule);
  expect(JSON.stringify([login, problems])).not.toContain('hunter2');
});
