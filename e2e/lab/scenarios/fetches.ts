// Consumers that get no records, or not those that they asked for.
import { setTimeout as sleep } from 'node:timers/promises';
import { uniqueName } from '../lab.ts';
import type { ScenarioContext, Scenarios } from './scenario.ts';

const WRITER = { client: 'franz-go', direct: true } as const;
/** Longer than any wait that a healthy consumer is allowed. */
const WAIT_MS = 7000;

async function filledTopic({ lab, run }: ScenarioContext, prefix: string): Promise<string> {
  const topic = await lab.createTopic(prefix);
  await run({ action: 'produce', topic, count: 10 }, WRITER);
  return topic;
}

export const FETCHES: Scenarios = {
  'topic-missing': {
    clients: ['franz-go', 'sarama', 'kafkajs'],
    rules: ['topic-missing'],
    async play({ start, run, lab }) {
      const topic = await lab.createTopic('orders');
      await run({ action: 'produce', topic, clientId: 'writer' });
      const reader = await start({
        action: 'consume',
        topic: topic.replace('orders', 'ordres'),
        group: topic,
      });
      await Promise.race([reader.result, sleep(12_000)]);
      await reader.stop();
    },
  },

  'topic-auto-created': {
    clients: ['aiokafka', 'sarama'],
    rules: ['topic-auto-created'],
    async play({ start }) {
      const topic = uniqueName('ordres');
      const reader = await start({ action: 'consume', topic, group: topic, autoCreate: true });
      await reader.reached('assigned');
      await sleep(WAIT_MS);
      await reader.stop();
    },
  },

  'started-at-end': {
    clients: ['sarama', 'aiokafka', 'kafkajs', 'franz-go'],
    rules: ['started-at-end'],
    async play(context) {
      const topic = await filledTopic(context, 'history');
      const reader = await context.start({ action: 'consume', topic, group: topic, reset: 'latest' });
      await reader.reached('assigned');
      await sleep(WAIT_MS);
      await reader.stop();
    },
  },

  // The group's offset is 2 and the log starts at 6, as if retention had overtaken it.
  'offset-out-of-range': {
    clients: ['kafkajs', 'aiokafka', 'franz-go'],
    rules: ['offset-out-of-range'],
    async play(context) {
      const topic = await filledTopic(context, 'expired');
      await context.lab.withAdmin(async (admin) => {
        await admin.setOffsets({ groupId: topic, topic, partitions: [{ partition: 0, offset: '2' }] });
        await admin.deleteTopicRecords({ topic, partitions: [{ partition: 0, offset: '6' }] });
      });
      await context.run({ action: 'consume', topic, group: topic, count: 4 });
    },
  },

  'open-transaction': {
    clients: ['franz-go', 'sarama', 'kafkajs'],
    rules: ['open-transaction'],
    async play(context) {
      const topic = await filledTopic(context, 'ledger');
      const reader = await context.start({ action: 'consume', topic, group: topic, readCommitted: true });
      await reader.reached('consumed', 10);
      await context.run({ action: 'produce', topic, transactionalId: topic, holdMs: WAIT_MS }, WRITER);
      await reader.reached('consumed', 11);
      await reader.stop();
    },
  },

  'fetch-storm': {
    clients: ['aiokafka', 'sarama'],
    rules: ['request-storm'],
    async play({ lab, start }) {
      const topic = await lab.createTopic('busy');
      const reader = await start({ action: 'consume', topic, group: topic, maxWaitMs: 2 });
      await reader.reached('assigned');
      await sleep(WAIT_MS);
      await reader.stop();
    },
  },

  'metadata-storm': {
    clients: ['franz-go'],
    rules: ['request-storm'],
    async play({ lab, start }) {
      const topic = await lab.createTopic('polled');
      const reader = await start({ action: 'consume', topic, group: topic, metadataMaxAgeMs: 10 });
      await reader.reached('assigned');
      await sleep(WAIT_MS);
      await reader.stop();
    },
  },
};
