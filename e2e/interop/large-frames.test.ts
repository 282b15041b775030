import kafkajs from 'kafkajs';
import { describe, expect } from 'vitest';
import { startClient } from '../lab/clients/clients.ts';
import { uniqueName } from '../lab/lab.ts';
import { closedPortsIn, expectAllDecoded, framesOf, lab, test } from './fixtures.ts';

const values = (partition) =>
  Array.from({ length: 10 }, (_, index) => `${partition}-${index}-${'x'.repeat(50_000)}`);

async function produce(topic, partition) {
  const producer = new kafkajs.Kafka({
    brokers: lab.addresses('plaintext'),
    logLevel: kafkajs.logLevel.NOTHING,
  }).producer();
  await producer.connect();
  await producer.send({ topic, messages: values(partition).map((value) => ({ value, partition })) });
  await producer.disconnect();
}

// The listener advertises closed ports on 127.0.0.1, so a client that leaves the proxy reaches nothing, and logs it.
describe.concurrent.each([
  { client: 'java', host: '127.1', label: 'addresses-rewritten' },
  { client: 'java', host: '127.0.0.10', label: 'hint-hidden' },
  { client: 'confluent-kafka', host: '127.1', label: 'addresses-rewritten' },
  { client: 'confluent-kafka', host: '127.0.0.10', label: 'hint-hidden' },
] as const)('$client, told to dial $host', ({ client, host, label }) => {
  const listen = host === '127.1' ? '127.0.0.1' : host;

  test('follows a leader that moves during a streamed Fetch', async ({ proxyTo }) => {
    const proxy = await proxyTo('unreachable', [
      '--listen',
      `${listen}:0`,
      '--advertise-host',
      host,
      '--frames',
    ]);
    const topic = await lab.createTopic('streamed', { partitions: 2 });
    await lab.moveLeader(topic, 1, await lab.leader(topic, 0));
    // The Fetch waits for more than the first partition has, until the second one leaves its broker.
    const settings = {
      'fetch.min.bytes': 5_000_000,
      [client === 'java' ? 'fetch.max.wait.ms' : 'fetch.wait.max.ms']: 12_000,
    };
    const consumer = await startClient(client, {
      bootstrap: proxy.address,
      timeoutMs: 90_000,
      settings,
      action: { kind: 'consume', topic, count: 20, group: uniqueName('group') },
    });
    // librdkafka may start with a Fetch for only one of the two.
    for (const partition of [0, 1])
      await proxy.printed(new RegExp(`"api":"Fetch".*"Partition":${partition}`));
    await produce(topic, 0);
    await lab.moveLeader(topic, 1);
    await produce(topic, 1);

    const { error, consumed, log } = await consumer.result;
    expect(error).toBeUndefined();
    expect(consumed.sort()).toEqual([...values(0), ...values(1)]);
    expect(closedPortsIn(log, 'unreachable')).toEqual([]);
    const capture = await proxy.stop();
    expectAllDecoded(capture);
    const hint = framesOf(capture, 'Fetch', 'response').find(({ body }) => body.NodeEndpoints);
    expect(hint.size).toBeGreaterThan(500_000);
    expect(hint.labels).toEqual([label]);
  });
});
