// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the variables of configuration files
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readClients } from './read-clients.ts';

const fixture = (name) => readFileSync(new URL(`../../fixtures/configs/${name}`, import.meta.url), 'utf8');
function read(name, text, { variables = {}, files = {}, ...choices } = {}) {
  const file = (path) => files[path] && Buffer.from(files[path]);
  return readClients(
    name,
    Buffer.from(text),
    { variable: (each) => variables[each], file, beside: file, variableNames: () => Object.keys(variables) },
    choices,
  );
}
const rules = ({ problems }) => problems.map(({ severity, rule, line }) => `${severity} ${rule} ${line}`);
const used = (clients) => clients.filter(({ optional }) => !optional);
const logins = (clients) =>
  used(clients).map(({ section, target, login, secret }) => `${section} ${target} ${login?.user} ${secret}`);

const SCRAM = 'org.apache.kafka.common.security.scram.ScramLoginModule';
const jaas = (user, password) => `${SCRAM} required username="${user}" password="${password}";`;
const SPRING = fixture('spring-ok.yml');
const JAAS_FILE = fixture('jaas.conf');

describe.each([
  ['spring-ok.yml', { producer: [], consumer: [] }],
  ['spring-colons.yml', { consumer: ['error jaas-syntax 14'] }],
  ['quarkus-no-mechanism.properties', { orders: ['error mechanism-missing 3'] }],
  ['compose-no-semicolon.yml', { console: ['error jaas-semicolon 10'] }],
  [
    'connect-worker.properties',
    { worker: [], producer: ['error connect-tasks 6'], consumer: ['error connect-tasks 6'], admin: [] },
  ],
])('%s', (name, expected) => {
  const text = fixture(name);
  const outcome = (saved) =>
    Object.fromEntries(used(read(name, saved)).map((client) => [client.section, rules(client)]));

  test('has these clients and mistakes', () => {
    expect(outcome(text)).toEqual(expected);
  });

  test('reads the same with CRLF, a comment, and a byte-order mark in YAML', () => {
    const mark = name.endsWith('.yml') ? '\ufeff' : '';
    expect(read(name, `${mark}${text}# note\n`.replaceAll('\n', '\r\n'))).toEqual(read(name, text));
  });

  test('never has its password quoted, wherever a character is dropped', () => {
    const start = text.indexOf('username');
    for (let at = start - 12; at < start + 50; at++) {
      let shown: unknown;
      try {
        shown = read(name, text.slice(0, at) + text.slice(at + 1)).map(({ secret: _, ...rest }) => rest);
      } catch (error) {
        shown = error.message;
      }
      expect(JSON.stringify(shown)).not.toContain('lab-secret');
    }
  });
});

test('a mistake is worded in the keys of the file, also where the key is missing', () => {
  const message = (name) => used(read(name, fixture(name)))[0].problems[0].message;
  expect(message('quarkus-no-mechanism.properties')).toMatch(/^kafka\.sasl\.mechanism is not set/);
  expect(message('compose-no-semicolon.yml')).toMatch(
    /^KAFKA_CLUSTERS_0_PROPERTIES_SASL_JAAS_CONFIG does not end/,
  );
});

