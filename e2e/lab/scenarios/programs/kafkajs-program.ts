// Does a job (see job.ts) with KafkaJS.
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import kafkajs, { type Producer, type ProducerRecord, type Transaction } from 'kafkajs';
import type { ProgramInput } from '../job.ts';

const job: ProgramInput = JSON.parse(await text(process.stdin));
const stopping = new AbortController();
process.on('SIGTERM', () => stopping.abort());
const retry = { retries: job.retries, initialRetryTime: job.retryBackoffMs, maxRetryTime: 2000 };
const kafka = new kafkajs.Kafka({
  clientId: job.clientId,
  brokers: [job.bootstrap],
  connectionTimeout: 10_000,
  requestTimeout: job.requestTimeoutMs,
  logLevel: kafkajs.logLevel.NOTHING,
  retry,
});
const metadata = { allowAutoTopicCreation: job.autoCreate, metadataMaxAge: job.metadataMaxAgeMs };

const report = (error: unknown): void => console.log(`error ${error}`);
const pause = (ms: number): Promise<void> =>
  sleep(ms, undefined, { signal: stopping.signal }).catch(() => {});

function end(transaction: Transaction, index: number): Promise<void> {
  return job.endings[index % job.endings.length] === 'abort' ? transaction.abort() : transaction.commit();
}

async function send(producer: Producer, index: number): Promise<void> {
  const message = {
    key: job.key || null,
    value: 'x'.repeat(job.size),
    partition: index % job.partitions,
    timestamp: String(job.timestampMs || Date.now()),
  };
  const record: ProducerRecord = {
    topic: job.topic,
    acks: job.acks,
    messages: Array(job.recordsPerSend).fill(message),
  };
  const transaction = job.transactionalId ? await producer.transaction() : undefined;
  await (transaction ?? producer).send(record);
  console.log('sent');
  if (transaction) {
    await pause(job.holdMs);
    await end(transaction, index);
  }
  console.log('produced');
}

async function produce(): Promise<void> {
  let producer: Producer | undefined;
  for (let index = 0; index < job.count && !stopping.signal.aborted; index++) {
    producer ??= kafka.producer({
      ...metadata,
      createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
      idempotent: job.idempotent || job.transactionalId !== '',
      transactionalId: job.transactionalId || undefined,
      retry,
    });
    if (index === 0 || job.clientPerMessage) await producer.connect();
    await send(producer, index).catch(report);
    if (job.clientPerMessage) {
      await producer.disconnect();
      producer = undefined;
    }
    if (job.pauseMs) await pause(job.pauseMs);
  }
  await producer?.disconnect();
}

async function consume(): Promise<void> {
  if (job.assignor !== 'roundrobin' || job.instanceId)
    throw new Error('KafkaJS has only the roundrobin assignor, and no instance id');
  const stopped = once(stopping.signal, 'abort');
  const consumer = kafka.consumer({
    ...metadata,
    groupId: job.group,
    readUncommitted: !job.readCommitted,
    sessionTimeout: job.sessionTimeoutMs,
    rebalanceTimeout: job.rebalanceTimeoutMs,
    heartbeatInterval: job.heartbeatMs,
    maxWaitTimeInMs: job.maxWaitMs,
    retry,
  });
  consumer.on(consumer.events.GROUP_JOIN, () => console.log('assigned'));
  consumer.on(consumer.events.CRASH, ({ payload }) => report(payload.error));
  await consumer.connect();
  await consumer.subscribe({ topic: job.topic, fromBeginning: job.reset === 'earliest' });
  const { transactionalId, group: consumerGroupId } = job;
  const createPartitioner = kafkajs.Partitioners.DefaultPartitioner;
  const producer = transactionalId
    ? kafka.producer({ transactionalId, idempotent: true, createPartitioner })
    : undefined;
  await producer?.connect();
  let consumed = 0;
  await consumer.run({
    autoCommit: !producer,
    autoCommitThreshold: job.commitPerRecord ? 1 : null,
    eachMessage: async ({ topic, partition, message }) => {
      if (stopping.signal.aborted) return;
      if (Number(message.offset) === job.poisonOffset) throw new Error('This record cannot be handled');
      console.log('consumed');
      if (job.handlerMs) await pause(job.handlerMs);
      if (producer) {
        const transaction = await producer.transaction();
        const partitions = [{ partition, offset: String(Number(message.offset) + 1) }];
        await transaction.sendOffsets({ consumerGroupId, topics: [{ topic, partitions }] });
        await end(transaction, consumed);
      }
      if (++consumed === job.count) stopping.abort();
    },
  });
  await stopped;
  await consumer.disconnect();
  await producer?.disconnect();
}

async function create(): Promise<void> {
  const admin = kafka.admin();
  await admin.connect();
  const topics = [{ topic: job.topic, numPartitions: job.partitions, replicationFactor: 1 }];
  await admin.createTopics({ topics, waitForLeaders: false });
  await admin.disconnect();
}

await { produce, consume, create }[job.action]().catch(report);
// A client that failed may leave its sockets open.
process.stdout.write('', () => process.exit());
