import { writeFileSync } from 'node:fs';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { compileJava, kafkaClassPath } from '../lab/java.ts';
import {
  billingClassPath,
  connectPlugins,
  javaOfVersion,
  shadedJar,
  springBootJar,
} from '../lab/jvm/programs.ts';
import { CLI, runKaftap } from '../lab/kaftap-cli.ts';
import {
  distinct,
  expectAllDecoded,
  expectMissingWhileStopped,
  expectNoSecret,
  framesOf,
  lab,
} from './fixtures.ts';
import {
  billing,
  clientSettings,
  type Jvm,
  newPath,
  propertiesFile,
  QUIET_JVM,
  readCapture,
  type Seen,
  sentMore,
  start,
  underRun,
} from './jvm-runs.ts';

const { ca, unrelatedCa, client: identity } = lab.certificates;
const alice = { mechanism: 'SCRAM-SHA-512', ...lab.users.alice } as const;
const SASL_SSL = { bootstrap: lab.address('saslSsl'), tls: { ca }, login: alice };
const PLAINTEXT = { bootstrap: lab.address('plaintext') };
const ROUND_TRIP = 'sent 0\nsent 1\nsent 2\nread back all\n';
const PICKED_UP = /^Picked up JAVA_TOOL_OPTIONS: .*\n/;

beforeAll(
  () =>
    Promise.all([
      billingClassPath().then(connectPlugins).then(shadedJar).then(springBootJar),
      javaOfVersion(8).then(() => javaOfVersion(25)),
    ]).then(() => {}),
  900_000,
);

async function java8(): Promise<Jvm> {
  return { java: await javaOfVersion(8), program: ['-cp', await billingClassPath('3.9'), 'Billing'] };
}

function errorsOf({ findings }: Seen): string[] {
  return findings
    .filter(({ severity }) => severity === 'error')
    .map(({ rule, certainty }) => `${rule} ${certainty}`);
}

/** Billing produced and consumed, and Kaftap read all of it. */
async function expectRoundTrip(settings: Record<string, string>, jvm?: Jvm) {
  const run = await underRun(await billing(settings, [await lab.createTopic('jvm')], jvm));
  expect(run).toMatchObject({ code: 0, stdout: ROUND_TRIP });
  // The JVM adds no warning: the next line is Kaftap's verdict.
  expect(run.stderr.replace(PICKED_UP, '')).toMatch(/^kaftap: /);
  expectAllDecoded(run);
  expect(framesOf(run, 'Produce', 'response')).toHaveLength(3);
  expect(framesOf(run, 'Fetch', 'response')).not.toEqual([]);
  expect(errorsOf(run)).toEqual([]);
  return run;
}

