import { existsSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import kafkajs, { type KafkaConfig } from 'kafkajs';
import { type Action, type DriverInput, recordValues } from '../job.ts';

const input: DriverInput & { settings: KafkaConfig } = JSON.parse(await text(process.stdin));
const { token, timeoutMs } = input;
let logins = 0;

const kafka = new kafkajs.Kafka({
  connectionTimeout: timeoutMs,
  requestTimeout: timeoutMs,
  // KafkaJS counts tries, not time; the waits between them double.
  retry: { initialRetryTime: 100, retries: Math.max(0, Math.floor(Math.log2(timeoutMs / 500))) },
  // The default is longer than the lab's short sessions: KafkaJS would log in again at once and be refused.
  reauthenticationThreshold: 1000,
  logLevel: kafkajs.logLevel.ERROR,
  ...input.settings,
  ...(token && {
    sasl: {
      mechanism: 'oauthbearer',
      oauthBearerProvider: async () => ({
        ...token,
        value: (logins++ % 2 === 1 && token.other) || token.value,
      }),
    },
  }),
});

async function produce({ topic, count, pauseAfter }: Action & { kind: 'produce' }): Promise<void> {
  const { None, GZIP, Snappy, LZ4, ZSTD } = kafkajs.CompressionTypes;
  const compression = { none: None, gzip: GZIP, snappy: Snappy, lz4: LZ4, zstd: ZSTD }[
    input.compression ?? 'none'
  ];
  const producer = kafka.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner });
  await producer.connect();
  for (const [index, value] of recordValues(count).entries()) {
    if (index === pauseAfter) {
      console.log('paused');
      while (!existsSync(input.resumeFile)) await sleep(50);
    }
    await producer.send({ topic, compression, messages: [{ key: `key-${index}`, value }] });
    console.log('produced');
  }
  await producer.disconnect();
}

async function consume({ topic, group, count }: Action & { kind: 'consume' }): Promise<void> {
  const consumer = kafka.consumer({ groupId: group, maxWaitTimeInMs: 200 });
  await consumer.connect();
  await consumer.subscribe({ topic, fromBeginning: true });
  const seen = new Set<string>();
  await new Promise<void>((resolve, reject) => {
    setTimeout(() => reject(new Error(`Read ${seen.size} of ${count} records`)), timeoutMs);
    consumer.on(consumer.events.CRASH, ({ payload }) => payload.restart || reject(payload.error));
    const eachMessage = async ({ message }: kafkajs.EachMessagePayload): Promise<void> => {
      console.log(`consumed ${message.value}`);
      if (seen.add(String(message.value)).size >= count) resolve();
    };
    consumer.run({ eachMessage }).catch(reject);
  });
  await consumer.disconnect();
}

async function askForMetadata(durationMs: number): Promise<void> {
  const admin = kafka.admin();
  await admin.connect();
  for (const { host, port } of (await admin.describeCluster()).brokers) console.log(`broker ${host}:${port}`);
  for (const end = Date.now() + durationMs; Date.now() < end; ) {
    await sleep(500);
    await admin.describeCluster();
  }
  await admin.disconnect();
}

try {
  for (const action of input.actions) {
    if (action.kind === 'produce') await produce(action);
    else if (action.kind === 'consume') await consume(action);
    else await askForMetadata(action.kind === 'hold' ? action.durationMs : 0);
  }
} catch (error) {
  console.log(`error ${String(error).replaceAll('\n', ' ')}`);
  process.exitCode = 1;
}
// KafkaJS leaves timers and sockets behind after a failure.
process.stdout.write('', () => process.exit());
