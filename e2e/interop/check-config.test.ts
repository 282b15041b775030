// `kaftap check --config` against the real broker.
import { copyFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runClient } from '../lab/clients/clients.ts';
import { uniqueName } from '../lab/lab.ts';
import { startProcess } from '../lab/processes.ts';
import { unsecuredToken } from '../lab/users.ts';
import { lab } from './fixtures.ts';
import { check, file, folder, PASSED, WRONG } from './run-check.ts';

const { alice } = lab.users;
const { certificates } = lab;

describe.concurrent('a configuration file', () => {
  copyFileSync(certificates.ca.jks, join(folder, 'trust.jks'));
  const java = `bootstrap.servers=${lab.address('saslMtls')}
security.protocol=SASL_SSL
sasl.mechanism=SCRAM-SHA-512
sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \\
  username="alice" password="${alice.password}";
ssl.truststore.location=trust.jks
ssl.keystore.location=${certificates.client.pkcs12}
ssl.keystore.password=${certificates.password}
`.replaceAll('\n', '\r\n');

  test('of Java’s gives the target, the stores and the login', async () => {
    expect(await check(['--config', file('good.properties', java)])).toMatchObject({
      ...PASSED,
      problems: [],
    });
  });

  test('fails the check if its own client would refuse it, and the fix is in that client’s words', async () => {
    const text = java.replace(`${alice.password}";`, `${WRONG}"`);
    const result = await check(['--config', file('bad.properties', text)]);
    expect(result).toMatchObject({
      code: 1,
      failed: ['config', 'credentials'],
      problems: ['jaas-semicolon'],
    });
    expect(result.findings[0].fix).toContain('sasl.jaas.config');
  });

  test('with a mechanism but no SASL protocol meets the broker as its client would', async () => {
    const text = `bootstrap.servers=${lab.address('sasl')}\nsasl.mechanisms=PLAIN\nsasl.username=alice\nsasl.password=${WRONG}`;
    const result = await check(['--config', file('kcat.conf', text)]);
    expect(result).toMatchObject({ code: 1, problems: ['sasl-unused'], rules: ['sasl-required'] });
    expect(result.stage('versions').details).toBeUndefined();
  });

  test('gives the proxy its target and TLS', async () => {
    const cli = join(import.meta.dirname, '../../dist/cli.js');
    const proxy = startProcess(process.execPath, [
      cli,
      'proxy',
      '--config',
      file('proxy.properties', java),
      '--listen',
      '127.0.0.1:0',
    ]);
    try {
      const [bootstrap] = await proxy.waitFor(/(?<=listening on )\S+:\d+(?=\s)/);
      const action = { kind: 'produce', topic: await lab.createTopic('check'), count: 1 };
      const login = { mechanism: 'PLAIN', ...alice };
      expect(await runClient('kcat', { bootstrap, login, action })).toMatchObject({ ok: true });
    } finally {
      await proxy.stop();
    }
  });

  const recipe = (callback) => `sink:
  type: datahub-kafka
  config:
    connection:
      bootstrap: \${BOOTSTRAP}
      producer_config:
        security.protocol: SASL_PLAINTEXT
        sasl.mechanism: OAUTHBEARER
        oauth_cb: "${callback}"
`;
  const ran = join(folder, 'ran');
  file(
    'kafka_auth.py',
    `import os, time
def create_token(config):
    open(${JSON.stringify(ran)}, "w").close()
    print(os.environ["TOKEN"])
    return os.environ["TOKEN"], time.time() + 600
def duration(config): return "a", 3600
def milliseconds(config): return "a", time.time() * 1000
def bare(config): return "a"
def no_argument(): pass
constant = 1
`,
  );
  const env = { BOOTSTRAP: lab.address('sasl'), TOKEN: unsecuredToken() };

  test('of DataHub’s produces a record with a Python oauth_cb, but only once that is allowed', async () => {
    const topic = await lab.createTopic('check');
    const args = [
      '--config',
      file('recipe.yml', recipe('kafka_auth:create_token')),
      '--topic',
      topic,
      '--produce',
    ];
    expect(await check(args, env)).toMatchObject({ code: 2, stderr: expect.stringContaining('Add --yes') });
    expect(existsSync(ran)).toBe(false);
    expect(await check([...args, '--yes'], env)).toMatchObject(PASSED);
    const read = await startProcess('kcat', [
      '-b',
      lab.address('plaintext'),
      '-C',
      '-e',
      '-t',
      topic,
      '-f',
      '%k %h\n',
    ]).ended;
    expect(read.stdout).toBe('kaftap-check kaftap-check=true\n');
  });

  test.each([
    ['absent:create_token', /finds no module absent/],
    ['kafka_auth:absent', /has no absent/],
    ['kafka_auth:constant', /is not a function/],
    ['kafka_auth:duration', /looks like a duration/],
    ['kafka_auth:milliseconds', /is in milliseconds/],
    ['kafka_auth:bare', /is of type str/],
    ['kafka_auth:no_argument', /raised TypeError/],
  ])('names what is wrong with the oauth_cb %s', async (callback, message) => {
    const result = await check(
      ['--config', file(`${uniqueName('recipe')}.yml`, recipe(callback)), '--yes'],
      env,
    );
    expect(result.stages.at(-1)).toMatchObject({
      stage: 'token',
      state: 'failed',
      summary: expect.stringMatching(message),
    });
  });
});
