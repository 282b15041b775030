import { statSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startLab } from '../lab/cluster.ts';
import { showCapture } from '../lab/kaftap-cli.ts';
import { startProcess } from '../lab/processes.ts';
import { MiB, startKaftap } from './rig.ts';

const RECORDS = 1_000_000;

// The lab is this test's own, and its listener advertises a closed port, so no record can go round Kaftap.
test('a million numbered records all arrive, once and in order, though the broker is killed on the way', async () => {
  const { lab, crashAndRestart, stop } = await startLab(1);
  onTestFinished(stop);
  const topic = await lab.createTopic();
  const kaftap = await startKaftap(lab.address('unreachable'), {
    args: ['--route', ...lab.routes('unreachable')],
  });
  const kcat = `kcat -E -b 127.0.0.1:${kaftap.port} -t ${topic} -X reconnect.backoff.max.ms=500`;
  const consumer = startProcess('sh', ['-c', `exec ${kcat} -C -o beginning -c ${RECORDS}`]);
  // Small batches keep the producer at work for seconds.
  const settings = '-X enable.idempotence=true -X batch.num.messages=200 -X message.timeout.ms=0';
  const producer = startProcess('sh', ['-c', `seq ${RECORDS} | ${kcat} -P ${settings}`]);
  onTestFinished(() => Promise.all([producer.stop(), consumer.stop()]));
  let produced = false;
  producer.ended.then(() => {
    produced = true;
  });

  await vi.waitUntil(() => statSync(kaftap.file).size > 2 * MiB, { timeout: 120_000, interval: 5 });
  expect(produced).toBe(false);
  await crashAndRestart();

  expect((await producer.ended).code).toBe(0);
  const numbers = (await consumer.ended).stdout.trimEnd().split('\n');
  expect(numbers.length).toBe(RECORDS);
  expect(numbers.findIndex((number, index) => Number(number) !== index + 1)).toBe(-1);
  expect((await kaftap.finish()).dropped).toBe(0);
  const { frames, closes } = await showCapture(kaftap.file);
  const firstLoss = closes.find(({ by }) => by === 'broker').connection;
  const lastProduce = frames.findLast(({ api }) => api === 'Produce');
  expect(lastProduce.connection).toBeGreaterThan(firstLoss);
});
