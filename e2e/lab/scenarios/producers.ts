import { setTimeout as sleep } from 'node:timers/promises';
import kafkajs from 'kafkajs';
import { type Lab, uniqueName } from '../lab.ts';
import { throughFaultyLink } from './faulty-link.ts';
import type { ScenarioContext, Scenarios } from './scenario.ts';

/** For a setting to reach every broker. */
const SPREAD_MS = 1500;

/** Changes these settings and keeps the others of the topic, or of the broker with that id. Returns the way to undo it. */
async function configure(
  lab: Lab,
  resource: string | number,
  settings: Record<string, string>,
): Promise<() => Promise<void>> {
  const { ConfigResourceTypes: types, ConfigSource: sources } = kafkajs;
  const name = String(resource);
  const [type, source] =
    typeof resource === 'string'
      ? [types.TOPIC, sources.TOPIC_CONFIG]
      : [types.BROKER, sources.DYNAMIC_BROKER_CONFIG];
  const { resources } = await lab.withAdmin((admin) =>
    admin.describeConfigs({ resources: [{ type, name }], includeSynonyms: false }),
  );
  const own = (resources[0]?.configEntries ?? []).filter(({ configSource }) => configSource === source);
  const before = Object.fromEntries(own.map(({ configName, configValue }) => [configName, configValue]));
  const set = async (all: Record<string, string>): Promise<void> => {
    const configEntries = Object.entries(all).map(([name, value]) => ({ name, value }));
    await lab.withAdmin((admin) =>
      admin.alterConfigs({ validateOnly: false, resources: [{ type, name, configEntries }] }),
    );
    await sleep(SPREAD_MS);
  };
  await set({ ...before, ...settings });
  return () => set(before);
}

async function topicWith(lab: Lab, settings: Record<string, string>): Promise<string> {
  const topic = await lab.createTopic('orders');
  await configure(lab, topic, settings);
  return topic;
}

async function alterQuota(lab: Lab, clientId: string, change: string[]): Promise<void> {
  const args = ['--bootstrap-server', lab.address('plaintext'), '--alter', '--client', clientId, ...change];
  const { code, stderr } = await lab.runTool('org.apache.kafka.tools.ConfigCommand', args);
  if (code !== 0) throw new Error(stderr);
}

const action = 'produce';
const SMALL = { 'max.message.bytes': '1000' };

/**
 * Plays with a topic that needs two in-sync replicas and has one. Kafka never asks for more replicas than there are,
 * so the second is added by a reassignment, and a throttle that applies to this topic alone keeps it from catching up.
 */
async function withLaggingReplica(
  { lab, run }: ScenarioContext,
  play: (topic: string, catchUp: () => Promise<void>) => Promise<unknown>,
): Promise<void> {
  const topic = await topicWith(lab, {
    'min.insync.replicas': '2',
    'follower.replication.throttled.replicas': '*',
  });
  await run({ action, topic, size: 900_000, count: 8 }, { client: 'franz-go', direct: true });
  const leader = await lab.leader(topic);
  const follower = (leader % 3) + 1;
  const catchUp = await configure(lab, follower, { 'follower.replication.throttled.rate': '1' });
  try {
    const partitionAssignment = [{ partition: 0, replicas: [leader, follower] }];
    await lab.withAdmin((admin) =>
      admin.alterPartitionReassignments({ topics: [{ topic, partitionAssignment }] }),
    );
    await sleep(SPREAD_MS);
    await play(topic, catchUp);
  } finally {
    await catchUp();
  }
}

async function sendFive({ lab, run }: ScenarioContext, idempotent: boolean): Promise<void> {
  await run({ action, topic: await lab.createTopic('orders'), count: 5, idempotent, pauseMs: 50 });
}

