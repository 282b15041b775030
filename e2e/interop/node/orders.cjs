// A KafkaJS program that knows nothing of Kaftap. Arguments: its settings as JSON, a topic, and a count of rounds.
const net = require('node:net');
const tls = require('node:tls');
const { Kafka, logLevel, Partitioners } = require('kafkajs');

const [settings, topic, rounds] = process.argv.slice(2);
const { ownSocket, ...config } = JSON.parse(settings);
const kafka = new Kafka({
  logLevel: logLevel.NOTHING,
  connectionTimeout: 60_000,
  retry: { retries: topic ? 8 : 0 },
  socketFactory: ownSocket
    ? ({ host, port, ssl, onConnect }) =>
        tls.connect({ ...ssl, host, socket: net.connect(port, host) }, onConnect)
    : undefined,
  ...config,
});

async function flood(producer) {
  await new Promise((resolve) => {
    process.once('SIGUSR2', resolve);
    console.log('connected');
  });
  for (let round = 0; round < Number(rounds); round++)
    await producer.send({ topic, messages: [{ value: 'x'.repeat(900_000) }] });
  console.log('sent');
  await producer.disconnect();
}

async function exchange(producer) {
  await producer.send({ topic, messages: [{ value: 'first' }, { value: 'x'.repeat(900_000) }] });
  await producer.disconnect();
  const consumer = kafka.consumer({ groupId: `${topic}-${process.pid}`, maxWaitTimeInMs: 200 });
  await consumer.subscribe({ topic, fromBeginning: true });
  const lengths = new Set();
  await new Promise((resolve) =>
    consumer.run({
      eachMessage: async ({ message }) => lengths.add(message.value.length).size === 2 && resolve(),
    }),
  );
  await consumer.disconnect();
  console.log('read', [...lengths].sort());
}

/** Node appends to a key log in the background, so exiting at once could lose the keys. */
function fail() {
  if (process.getActiveResourcesInfo().includes('FSReqCallback')) setTimeout(fail, 5);
  else process.exit(3);
}

const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });
producer
  .connect()
  .then(() => (rounds ? flood(producer) : exchange(producer)))
  .catch((error) => {
    console.log(error.name);
    fail();
  });
