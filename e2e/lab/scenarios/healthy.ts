// What well-behaved applications do every day. None of it may give a finding.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Lab, uniqueName } from '../lab.ts';
import type { Job } from './job.ts';
import { CLIENTS, type Client, type RunningProgram } from './program.ts';
import type { Scenario, ScenarioContext, Scenarios } from './scenario.ts';

type Consume = Extract<Job, { action: 'consume' }>;

function healthy(play: Scenario['play'], clients: readonly Client[] = CLIENTS): Scenario {
  return { clients, rules: [], together: true, play };
}

function consumer(topic: string, settings: Partial<Consume> = {}): Consume {
  return { action: 'consume', topic, group: topic, ...settings };
}

async function stopCleanly(program: RunningProgram): Promise<void> {
  assert.deepEqual((await program.stop()).errors, []);
}

/** Produces and consumes while `disturb` runs, and until records flow again after it. */
async function flowDuring(
  { start }: ScenarioContext,
  topic: string,
  partitions: number,
  disturb: () => Promise<unknown>,
): Promise<void> {
  const reader = await start(consumer(topic));
  const writer = await start({
    action: 'produce',
    topic,
    partitions,
    count: 1000,
    pauseMs: 700,
    retries: 60,
  });
  await reader.reached('consumed', partitions);
  await disturb();
  await sleep(7000);
  const { produced, errors } = await writer.stop();
  assert.deepEqual(errors, []);
  await reader.reached('consumed', produced);
  await reader.stop();
}

/** Grows a group from one member to three and back, under a flow of records. */
function scale(assignorOf: (client: Client) => Consume['assignor']): Scenario['play'] {
  return async ({ lab, client, start }) => {
    const topic = await lab.createTopic('scale', { partitions: 3 });
    await start(
      { action: 'produce', topic, partitions: 3, count: 1000, pauseMs: 500 },
      { client: 'franz-go', direct: true },
    );
    const members: RunningProgram[] = [];
    for (const clientId of ['worker-1', 'worker-2', 'worker-3']) {
      const member = await start(consumer(topic, { clientId, assignor: assignorOf(client) }));
      await member.reached('consumed');
      members.push(member);
    }
    for (const member of members.reverse()) {
      await sleep(3000);
      await member.stop();
    }
  };
}

/** Each client's run calls the result. The brokers restart once, when all have called. */
function sharedRestart(): (lab: Lab) => Promise<void> {
  const waiting: ((restart: Promise<void>) => void)[] = [];
  const restart = async (lab: Lab): Promise<void> => {
    for (const id of [2, 3] as const) {
      await lab.stopBroker(id).finally(() => lab.startBroker(id));
      await sleep(3000);
    }
    await lab.waitUntilReady();
  };
  return (lab) =>
    new Promise((resolve) => {
      if (waiting.push(resolve) < CLIENTS.length) return;
      const restarted = restart(lab);
      for (const release of waiting) release(restarted);
    });
}

const restartBrokers = sharedRestart();

export const HEALTHY: Scenarios = {
  'healthy-broker-restart': healthy(async (context) => {
    const topic = await context.lab.createTopic('restart', { partitions: 3, replicas: 3 });
    await flowDuring(context, topic, 3, () => restartBrokers(context.lab));
  }),

  'healthy-member-restart': healthy(async ({ lab, start }) => {
    const topic = await lab.createTopic('deploy', { partitions: 2 });
    await start(
      { action: 'produce', topic, partitions: 2, count: 1000, pauseMs: 500 },
      { client: 'franz-go', direct: true },
    );
    const members: RunningProgram[] = [];
    // All members have the client's default id, as the replicas of one service do.
    for (let started = 0; started < 5; started++) {
      if (members.length === 2) await members.shift()?.stop();
      const member = await start(consumer(topic));
      await member.reached('consumed');
      members.push(member);
    }
    await Promise.all(members.map((member) => member.stop()));
  }),

  // aiokafka and KafkaJS have no cooperative assignor, so theirs is an eager rebalance.
  'healthy-scale': healthy(
    scale((client) => (client === 'franz-go' || client === 'sarama' ? 'cooperative-sticky' : 'roundrobin')),
  ),
  'healthy-scale-kip-848': healthy(
    scale(() => 'kip-848'),
    ['franz-go'],
  ),

  'healthy-empty-topic': healthy(async ({ lab, start }) => {
    const reader = await start(
      consumer(await lab.createTopic('empty', { partitions: 2 }), { reset: 'latest' }),
    );
    await reader.reached('assigned');
    await sleep(12_000);
    await stopCleanly(reader);
  }),

  'healthy-transactions': healthy(async ({ lab, start, run }) => {
    const topic = await lab.createTopic('payments');
    const reader = await start(consumer(topic, { readCommitted: true }));
    await reader.reached('assigned');
    const written = await run({
      action: 'produce',
      topic,
      count: 9,
      transactionalId: topic,
      endings: ['commit', 'abort'],
      holdMs: 200,
    });
    assert.deepEqual(written.errors, []);
    await reader.reached('consumed', 5);
    // The next instance takes over the transactional id, and its only transaction is aborted.
    await run({ action: 'produce', topic, transactionalId: topic, endings: ['abort'] });
    await sleep(6000);
    assert.equal((await reader.stop()).consumed, 5);
  }),

  'healthy-exactly-once': healthy(
    async ({ lab, run }) => {
      const topic = await lab.createTopic('orders');
      await run({ action: 'produce', topic, count: 5 }, { direct: true });
      const endings: Consume['endings'] = ['commit', 'commit', 'abort'];
      const { errors } = await run(
        consumer(topic, { count: 3, transactionalId: topic, endings, handlerMs: 300 }),
      );
      assert.deepEqual(errors, []);
    },
    ['kafkajs', 'franz-go'],
  ),

  'healthy-create-if-missing': healthy(async ({ run }) => {
    const topic = uniqueName('created');
    for (let starts = 0; starts < 2; starts++) {
      assert.deepEqual((await run({ action: 'create', topic })).errors, []);
      assert.equal((await run({ action: 'produce', topic, count: 2 })).produced, 2);
    }
    assert.equal((await run(consumer(topic, { count: 4 }))).consumed, 4);
  }),

  'healthy-leader-move': healthy(async (context) => {
    const topic = await context.lab.createTopic('moved');
    await flowDuring(context, topic, 1, () => context.lab.moveLeader(topic));
  }),

  'healthy-trickle': healthy(async ({ lab, start, run }) => {
    const topic = await lab.createTopic('trickle');
    const reader = await start(consumer(topic, { commitPerRecord: true, maxWaitMs: 5000 }));
    await reader.reached('assigned');
    await run({ action: 'produce', topic, count: 15, pauseMs: 1000, idempotent: true });
    await reader.reached('consumed', 15);
    await stopCleanly(reader);
  }),
};