export const PRODUCERS: Scenarios = {
  'record-too-large': {
    clients: ['kafkajs', 'sarama'],
    rules: ['record-too-large'],
    together: true,
    async play({ lab, run }) {
      await run({ action, topic: await topicWith(lab, SMALL), size: 2000, count: 2 });
    },
  },
  'record-without-key': {
    clients: ['franz-go'],
    rules: ['record-rejected'],
    async play({ lab, run }) {
      await run({ action, topic: await topicWith(lab, { 'cleanup.policy': 'compact' }) });
    },
  },
  'timestamp-in-the-future': {
    clients: ['aiokafka'],
    rules: ['record-rejected'],
    async play({ lab, run }) {
      await run({ action, topic: await lab.createTopic('orders'), timestampMs: Date.now() + 86_400_000 });
    },
  },
  'not-enough-replicas': {
    clients: ['kafkajs'],
    rules: ['not-enough-replicas'],
    play: (context) => withLaggingReplica(context, (topic) => context.run({ action, topic, retries: 3 })),
  },
  'replicas-return': {
    clients: ['franz-go'],
    rules: ['not-enough-replicas'],
    play: (context) =>
      withLaggingReplica(context, async (topic, catchUp) => {
        const program = await context.start({ action, topic, retries: 100, idempotent: true });
        await sleep(3000);
        await catchUp();
        await program.result;
      }),
  },
  'producer-fenced': {
    clients: ['franz-go', 'kafkajs'],
    rules: ['producer-fenced'],
    together: true,
    async play({ lab, start, run }) {
      const job = {
        action,
        topic: await lab.createTopic('orders'),
        transactionalId: uniqueName('billing'),
      } as const;
      const old = await start({ ...job, clientId: 'billing-old', holdMs: 12_000 });
      await old.reached('sent');
      await run({ ...job, clientId: 'billing-new' }, { client: 'franz-go' });
      await old.result;
    },
  },
  'sequence-broken': {
    clients: ['franz-go', 'aiokafka'],
    rules: ['sequence-broken'],
    together: true,
    proxyArgs: (lab) => throughFaultyLink(lab, 'lose-write'),
    play: (context) => sendFive(context, true),
  },
  'acks0-write-lost': {
    clients: ['aiokafka', 'sarama'],
    rules: ['acks0-write-lost'],
    together: true,
    async play({ lab, run }) {
      await run({ action, topic: await topicWith(lab, SMALL), size: 2000, count: 4, acks: 0, pauseMs: 700 });
    },
  },
  'duplicate-write': {
    clients: ['kafkajs', 'sarama', 'franz-go'],
    rules: ['duplicate-write'],
    together: true,
    proxyArgs: (lab) => throughFaultyLink(lab, 'lose-response'),
    play: (context) => sendFive(context, false),
  },
  'idempotent-retry': {
    clients: ['franz-go'],
    rules: [],
    proxyArgs: (lab) => throughFaultyLink(lab, 'lose-response'),
    play: (context) => sendFive(context, true),
  },
  'quota-throttled': {
    clients: ['franz-go', 'aiokafka'],
    rules: ['quota-throttled'],
    async play({ lab, run }) {
      const [topic, clientId] = [await lab.createTopic('orders'), uniqueName('limited')];
      await alterQuota(lab, clientId, ['--add-config', 'producer_byte_rate=2000']);
      try {
        await run({ action, topic, clientId, size: 5000, count: 6 });
      } finally {
        await alterQuota(lab, clientId, ['--delete-config', 'producer_byte_rate']);
      }
    },
  },
  'slow-broker': {
    clients: ['sarama', 'aiokafka'],
    rules: ['slow-broker'],
    together: true,
    proxyArgs: (lab) => throughFaultyLink(lab, 'slow'),
    async play({ lab, run }) {
      await run({ action, topic: await lab.createTopic('orders'), count: 3 });
    },
  },
  'connection-dropped': {
    clients: ['kafkajs', 'franz-go'],
    rules: ['connection-dropped'],
    together: true,
    proxyArgs: (lab) => throughFaultyLink(lab, 'cut'),
    async play({ lab, start }) {
      await start({ action, topic: await lab.createTopic('orders'), retries: 100, retryBackoffMs: 1000 });
      await sleep(12_000);
    },
  },
  'client-per-message': {
    clients: ['kafkajs', 'sarama'],
    rules: ['client-per-message'],
    together: true,
    async play({ lab, run }) {
      await run({ action, topic: await lab.createTopic('orders'), count: 25, clientPerMessage: true });
    },
  },
  'tiny-batches': {
    clients: ['aiokafka', 'sarama'],
    rules: ['tiny-batches'],
    async play({ lab, run }) {
      await run({ action, topic: await lab.createTopic('orders'), count: 300 });
    },
  },
  'wrong-broker': {
    clients: ['sarama', 'kafkajs', 'franz-go'],
    rules: ['wrong-broker'],
    together: true,
    proxyArgs: (lab) =>
      [2, 3].flatMap((id) => ['--route', `${lab.address('plaintext', id)}=${lab.address('plaintext')}`]),
    async play({ lab, run }) {
      await run({
        action,
        topic: await lab.createTopic('orders', { partitions: 3 }),
        partitions: 3,
        count: 3,
        retries: 3,
      });
    },
  },
  'no-partitions': {
    clients: ['aiokafka', 'sarama'],
    rules: ['request-failed'],
    async play({ run }) {
      await run({ action: 'create', topic: uniqueName('orders'), partitions: 0 });
    },
  },
  // This stops a broker, and with it every transaction on the lab.
  'no-coordinator': {
    clients: ['franz-go'],
    rules: ['no-coordinator'],
    async play({ lab, start }) {
      const topic = await lab.createTopic('orders');
      const restore = await configure(lab, '__transaction_state', { 'min.insync.replicas': '3' });
      try {
        await lab.stopBroker(3);
        const program = await start({ action, topic, transactionalId: uniqueName('billing'), retries: 100 });
        await sleep(12_000);
        await program.stop('SIGKILL');
      } finally {
        // KafkaJS changes no setting while any topic lacks a leader.
        await lab.startBroker(3);
        await restore();
      }
    },
  },
};