describe('Spring Boot', () => {
  test('takes relaxed names, lists, brackets and a section over the common settings', () => {
    const text = `spring.kafka.bootstrapServers[0]=a:1
spring.kafka.bootstrapServers[1]=b:2
spring.kafka.security.protocol=SASL_PLAINTEXT
spring.kafka.properties[sasl.mechanism]=SCRAM-SHA-512
spring.kafka.properties.sasl.jaas.config=${jaas('all', 'one')}
spring.kafka.producer.acks=all
spring.kafka.consumer.bootstrap_servers=c:3
spring.kafka.consumer.properties.sasl.jaas.config=${jaas('reader', 'two')}`;
    expect(logins(read('application.properties', text))).toEqual([
      'producer a:1,b:2 all one',
      'consumer c:3 reader two',
    ]);
  });

  test('expands variables, properties and defaults, and asks for the rest', () => {
    const text = `${SPRING.replace('localhost:9092', '${BROKERS:${app.host}:9093}').replace('alice-lab-secret', '${kafka.password}')}app.host: h\nother: \${UNRELATED}`;
    expect(logins(read('a.yml', text, { variables: { KAFKA_PASSWORD: 'pw' } }))[0]).toBe(
      'producer h:9093 alice pw',
    );
    const [open] = read('a.yml', text);
    expect(open).toMatchObject({ secret: undefined, unresolved: ['KAFKA_PASSWORD'] });
    expect(rules(open)).toEqual(['error unexpanded-variable 8']);
  });

  const PROFILES = `${SPRING}---\nspring.config.activate.on-profile: prod & !eu\nspring.kafka.bootstrap-servers: prod:1\n`;
  test.each([
    [{}, 'localhost:9092'],
    [{ appProfile: 'prod' }, 'prod:1'],
    [{ appProfile: 'prod,eu' }, 'localhost:9092'],
    [{ variables: { SPRING_PROFILES_ACTIVE: 'prod' } }, 'prod:1'],
    [
      { appProfile: 'qa', files: { 'application-qa.properties': 'spring.kafka.bootstrap-servers=qa:1' } },
      'qa:1',
    ],
  ])('with %j takes the broker %s', (choices, target) => {
    expect(read('application.yml', PROFILES, choices)[0].target).toBe(target);
  });

  test('refuses an unknown profile, and asks for one if the settings need it', () => {
    expect(() => read('a.yml', PROFILES, { appProfile: 'prd' })).toThrow(/only prod, eu/);
    expect(rules(read('a.yml', PROFILES.replace(SPRING, 'server.port: 1\n'))[0])).toEqual([
      'error profile-needed null',
    ]);
  });

  test("reads a profile's file over the main one", () => {
    const clients = read('application-qa.yml', 'spring.kafka.bootstrap-servers: qa:1', {
      files: { 'application.yml': SPRING },
    });
    expect(logins(clients)[0]).toBe('producer qa:1 alice alice-lab-secret');
  });

  test.each([
    ['application.yml', `${SPRING}---\nspring.profiles: dev`, ['error misplaced-key 10']],
    ['application.yml', `${PROFILES}spring.profiles.active: prod`, ['error misplaced-key 12']],
    ['application.yml', `${PROFILES}spring.profiles.include: [a]`, ['error misplaced-key 12']],
    ['application-qa.yml', `${SPRING}  profiles.active: qa`, ['error misplaced-key 9']],
    ['application.yml', `${SPRING}  profiles.active: qa`, []],
  ])('fails a choice of profiles that Spring does not start with, case %#', (name, text, expected) => {
    expect(rules(read(name, text)[0])).toEqual(expected);
  });

  test('lets a variable win over the file, and names it', () => {
    const variables = {
      SPRING_KAFKA_BOOTSTRAPSERVERS_0: 'env:1',
      SPRING_KAFKA_PROPERTIES_SASL_JAAS_CONFIG: jaas('env', 'pw').slice(0, -1),
    };
    const [client] = read('a.yml', SPRING.replace('localhost:9092', '[a:1, b:2]'), { variables });
    expect(logins([client])).toEqual(['producer env:1 env pw']);
    expect(client.problems).toMatchObject([
      {
        line: null,
        message: expect.stringMatching(/^SPRING_KAFKA_PROPERTIES_SASL_JAAS_CONFIG does not end/),
      },
    ]);
    expect(client.notes).toEqual([
      expect.stringMatching(/wins over the file.*BOOTSTRAPSERVERS.*JAAS_CONFIG/),
    ]);
  });

  test('names JSON in the environment that wins over the file', () => {
    const variables = { SPRING_APPLICATION_JSON: '{"spring.kafka.security.protocol":"SSL"}' };
    expect(read('a.yml', SPRING, { variables })[0].problems).toMatchObject([
      { setting: 'SPRING_APPLICATION_JSON' },
    ]);
  });

  test('names a key that Spring ignores', () => {
    const [client] = read(
      'a.yml',
      SPRING.replace('      sasl.mechanism', '      acks').concat('    sasl.mechanism: PLAIN\n'),
    );
    expect(client.problems.at(-1).message).toContain('Write it as spring.kafka.properties.sasl.mechanism');
  });

  test("gives each of Spring Cloud Stream's binders its own environment", () => {
    const text = `${SPRING}  cloud.stream.binders:
    rabbit.type: rabbit
    east:
      type: kafka
      environment.spring.cloud.stream.kafka.binder:
        brokers: [e1, 'e2:1']
        consumerProperties.sasl.jaas.config: ${jaas('east', 'pw')}`;
    expect(logins(read('a.yml', text))).toEqual([
      'east-producer e1:9092,e2:1 alice alice-lab-secret',
      'east-consumer e1:9092,e2:1 east pw',
    ]);
  });

  test('makes a client of a binding with its own login', () => {
    const text = `${SPRING}  cloud.stream.kafka:
    binder.brokers: b:1
    bindings.orders-in-0.consumer.configuration.sasl.jaas.config: ${jaas('orders', 'pw')}`;
    expect(logins(read('a.yml', text)).slice(1)).toEqual([
      'binder-consumer b:1 alice alice-lab-secret',
      'orders-in-0 b:1 orders pw',
    ]);
  });

  test('names an import that it does not follow, so that a pass claims no more', () => {
    const [client] = read('a.yml', `${SPRING}  config.import: vault://`);
    expect(client.problems).toMatchObject([{ rule: 'not-judged', setting: 'spring.config.import', line: 9 }]);
  });

  test('refuses placeholders and aliases that multiply', () => {
    const levels = (line) => Array.from({ length: 30 }, (_, at) => line(at, at + 1)).join('\n');
    const placeholders = levels((at, next) => `p${at}: \${p${next}}\${p${next}}`);
    expect(() => read('a.yml', SPRING.replace('localhost:9092', '${p0}') + placeholders)).toThrow(
      /too often/,
    );
    const aliases = levels((at, next) => `p${next}: &p${next} [*p${at}, *p${at}]`);
    expect(() => read('a.yml', `${SPRING}p0: &p0 x\n${aliases}`)).toThrow(/repeat too much/);
  });
});

