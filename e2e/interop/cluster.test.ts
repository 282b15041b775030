import { describe, expect } from 'vitest';
import { recordValues, runClient, startClient } from '../lab/clients/clients.ts';
import { uniqueName } from '../lab/lab.ts';
import { closedPortsIn, expectAllDecoded, framesOf, lab, test } from './fixtures.ts';

const login = { mechanism: 'PLAIN', ...lab.users.alice } as const;

// The listener advertises closed ports, so a client that leaves the proxy reaches nothing, and logs it.
describe.concurrent.each([
  { client: 'kafkajs', followsLeaderHints: false },
  { client: 'kafka-python-2.0.2', followsLeaderHints: false },
  { client: 'confluent-kafka', followsLeaderHints: true },
  { client: 'java', followsLeaderHints: true },
] as const)('$client on three brokers', ({ client, followsLeaderHints }) => {
  test('cannot produce without Kaftap, and logs the address that it dialled', async () => {
    const running = await startClient(client, {
      bootstrap: lab.address('saslUnreachable'),
      login,
      action: { kind: 'produce', topic: await lab.createTopic(), count: 1 },
      timeoutMs: client === 'java' ? 8000 : 3000,
    });
    const result = await running.result;
    expect(result).toMatchObject({ ok: false, produced: 0 });
    expect(closedPortsIn(result.log, 'saslUnreachable')).not.toEqual([]);
  });

  test('gets every record when the leader moves mid-run, and never leaves the proxy', async ({ proxyTo }) => {
    const proxy = await proxyTo('saslUnreachable');
    const topic = await lab.createTopic('moving');
    const job = { bootstrap: proxy.address, login, timeoutMs: 60_000 };
    const [producer, consumer] = await Promise.all([
      startClient(client, { ...job, action: { kind: 'produce', topic, count: 40, pauseAfter: 20 } }),
      startClient(client, {
        ...job,
        action: { kind: 'consume', topic, count: 40, group: uniqueName('group') },
      }),
    ]);
    await Promise.all([producer.reached('paused'), consumer.reached('consumed')]);
    const leader = await lab.moveLeader(topic);
    producer.resume();

    const [produced, consumed] = await Promise.all([producer.result, consumer.result]);
    expect([produced.error, consumed.error]).toEqual([undefined, undefined]);
    expect(consumed.consumed).toEqual(recordValues(40));
    expect(closedPortsIn(produced.log + consumed.log, 'saslUnreachable')).toEqual([]);

    const capture = await proxy.stop();
    expectAllDecoded(capture);
    expect(capture.frames.flatMap(({ errors }) => errors)).toContain('NOT_LEADER_OR_FOLLOWER');
    if (!followsLeaderHints) return;
    const advertisedPort = Number(lab.routes('saslUnreachable')[leader - 1].split(/[:=]/)[1]);
    for (const api of ['Produce', 'Fetch']) {
      const hint = framesOf(capture, api, 'response').find(({ body }) => body.NodeEndpoints);
      expect(hint, api).toMatchObject({
        body: { NodeEndpoints: [{ NodeId: leader, Port: advertisedPort }] },
        labels: expect.arrayContaining(['addresses-rewritten']),
        changes: expect.arrayContaining([
          expect.objectContaining({ path: expect.stringContaining('NodeEndpoints') }),
        ]),
      });
    }
  });
});

test('clients are told the same three addresses, all of them Kaftap’s', async ({ proxyTo }) => {
  const proxy = await proxyTo('plaintext');
  const job = { bootstrap: proxy.address, action: { kind: 'metadata' } } as const;
  // kcat asks with Metadata, and Java with DescribeCluster.
  const [kcat, java] = await Promise.all([runClient('kcat', job), runClient('java', job)]);
  expect(new Set(kcat.brokers).size).toBe(3);
  expect(java.brokers.sort()).toEqual(kcat.brokers.sort());
  expect(kcat.brokers.filter((address) => lab.addresses('plaintext').includes(address))).toEqual([]);
  expect(framesOf(await proxy.stop(), 'DescribeCluster', 'response')[0].labels).toContain(
    'addresses-rewritten',
  );
});
