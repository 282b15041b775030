// Gives the same files to `kaftap check` and to a real Spring Boot application or Connect worker.
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { kafkaClassPath } from '../lab/java.ts';
import { connectPlugins, springBootJar } from '../lab/jvm/programs.ts';
import { runKaftap } from '../lab/kaftap-cli.ts';
import { uniqueName } from '../lab/lab.ts';
import { lab } from './fixtures.ts';
import { newPath, propertiesFile, QUIET_JVM, start } from './jvm-runs.ts';
import { check, file, folder, PASSED, WRONG } from './run-check.ts';

const { certificates } = lab;
const { password } = lab.users.alice;
const fixture = (name) =>
  readFileSync(new URL(`../../fixtures/configs/${name}`, import.meta.url), 'utf8').replace(
    'localhost:9092',
    lab.address('sasl'),
  );
const saved = (name, text = fixture(name)) => file(`${uniqueName('file')}-${name}`, text);
const SCRAM = 'org.apache.kafka.common.security.scram.ScramLoginModule';
const jaas = (secret) => `${SCRAM} required username="alice" password="${secret}";`;

let topic: string;
beforeAll(async () => {
  topic = await lab.createTopic('config-files');
  await connectPlugins().then(springBootJar);
}, 600_000);

describe.concurrent('Spring Boot and check agree on', () => {
  const ok = fixture('spring-ok.yml');
  const overTls = ok
    .replace(lab.address('sasl'), lab.address('saslSsl'))
    .replace('SASL_PLAINTEXT', 'SASL_SSL');
  const relaxed = `\ufeffspring.kafka.bootstrapServers[0]=${lab.address('saslMtls')}
spring.kafka.properties[sasl.mechanism]=\${MECHANISM:SCRAM-SHA-512}
spring.kafka.properties.security.protocol=PLAINTEXT
spring.kafka.producer.security.protocol=SASL_SSL
spring.kafka.jaas.enabled=true
spring.kafka.jaas.loginModule=${SCRAM}
spring.kafka.jaas.options.username=alice
spring.kafka.jaas.options.password=\${app.password}
spring.kafka.ssl.bundle=lab
spring.ssl.bundle.pem.lab.truststore.certificate=${certificates.ca.pem}
spring.ssl.bundle.pem.lab.keystore.certificate=file:${certificates.client.certificate}
spring.ssl.bundle.pem.lab.keystore.private-key=file:${certificates.client.key}
spring.profiles.active=prod
app.password=${WRONG}
#---
spring.config.activate.on-profile=prod & !eu
app.password=${password}
`.replaceAll('\n', '\r\n');

  test.for([
    ['a working file', 'a.yml', ok, []],
    ['relaxed names, a profile, a bundle, CRLF and a byte-order mark', 'a.properties', relaxed, []],
    ['JAAS options with colons', 'a.yml', fixture('spring-colons.yml'), ['jaas-syntax']],
    [
      'a store without file:',
      'a.yml',
      `${overTls}    ssl.trust-store-location: ${certificates.ca.jks}\n`,
      ['tls-file'],
    ],
  ] as const)('%s', async ([, name, text, problems]) => {
    const config = saved(name, text);
    const application = start([
      ...['java', ...QUIET_JVM, '-jar', await springBootJar(), `--spring.config.location=file:${config}`],
      ...[`--spring.kafka.template.default-topic=${topic}`],
    ]);
    // It prints this once the producer has logged in and knows the topic.
    const works = (await application.ended).stdout.includes('queued');
    expect(works).toBe(problems.length === 0);
    expect(await check(['--config', config])).toMatchObject({ code: works ? 0 : 1, problems });
  });
});

describe.concurrent('a Connect worker and check agree on', () => {
  const worker = fixture('connect-worker.properties');
  const prefixed = (prefix) =>
    worker
      .match(/^(security|sasl)\..*\n/gm)
      .map((line) => prefix + line)
      .join('');

  test.for([
    ['tasks with their own settings', prefixed('producer.') + prefixed('consumer.'), true],
    ['tasks without them', '', false],
  ] as const)('%s', async ([, tasks, works]) => {
    const local = `offset.storage.file.filename=${newPath('offsets')}\nlisteners=http://127.0.0.1:0\nplugin.path=${await connectPlugins()}\nplugin.discovery=service_load\n`;
    const config = saved('worker.properties', worker + tasks + local);
    const connector = propertiesFile({ name: 'invoices', 'connector.class': 'InvoiceConnector', topic });
    const running = start([
      ...['java', ...QUIET_JVM, '-Dorg.slf4j.simpleLogger.log.org.apache.kafka.clients.NetworkClient=warn'],
      ...['-cp', await kafkaClassPath(), 'org.apache.kafka.connect.cli.ConnectStandalone', config, connector],
    ]);
    const [outcome] = await running.waitFor(
      /^acknowledged$|connector-producer.*Bootstrap broker .* disconnected/m,
    );
    await running.stop('SIGKILL');
    expect(outcome === 'acknowledged').toBe(works);
    expect(await check(['--config', config])).toMatchObject(
      works ? PASSED : { code: 1, problems: ['connect-tasks'], rules: ['sasl-required'] },
    );
  });
});

describe.concurrent('check', () => {
  test('takes the JAAS file of --jaas or KAFKA_OPTS, and gives its fix there', async () => {
    const config = ['--config', saved('separate-jaas.properties')];
    expect(await check([...config, '--jaas', saved('jaas.conf')])).toMatchObject({ ...PASSED, problems: [] });
    const wrong = file('wrong.conf', fixture('jaas.conf').replace(password, WRONG));
    const { findings } = await check(config, { KAFKA_OPTS: `-Djava.security.auth.login.config=${wrong}` });
    expect(findings[0].fix).toContain('`KafkaClient` (line 2 of wrong.conf)');
  });

  test('stops at the first refused credential, and gives the fix in the keys of the file', async () => {
    const text = `${fixture('spring-ok.yml')}    consumer.group-id: g\n    producer.properties.sasl.jaas.config: ${jaas(WRONG)}\n`;
    const { code, stages, findings } = await check(['--config', saved('a.yml', text)]);
    expect(code).toBe(1);
    expect(stages.filter(({ stage }) => stage === 'credentials')).toHaveLength(1);
    expect(findings[0].fix).toContain('`spring.kafka.producer.properties.sasl.jaas.config` (line 10)');
  });

  test("checks each distinct client, writes once, and names the file's key for a missing CA", async () => {
    copyFileSync(certificates.unrelatedCa.jks, join(folder, 'other.jks'));
    const text = `kafka.bootstrap.servers=${lab.address('plaintext')}
mp.messaging.outgoing.a.topic=a
mp.messaging.outgoing.b.bootstrap.servers=${lab.address('ssl')}
mp.messaging.outgoing.b.security.protocol=SSL
mp.messaging.outgoing.b.ssl.truststore.location=other.jks
mp.messaging.outgoing.c.bootstrap.servers=${lab.address('plaintext')},${lab.address('plaintext')}`;
    const { code, stdout } = await runKaftap([
      'check',
      '--config',
      saved('a.properties', text),
      '--topic',
      topic,
      '--produce',
    ]);
    expect(code).toBe(1);
    expect(stdout.match(/^ok +Produce/gm)).toHaveLength(1);
    expect(stdout).toContain('`mp.messaging.outgoing.b.ssl.truststore.location` (line 5)');
    expect(stdout).toContain('FAILED Clients that fail: b. Clients that pass: a, c.');
  });
});