test("Quarkus takes a channel's settings over kafka.*, and a profile's over both", () => {
  const text = `${fixture('quarkus-no-mechanism.properties')}kafka.sasl.mechanism=SCRAM-SHA-512
%prod.kafka.bootstrap.servers=prod:1
mp.messaging.outgoing.bills.sasl.jaas.config=${jaas('bills', 'pä')}
mp.messaging.outgoing.mail.connector=smallrye-amqp`;
  expect(logins(read('application.properties', text))).toEqual([
    'orders prod:1 alice alice-lab-secret',
    'bills prod:1 bills pä',
  ]);
  expect(read('application.properties', `${text}\n%dev.a=b`, { appProfile: 'dev' })[0].target).toBe(
    'localhost:9092',
  );
});

test('Quarkus lets a variable win over the file', () => {
  const variables = {
    KAFKA_SASL_MECHANISM: 'SCRAM-SHA-512',
    MP_MESSAGING_INCOMING_ORDERS_BOOTSTRAP_SERVERS: 'env:1',
    KAFKA_HOME: '/opt/kafka',
  };
  const text = `${fixture('quarkus-no-mechanism.properties')}%prod.kafka.sasl.mechanism=PLAIN`;
  const [client] = read('application.properties', text, { variables });
  expect(client).toMatchObject({ target: 'env:1', login: { mechanism: 'SCRAM-SHA-512' }, problems: [] });
  expect(client.notes.join()).toMatch(/wins over the file.*KAFKA_SASL_MECHANISM, MP_MESSAGING/);
});

test('a Connect worker that sets up only its consumers is warned about sources', () => {
  const worker = fixture('connect-worker.properties');
  const clients = read('w.properties', worker + worker.replace(/^(?=.)/gm, 'consumer.'));
  expect(used(clients).map((client) => [client.section, ...rules(client)])).toEqual([
    ['worker', 'warning connect-tasks 6'],
    ['consumer'],
    ['admin'],
  ]);
});

test("a byte-order mark hides a Connect worker's first key", () => {
  expect(rules(read('w.properties', `\ufeff${fixture('connect-worker.properties')}`)[0])).toEqual([
    'error byte-order-mark 1',
  ]);
});