describe.concurrent('an unchanged Java program under kaftap run', () => {
  test('produces and consumes over SASL_SSL, even with the agent loaded twice', async () => {
    const agent = `-javaagent:${CLI.replace('cli.js', 'hooks/kaftap-agent.jar')}`;
    const run = await expectRoundTrip(clientSettings(SASL_SSL), { options: [agent] });
    expectNoSecret(run, alice.password);
    expect(distinct(run.lines('open'), ({ process }) => `${process.name} ${process.runtime}`)).toEqual([
      'Billing jvm',
    ]);
    expect(run.lines('tls')).toContainEqual(
      expect.objectContaining({ step: 'established', protocol: 'TLSv1.3', clientCertificate: false }),
    );
    expect(distinct(run.closes, ({ by }) => by)).toEqual(['client']);
  });

  test.for([
    [
      'a wrong password',
      { ...SASL_SSL, login: { ...alice, password: 'not-the-password' } },
      'scram-wrong-password',
    ],
    ['an unknown CA', { ...SASL_SSL, tls: { ca: unrelatedCa } }, 'tls-untrusted-chain'],
    ['no client certificate', { ...SASL_SSL, bootstrap: lab.address('saslMtls') }, 'tls-client-certificate'],
  ] as const)('fails with %s as it does alone, and Kaftap says why', async ([, connection, rule]) => {
    const command = await billing(clientSettings(connection), ['never-written']);
    const alone = await start(command).ended;
    const run = await underRun(command);
    expect(alone.stderr).toMatch(/^Exception in thread "main" .*AuthenticationException/);
    expect(run).toMatchObject({ code: alone.code, stdout: alone.stdout });
    // Kaftap's findings come in between. Where TLS 1.3 notices a refused certificate depends on timing.
    const trace = (text: string) =>
      text.match(
        rule === 'tls-client-certificate'
          ? /^Exception in thread "main" [\w.]+/gm
          : /^(Exception|Caused by|\t).*/gm,
      );
    expect(trace(run.stderr)).toEqual(trace(alone.stderr));
    expect(run.stderr).not.toContain('KaftapCalls');
    expect(run.stderr).toContain(`[${rule}]`);
    expect(errorsOf(run)).toEqual([`${rule} certain`]);
    expectNoSecret(run, connection.login.password);
  });

  test("keeps the broker's chain when the client refuses its name, on Java 25", async () => {
    const settings = clientSettings({ bootstrap: lab.address('sslWrongName'), tls: { ca } });
    const run = await underRun(await billing(settings, ['never-written'], { java: await javaOfVersion(25) }));
    expect(errorsOf(run)).toEqual(['tls-name-mismatch certain']);
    const failed = run.lines('tls').find(({ step }) => step === 'failed');
    expect(failed.message).toContain('No subject alternative names');
    expect(failed.chain).toHaveLength(2);
  });

  test('shows a bootstrap name that does not resolve, and a port that refuses', async () => {
    // With a hosts file of its own, the JVM asks no name server.
    const hosts = newPath('hosts');
    writeFileSync(hosts, '127.0.0.1 localhost\n');
    const [closed] = lab.routes('unreachable')[0].split('=');
    const settings = { 'bootstrap.servers': `kafka.invalid:9093,${closed}`, 'max.block.ms': '3000' };
    const run = await underRun(
      await billing(settings, ['never-written'], { options: [`-Djdk.net.hosts.file=${hosts}`] }),
    );
    expect(distinct(run.lines('dial-failed'), ({ broker, code }) => `${broker} ${code}`)).toEqual([
      `${closed} ECONNREFUSED`,
      'kafka.invalid:9093 ENOTFOUND',
    ]);
    expect(distinct(run.findings, ({ rule }) => rule)).toEqual(['broker-unreachable']);
  });

  test('logs in with Kerberos', async () => {
    const { kerberos } = lab.description;
    const settings = clientSettings({
      bootstrap: lab.address('kerberos'),
      login: { mechanism: 'GSSAPI', kerberos },
    });
    const run = await expectRoundTrip(settings, {
      options: [`-Djava.security.krb5.conf=${kerberos.configFile}`],
    });
    expect(distinct(framesOf(run, 'SaslHandshake', 'request'), ({ body }) => body.Mechanism)).toEqual([
      'GSSAPI',
    ]);
  });

  test('presents its own certificate, on Java 25', async () => {
    const settings = clientSettings({ bootstrap: lab.address('mtls'), tls: { ca, identity } });
    const run = await expectRoundTrip(settings, { java: await javaOfVersion(25) });
    const sessions = run.lines('tls').filter(({ step }) => step === 'established');
    expect(distinct(sessions, ({ clientCertificate }) => clientCertificate)).toEqual([true]);
  });

  test('works on Java 8 with a 3.9 client', async () => {
    const run = await expectRoundTrip(clientSettings(SASL_SSL), await java8());
    expect(run.lines('open')[0].process.version).toMatch(/^1\.8\./);
  });

  test('works with a shaded 2.8 client', async () => {
    const settings = clientSettings(SASL_SSL);
    settings['sasl.jaas.config'] = settings['sasl.jaas.config'].replace(
      'org.apache.kafka',
      'billing.vendored',
    );
    const run = await expectRoundTrip(settings, { program: ['-jar', await shadedJar()] });
    expect(run.lines('open')[0].process.name).toBe('billing.jar');
  });

  test('shows what a Spring Boot jar sends from its shutdown hook', async () => {
    const settings = Object.entries({ ...clientSettings(SASL_SSL), 'linger.ms': 60_000 });
    const config = propertiesFile({
      ...Object.fromEntries(settings.map(([key, value]) => [`spring.kafka.properties.${key}`, value])),
      'spring.kafka.bootstrap-servers': SASL_SSL.bootstrap,
      'spring.kafka.template.default-topic': await lab.createTopic('spring'),
    });
    const run = await underRun([
      'java',
      ...QUIET_JVM,
      '-jar',
      await springBootJar(),
      `--spring.config.location=${config}`,
    ]);
    expect(run).toMatchObject({ code: 0, stdout: expect.stringContaining('queued') });
    expectAllDecoded(run);
    expect(framesOf(run, 'Produce', 'response')).toHaveLength(1);
  });

  test("shows a Connect worker's records", async () => {
    const [topic, file] = [await lab.createTopic('connect'), newPath('kaftap')];
    const settings = Object.entries(clientSettings(SASL_SSL));
    const worker = propertiesFile({
      ...Object.fromEntries(
        settings.flatMap(([key, value]) => [
          [key, value],
          [`producer.${key}`, value],
        ]),
      ),
      'key.converter': 'org.apache.kafka.connect.storage.StringConverter',
      'value.converter': 'org.apache.kafka.connect.storage.StringConverter',
      'offset.storage.file.filename': newPath('offsets'),
      'plugin.path': await connectPlugins(),
      'plugin.discovery': 'service_load',
      listeners: 'http://127.0.0.1:0',
    });
    const connector = propertiesFile({
      name: 'invoices',
      'connector.class': 'InvoiceConnector',
      topic,
    });
    const run = start([
      ...[process.execPath, CLI, 'run', '--write', file, '--', 'java', ...QUIET_JVM],
      ...['-cp', await kafkaClassPath(), 'org.apache.kafka.connect.cli.ConnectStandalone', worker, connector],
    ]);
    await run.waitFor(/^acknowledged$/m);
    await run.stop('SIGTERM');
    const seen = await readCapture(file);
    expectAllDecoded(seen);
    expect(framesOf(seen, 'Produce', 'request').map(({ summary }) => summary)).toEqual([
      expect.stringContaining(topic),
    ]);
    expectNoSecret(seen, alice.password);
  });

  test('leaves out the sockets that a broker in the same JVM accepts', async () => {
    const classPath = await compileJava(new URL('../lab/jvm/Accepting.java', import.meta.url));
    const run = await underRun(['java', ...QUIET_JVM, '-cp', classPath, 'Accepting', PLAINTEXT.bootstrap]);
    expect(run).toMatchObject({ code: 0, stdout: 'echo\n' });
    expectAllDecoded(run);
    expect(lab.addresses('plaintext')).toEqual(
      expect.arrayContaining(distinct(run.lines('open'), ({ broker }) => broker)),
    );
  });

  test.for([
    ['--fail-on', 'warning'],
    ['--expect', 'api == Fetch && value ~ invoice-2'],
  ])('judges large Fetches by %s, with no file', async (gate) => {
    const [topic, jvm] = [await lab.createTopic('large'), { options: ['-Dpadding=500000'] }];
    const command = await billing(clientSettings(SASL_SSL), [topic], jvm);
    const run = await runKaftap(['run', ...gate, '--', ...command]);
    expect(run).toMatchObject({ code: 0, stdout: ROUND_TRIP });
    expect(run.stderr).toMatch(/producing and fetching.*Gate passed/s);
  });

  test('shows as missing if Kaftap is stopped for its whole life', async () =>
    expectMissingWhileStopped(await billing(clientSettings(PLAINTEXT), [await lab.createTopic('unheard')])));

  test('goes on while Kaftap is stopped, at the cost of a gap, and after Kaftap is killed', async () => {
    const [file, stop] = [newPath('kaftap'), newPath('stop')];
    // The small heap makes the agent's queue 8 MiB, which these records soon fill.
    const jvm = { options: ['-Xmx64m', '-Dpadding=500000'] };
    const command = await billing(clientSettings(PLAINTEXT), [await lab.createTopic('stalled'), stop], jvm);
    // The shell stays until the program ends, so that the program outlives Kaftap.
    const shell = ['sh', '-c', '{ "$@" & echo "kaftap is $!"; } | cat', 'sh'];
    const program = start([
      ...shell,
      process.execPath,
      CLI,
      'run',
      '--no-records',
      '--write',
      file,
      '--',
      ...command,
    ]);
    const kaftap = Number((await program.waitFor(/kaftap is (\d+)\n/))[1]);
    await sentMore(program, 1);
    process.kill(kaftap, 'SIGSTOP');
    await sentMore(program, 100);
    process.kill(kaftap, 'SIGCONT');
    await vi.waitUntil(
      async () => /Kaftap did not keep up.*→ +Produce/s.test((await runKaftap(['show', file])).stdout),
      60_000,
    );
    process.kill(kaftap, 'SIGKILL');
    await sentMore(program, 5);
    writeFileSync(stop, '');
    const { stdout, stderr } = await program.ended;
    expect(stdout).toMatch(/read back all\n$/);
    expect(stderr).not.toMatch(/Exception|Error/);
  });
});

