// Real clients cannot tell an injected fault from the lab's real one.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { runClient, startClient } from '../lab/clients/clients.ts';
import { diagnoseCapture, runKaftap, startProxy } from '../lab/kaftap-cli.ts';
import { uniqueName } from '../lab/lab.ts';
import { unsecuredToken } from '../lab/users.ts';
import { lab } from './fixtures.ts';

const { alice } = lab.users;
const plain = { mechanism: 'PLAIN', ...alice };
const scram = { mechanism: 'SCRAM-SHA-512', ...alice };
const bearer = { mechanism: 'OAUTHBEARER', token: unsecuredToken({}) };
const wrong = (login) =>
  login.token
    ? { ...login, token: unsecuredToken({ exp: 1000 }) }
    : { ...login, password: 'not-the-lab-secret' };

const NO_RETRIES = {
  java: { retries: '0', 'enable.idempotence': 'false' },
  'confluent-kafka': { retries: 0 },
  'kafka-python': { retries: 0, enable_idempotence: false },
  kafkajs: { retry: { retries: 0 } },
};

/** Runs a client through a proxy. `pauseMs` is how long a paused producer waits. */
async function through(listener, flags, client, job, pauseMs = 0) {
  const proxy = await startProxy(lab.address(listener), flags);
  try {
    const running = await startClient(client, { bootstrap: proxy.address, ...job });
    if (pauseMs > 0) {
      await running.reached('paused');
      await sleep(pauseMs);
      running.resume();
    }
    const result = await running.result;
    const { frames, file } = await proxy.stop();
    const findings = await diagnoseCapture(file);
    // Clients quote ports, topics, and the time that they spent.
    const error = result.error?.replace(/faults-\w+/g, 'TOPIC').replace(/\d+/g, 'N');
    return {
      ...result,
      error,
      frames,
      findings,
      verdict: findings.map(({ rule, summary }) => `${rule}: ${summary}`),
    };
  } finally {
    await proxy.dispose();
  }
}

const produce = async (more = {}) => ({
  kind: 'produce',
  topic: await lab.createTopic('faults'),
  count: 1,
  ...more,
});
const injected = (reaction) => [
  expect.stringMatching(new RegExp(`^fault-injected: .*the client ${reaction}`)),
];

async function endOffset(topic) {
  const [{ high }] = await lab.withAdmin((admin) => admin.fetchTopicOffsets(topic));
  return Number(high);
}

describe.concurrent('a refused login', () => {
  test.for([
    ['java', scram],
    ['confluent-kafka', plain],
    ['kafka-python', scram],
    ['kafka-python-2.0.2', plain],
    ['kafkajs', plain],
    ['kafkajs', bearer],
  ])('gives %s the error of a wrong secret (case %#)', async ([client, login]) => {
    const job = { action: await produce(), timeoutMs: client === 'java' ? 20_000 : 3000 };
    const [real, fault] = await Promise.all([
      through('sasl', [], client, { ...job, login: wrong(login) }),
      through('sasl', ['--fault', 'refuse-login'], client, { ...job, login }),
    ]);
    expect(real.ok).toBe(false);
    expect(fault.error).toBe(real.error);
    const refusal = ({ frames }) => frames.find(({ errors }) => errors.length > 0)?.body;
    expect(refusal(fault)).toEqual(refusal(real));
    expect(fault.verdict).toEqual(injected('gave up'));
  });
});

describe.concurrent.for(Object.keys(NO_RETRIES))('%s', (client) => {
  test('gets the error of a record that is too large', async () => {
    const small = uniqueName('faults');
    const configEntries = [{ name: 'max.message.bytes', value: '100' }];
    await lab.withAdmin((admin) =>
      admin.createTopics({ topics: [{ topic: small, configEntries }], waitForLeaders: false }),
    );
    const action = await produce();
    const [real, fault] = await Promise.all([
      through('plaintext', [], client, { action: { ...action, topic: small } }),
      through('plaintext', ['--fault', `error MESSAGE_TOO_LARGE when topic == ${action.topic}`], client, {
        action,
      }),
    ]);
    expect(real.ok).toBe(false);
    expect(fault.error).toBe(real.error);
    const refusal = ({ frames }) =>
      frames.find(({ errors }) => errors.includes('MESSAGE_TOO_LARGE')).body.Responses[0].PartitionResponses;
    expect(refusal(fault)).toMatchObject([{ ...refusal(real)[0], LogStartOffset: expect.anything() }]);
    expect(await endOffset(action.topic)).toBe(0);
    expect(fault.verdict).toEqual(injected('gave up'));
  });

  test('fails as with a real expired session, when it cannot learn the lifetime', async () => {
    const run = async (listener, ...flags) => {
      const job = {
        action: await produce({ count: 2, pauseAfter: 1 }),
        login: plain,
        settings: NO_RETRIES[client],
      };
      return through(listener, ['--cap', 'SaslAuthenticate=..0', ...flags], client, job, 3200);
    };
    const [real, fault] = await Promise.all([run('reauth'), run('sasl', '--fault', 'expire-session 3s')]);
    expect(real.findings.map(({ rule }) => rule)).toContain('session-expired');
    expect([fault.error, fault.produced]).toEqual([real.error, real.produced]);
    expect(fault.verdict).toEqual(injected(''));
  });

  test('re-authenticates when it is told the lifetime, on a listener that has none', async () => {
    const action = await produce({ count: 2, pauseAfter: 1 });
    const { ok, frames, verdict } = await through(
      'sasl',
      ['--fault', 'expire-session 3s'],
      client,
      { action, login: scram },
      3200,
    );
    expect(ok).toBe(true);
    expect(
      frames.some(({ labels, sasl }) => labels.includes('reauth') && sasl?.step === 'server-final'),
    ).toBe(true);
    expect(await endOffset(action.topic)).toBe(2);
    expect(verdict).toEqual(injected('(re-authenticated|recovered)'));
  });
});

