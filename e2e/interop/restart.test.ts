// Clients that are running when Kaftap is killed go on through the next one.
import { expect, onTestFinished } from 'vitest';
import { CLIENT_NAMES, recordValues, runClient, startClient } from '../lab/clients/clients.ts';
import { startProxy } from '../lab/kaftap-cli.ts';
import { uniqueName } from '../lab/lab.ts';
import { freePort } from '../lab/ports.ts';
import { lab, test } from './fixtures.ts';

const COUNT = 12;
const login = { mechanism: 'PLAIN', ...lab.users.alice } as const;
// kcat cannot pause a producer, so it consumes what KafkaJS produces.
const PRODUCERS = CLIENT_NAMES.filter((name) => name !== 'kcat');

test('every client carries on after Kaftap is killed and started again', { timeout: 180_000 }, async () => {
  const bootstrap = `127.0.0.1:${await freePort()}`;
  // The listener advertises closed ports, so no client can get round Kaftap.
  const start = async () => {
    const routes = lab.routes('saslUnreachable').flatMap((route) => ['--route', route]);
    const proxy = await startProxy(lab.address('saslUnreachable'), ['--listen', bootstrap, ...routes]);
    onTestFinished(proxy.dispose);
    return proxy;
  };
  const served = (proxy) =>
    Promise.all(
      [1, 2, 3].map((id) => proxy.printed(new RegExp(`broker ${id} \\S+ is served on \\S+(?=\\s)`))),
    );
  const first = await start();
  const job = { bootstrap, login, timeoutMs: 90_000 };
  const topics = await Promise.all(PRODUCERS.map(() => lab.createTopic('restart', { partitions: 3 })));
  const consume = { kind: 'consume', topic: topics[0], count: COUNT, group: uniqueName('group') } as const;
  const producers = await Promise.all(
    PRODUCERS.map((name, at) =>
      startClient(name, {
        ...job,
        action: { kind: 'produce', topic: topics[at], count: COUNT, pauseAfter: COUNT / 2 },
      }),
    ),
  );
  const consumer = await startClient('kcat', { ...job, action: { ...consume, outlastOutage: true } });
  onTestFinished(async () => void (await Promise.all([...producers, consumer].map((each) => each.stop()))));
  await Promise.all(producers.map((producer) => producer.reached('paused')));
  await first.printed(/"api":"OffsetFetch"/);
  const before = await served(first);

  await first.dispose();
  const second = await start();
  expect(await served(second)).toEqual(before);
  for (const producer of producers) producer.resume();

  const results = await Promise.all(producers.map(({ result }) => result));
  expect(results.map(({ error, produced }, at) => [PRODUCERS[at], error, produced])).toEqual(
    PRODUCERS.map((name) => [name, undefined, COUNT]),
  );
  const { error, consumed } = await consumer.result;
  expect(error).toBeUndefined();
  expect(consumed.toSorted()).toEqual(recordValues(COUNT).toSorted());
});

test('SASL_SSL:// asks for TLS, and each --target counts', async () => {
  const proxy = await startProxy(`SASL_SSL://${lab.address('saslSsl')}`, [
    ...['--target', `SASL_SSL://127.0.0.1:${await freePort()}`, '--listen', '127.0.0.1:0'],
  ]);
  onTestFinished(proxy.dispose);
  await runClient('kcat', { bootstrap: proxy.address, login, action: { kind: 'metadata' }, timeoutMs: 2000 });
  // Only a TLS handshake with the first target can show that the lab's CA is not trusted.
  await proxy.printed(/"type":"tls".*"cause":"untrusted"/);
});