describe('an environment', () => {
  const ENV =
    'KAFKA_BROKERS=a:1\nKAFKA_SECURITY_PROTOCOL=SASL_PLAINTEXT\nKAFKA_SASL_MECHANISM=PLAIN\nKAFKA_SASL_USERNAME=u\nKAFKA_TOPIC=t\n';
  test.each([
    ['KAFKA_SASL_PASSWORD=p#w # note', 'p#w'],
    ['export KAFKA_SASL_PASSWORD = "p \\"w\\$" # note', 'p "w$'],
    ["KAFKA_SASL_PASSWORD='p$w'", 'p$w'],
    ['KAFKA_SASL_PASSWORD=${KAFKA_TOPIC}${NONE:-x}', 'tx'],
  ])('reads %s', (line, secret) => {
    const [client] = read('.env', `\ufeff${ENV}${line}\n`.replaceAll('\n', '\r\n'));
    expect(client).toMatchObject({ target: 'a:1', secret, problems: [] });
    expect(client.notes).toContain('Not taken: KAFKA_TOPIC.');
  });

  test('neither sends nor quotes a password whose dollar sign Compose would eat', () => {
    const [client] = read('.env', `${ENV}KAFKA_SASL_PASSWORD=pa$hunter2`);
    expect(rules(client)).toEqual(['error unexpanded-variable 6']);
    expect(JSON.stringify(client)).not.toContain('hunter2');
    expect(client.secret).toBeUndefined();
  });

  test('of Compose follows anchors, env_file and a mounted JAAS file, and leaves out the broker', () => {
    const text = `x-kafka: &kafka
  SPRING_KAFKA_BOOTSTRAP_SERVERS: old:1
  SPRING_KAFKA_SECURITY_PROTOCOL: SASL_PLAINTEXT
services:
  broker:
    environment: [KAFKA_LISTENERS=x, KAFKA_SSL_KEYSTORE_LOCATION=y]
  app:
    env_file: [app.env]
    volumes: ['./secrets:/etc/kafka:ro']
    environment:
      SPRING_KAFKA_BOOTSTRAP_SERVERS: \${HOST}:1
      <<: *kafka
      JAVA_TOOL_OPTIONS: -Xmx1g -Djava.security.auth.login.config=/etc/kafka/jaas.conf`;
    const files = {
      '.env': 'HOST=h',
      'app.env': 'SPRING_KAFKA_PROPERTIES_SASL_MECHANISM=SCRAM-SHA-512',
      './secrets/jaas.conf': JAAS_FILE,
    };
    expect(logins(read('compose.yml', text, { files }))).toEqual([
      'app/producer h:1 alice alice-lab-secret',
      'app/consumer h:1 alice alice-lab-secret',
    ]);
  });

  test("expands Spring's placeholders from the container's variables, not from Kaftap's", () => {
    const text = `PW=inside
SPRING_KAFKA_BOOTSTRAP_SERVERS='\${HOST}:1'
SPRING_KAFKA_SECURITY_PROTOCOL=SASL_PLAINTEXT
SPRING_KAFKA_PROPERTIES_SASL_MECHANISM=SCRAM-SHA-512
SPRING_KAFKA_PROPERTIES_SASL_JAAS_CONFIG='${jaas('${USER:app}', '${PW}')}'`;
    const variables = { PW: 'outside', USER: 'me', HOST: 'h' };
    expect(logins(read('.env', text, { variables }))[0]).toBe('producer h:1 app inside');
  });

  test('of Kubernetes asks for the value of a Secret', () => {
    const text = `apiVersion: apps/v1
kind: Deployment
spec:
  template:
    spec:
      containers:
        - name: app
          env:
            - { name: PW, valueFrom: { secretKeyRef: { name: kafka, key: password } } }
            - { name: KAFKA_BOOTSTRAP_SERVERS, value: 'k:1' }
            - { name: KAFKA_SECURITY_PROTOCOL, value: SASL_PLAINTEXT }
            - { name: KAFKA_SASL_MECHANISM, value: SCRAM-SHA-512 }
            - name: KAFKA_SASL_JAAS_CONFIG
              value: ${jaas('u', '$(PW)')}`;
    expect(read('app.yaml', text)).toMatchObject([
      { unresolved: ['PW'], secret: undefined, problems: [{ line: 14 }] },
    ]);
    expect(logins(read('app.yaml', text, { variables: { PW: 'pw' } }))).toEqual(['app k:1 u pw']);

    const [secret] = text.match(/.*name: PW.*\n/);
    const [late] = read('app.yaml', `${text.replace(secret, '')}\n${secret}`, { variables: { PW: 'pw' } });
    expect(late.secret).toBeUndefined();
    expect(late.problems.at(-1).message).toContain('Move it above KAFKA_SASL_JAAS_CONFIG');
  });
});

describe('a JAAS file', () => {
  const withJaas = (text) =>
    read('c.properties', fixture('separate-jaas.properties'), {
      jaas: { name: 'jaas.conf', bytes: Buffer.from(text) },
    })[0];

  test.each([
    JAAS_FILE,
    JAAS_FILE.replaceAll('\n', ' // };\r\n'),
    `KafkaServer { a.B required password="};"; };\n/* x */${JAAS_FILE}`,
  ])('gives the login of its KafkaClient entry, case %#', (text) => {
    expect(withJaas(text)).toMatchObject({
      login: { user: 'alice' },
      secret: 'alice-lab-secret',
      problems: [],
    });
  });

  test.each([
    [JAAS_FILE.replace('};', '}'), 'jaas-semicolon', 5],
    [JAAS_FILE.replace('";', '"'), 'jaas-semicolon', 2],
    [JAAS_FILE.replace('KafkaClient', 'Client'), 'credentials-missing', 1],
    [`# note\n${JAAS_FILE}`, 'jaas-syntax', 1],
    [`\ufeff${JAAS_FILE}`, 'byte-order-mark', 1],
  ])('has its mistake named with its line, case %#', (text, rule, line) => {
    expect(withJaas(text).problems).toContainEqual(
      expect.objectContaining({ rule, line, file: 'jaas.conf' }),
    );
  });
});
