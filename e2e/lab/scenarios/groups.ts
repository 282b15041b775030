// Consumer groups that go wrong.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Job } from './job.ts';
import type { ScenarioContext, Scenarios } from './scenario.ts';

type Consume = Extract<Job, { action: 'consume' }>;

/** Makes a topic with records in it. Returns the job of a consumer in a group of the same name. */
async function prepare({ lab, run }: ScenarioContext, partitions: number, records = 10): Promise<Consume> {
  const topic = await lab.createTopic('jobs', { partitions });
  await run(
    { action: 'produce', topic, partitions, count: partitions, recordsPerSend: records },
    { client: 'franz-go', direct: true },
  );
  return { action: 'consume', topic, group: topic, clientId: 'worker-1' };
}

export const GROUPS: Scenarios = {
  'consumer-idle': {
    clients: ['franz-go', 'sarama'],
    rules: ['consumer-idle'],
    together: true,
    async play(context) {
      const job = await prepare(context, 1);
      await (await context.start(job)).reached('consumed');
      await context.start({ ...job, clientId: 'worker-2' });
      await sleep(12_000);
    },
  },
  'slow-poll': {
    clients: ['aiokafka'],
    rules: ['poll-interval-exceeded'],
    async play(context) {
      const job = await prepare(context, 1);
      const worker = await context.start({ ...job, rebalanceTimeoutMs: 2000, handlerMs: 5000 });
      await worker.reached('assigned', 3);
    },
  },
  'slow-handler': {
    clients: ['kafkajs'],
    rules: ['session-timed-out'],
    async play(context) {
      // KafkaJS sends a heartbeat after each empty Fetch, so every broker must have records for it.
      const job = await prepare(context, 3);
      const worker = await context.start({ ...job, sessionTimeoutMs: 6000, handlerMs: 9000 });
      await worker.reached('assigned', 2);
    },
  },
  'frozen-member': {
    clients: ['franz-go', 'sarama'],
    rules: ['session-timed-out'],
    together: true,
    async play(context) {
      const job = { ...(await prepare(context, 4)), sessionTimeoutMs: 6000 };
      await (await context.start(job)).reached('consumed');
      const frozen = await context.start({ ...job, clientId: 'worker-2' });
      await frozen.reached('assigned');
      await sleep(3000);
      frozen.signal('SIGSTOP');
      await sleep(9000);
      frozen.signal('SIGCONT');
      await sleep(6000);
    },
  },
  'frozen-in-transaction': {
    clients: ['franz-go'],
    rules: ['session-timed-out'],
    async play(context) {
      const job = await prepare(context, 1);
      const frozen = await context.start({
        ...job,
        transactionalId: job.topic,
        sessionTimeoutMs: 6000,
        handlerMs: 1500,
      });
      await frozen.reached('consumed', 3);
      frozen.signal('SIGSTOP');
      await sleep(9000);
      frozen.signal('SIGCONT');
      await sleep(4000);
    },
  },
  'poison-record': {
    clients: ['kafkajs'],
    rules: ['consumer-stuck'],
    async play(context) {
      await (await context.start({ ...(await prepare(context, 1)), poisonOffset: 5 })).reached('consumed', 5);
      await sleep(12_000);
    },
  },
  'two-subscriptions': {
    clients: ['kafkajs'],
    rules: ['subscription-mismatch'],
    async play(context) {
      const [job, { topic }] = [await prepare(context, 2), await prepare(context, 2)];
      await (await context.start(job)).reached('consumed');
      await (await context.start({ ...job, topic, clientId: 'worker-2' })).reached('assigned');
      await sleep(8000);
    },
  },
  'crash-loop': {
    clients: ['franz-go', 'sarama'],
    rules: ['rebalance-loop'],
    together: true,
    async play(context) {
      const job = await prepare(context, 2);
      await (await context.start(job)).reached('consumed');
      for (let round = 0; round < 8; round++) {
        const passing = await context.start({ ...job, clientId: 'worker-2' });
        await passing.reached('assigned');
        await passing.stop();
        await sleep(1500);
      }
    },
  },
  'instance-id-twice': {
    clients: ['sarama', 'aiokafka'],
    rules: ['instance-id-duplicate'],
    together: true,
    async play(context) {
      const job = { ...(await prepare(context, 2)), instanceId: 'pod-0' };
      await (await context.start(job)).reached('consumed');
      await (await context.start({ ...job, clientId: 'worker-2' })).reached('assigned');
      await sleep(3000);
    },
  },
  'assignor-mismatch': {
    clients: ['franz-go', 'sarama'],
    rules: ['assignor-mismatch'],
    together: true,
    async play(context) {
      const job = await prepare(context, 2);
      await (await context.start({ ...job, assignor: 'range' })).reached('consumed');
      await context.start({ ...job, clientId: 'worker-2', assignor: 'sticky' });
      await sleep(3000);
    },
  },
  'commit-per-record': {
    clients: ['franz-go', 'aiokafka'],
    rules: ['commit-per-record'],
    together: true,
    async play(context) {
      await context.run({ ...(await prepare(context, 1, 300)), count: 300, commitPerRecord: true });
    },
  },
};