test.concurrent.for([
  ['java', { 'enable.idempotence': 'false' }, 2],
  ['java', { 'enable.idempotence': 'true' }, 1],
  ['confluent-kafka', { 'enable.idempotence': false }, 2],
  ['confluent-kafka', { 'enable.idempotence': true }, 1],
  ['kafka-python', { enable_idempotence: false }, 2],
  ['kafka-python', { enable_idempotence: true }, 1],
  ['kafkajs', {}, 2],
])('after a lost reply, %s with %j has stored its record %i times', async ([client, settings, copies]) => {
  const action = await produce();
  const { ok, verdict } = await through(
    'plaintext',
    ['--fault', 'lose-reply times 1 when api == Produce'],
    client,
    { action, settings },
  );
  expect(ok).toBe(true);
  expect(await endOffset(action.topic)).toBe(copies);
  expect(verdict).toEqual(injected(copies === 1 ? 'recovered after' : 'resent and duplicated 1 record'));
});

test('a consumer gets over a fault in each of its requests, and no broker is blamed', async () => {
  const action = await produce({ count: 3 });
  await runClient('kafkajs', { bootstrap: lab.address('plaintext'), action });
  const rules = [
    'error LEADER_NOT_AVAILABLE times 1',
    'error COORDINATOR_NOT_AVAILABLE times 1 when api == FindCoordinator',
    'error COORDINATOR_LOAD_IN_PROGRESS times 1 when api == JoinGroup',
    'error REBALANCE_IN_PROGRESS times 1 when api == SyncGroup',
    'error NOT_COORDINATOR times 1 when api == OffsetFetch',
    'error NOT_LEADER_OR_FOLLOWER times 1 when api == ListOffsets',
    `error FENCED_LEADER_EPOCH times 1 when api == Fetch && topic == ${action.topic}`,
    'throttle 200ms times 1 when api == Fetch',
    'disconnect times 1 when api == OffsetCommit',
    'delay 200ms times 1 when api == OffsetCommit',
  ];
  const job = { action: { ...action, kind: 'consume', group: uniqueName('faults') } };
  const { consumed, findings } = await through(
    'plaintext',
    rules.flatMap((rule) => ['--fault', rule]),
    'java',
    job,
  );
  expect(consumed).toHaveLength(3);
  expect(findings).toEqual(
    rules.map(() => expect.objectContaining({ rule: 'fault-injected', resolved: true })),
  );
});

test.concurrent.for(Object.keys(NO_RETRIES))(
  '%s gets each record once, though every Fetch that can be is throttled',
  async (client) => {
    const action = await produce({ count: 3 });
    await runClient('kafkajs', { bootstrap: lab.address('plaintext'), action });
    const job = { action: { ...action, kind: 'consume', group: uniqueName('faults') } };
    const { consumed, frames, findings } = await through(
      'plaintext',
      ['--fault', 'throttle 200ms when api == Fetch'],
      client,
      job,
    );
    expect(consumed).toHaveLength(3);
    expect(frames.find(({ body }) => body?.ThrottleTimeMs === 200).body.Responses).toEqual([]);
    expect(findings).toMatchObject([{ rule: 'fault-injected', resolved: true }]);
  },
);

test('a gate fails a run that duplicates a record, and so does each export of its capture', async ({
  onTestFinished,
}) => {
  const folder = await mkdtemp(join(tmpdir(), 'kaftap-faults-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const [file, record] = [join(folder, 'run.kaftap'), join(folder, 'record')];
  await writeFile(record, 'one');
  const target = lab.address('plaintext');
  const { code, stderr } = await runKaftap([
    ...['run', '--target', target, '--write', file, '--fail-on', 'error', '--expect', 'label == injected'],
    ...['--fault', 'lose-reply times 1 when api == Produce'],
    ...['--', 'kcat', '-b', target, '-E', '-P', '-t', await lab.createTopic('faults'), record],
  ]);
  expect(stderr).toMatch(/Gate failed: --fail-on error: found fault-injected.\nGate passed: --expect/);
  expect(code).toBe(1);
  for (const [name, ...flags] of [
    ['copy.pcapng'],
    ['shared.pcapng', '--anonymize'],
    ['shared.kaftap', '--anonymize'],
  ]) {
    expect((await runKaftap(['export', file, '--to', join(folder, name), ...flags])).code).toBe(0);
    expect(await diagnoseCapture(join(folder, name))).toMatchObject([
      { rule: 'fault-injected', summary: expect.stringContaining('duplicated 1 record') },
    ]);
  }
});