describe.concurrent('kaftap attach', () => {
  test.for([
    ['SASL_SSL on Java 17', SASL_SSL, async () => ({})],
    ['plaintext on Java 8', PLAINTEXT, java8],
  ] as const)('joins open connections, detaches and attaches again: %s', async ([, connection, jvm]) => {
    const stop = newPath('stop');
    const args = [await lab.createTopic('attach'), stop];
    const program = start(await billing(clientSettings(connection), args, await jvm()));
    await sentMore(program, 1);
    expect((await runKaftap(['attach'])).stdout.split('\n')).toContain(`${program.pid}\tBilling`);

    for (const ending of ['detach', 'program ends']) {
      const file = newPath('kaftap');
      const kaftap = start([process.execPath, CLI, 'attach', `${program.pid}`, '--write', file]);
      await kaftap.waitFor(/attached to Billing/);
      await sentMore(program, 10);
      if (ending === 'program ends') writeFileSync(stop, '');
      expect(await (ending === 'detach' ? kaftap.stop('SIGINT') : kaftap.ended)).toMatchObject({ code: 0 });
      const seen = await readCapture(file);
      expectAllDecoded(seen);
      expect(framesOf(seen, 'Produce', 'response')).not.toEqual([]);
      expect(framesOf(seen, 'Fetch').length > 0).toBe(ending === 'program ends');
      expect(errorsOf(seen)).toEqual([]);
      expectNoSecret(seen, alice.password);
    }
    expect(await program.ended).toEqual({
      code: 0,
      stdout: expect.stringMatching(/^(sent \d+\n)+read back all\n$/),
      stderr: '',
    });
  });

  test('refuses a JVM that has attaching turned off, without making it print its threads', async () => {
    const stop = newPath('stop');
    const jvm = { options: ['-XX:+DisableAttachMechanism'] };
    const program = start(
      await billing(clientSettings(PLAINTEXT), [await lab.createTopic('attach'), stop], jvm),
    );
    await sentMore(program, 1);
    expect(await runKaftap(['attach', `${program.pid}`])).toMatchObject({
      code: 2,
      stderr: `kaftap: JVM ${program.pid} refuses to be attached to (-XX:+DisableAttachMechanism). Start it with \`kaftap run\` instead\n`,
    });
    writeFileSync(stop, '');
    expect((await program.ended).stdout).toMatch(/^(sent \d+\n)+read back all\n$/);
  });
});
