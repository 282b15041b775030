// Usage: rdkafka-orders.cjs API TOPIC SETTINGS [HABIT TOKEN]. Produces a record, and prints how that went.
const [api, topic, json, habit, token] = process.argv.slice(2);
const settings = { ...JSON.parse(json), log_level: 0 };

let calls = 0;

async function oauthBearerProvider() {
  // Without a token, the client would go on trying for half a minute.
  if (habit !== 'works' && ++calls === 1) setTimeout(() => process.kill(process.pid, 'SIGKILL'), 2000);
  if (habit === 'throws') throw new Error(`the provider refused ${token}`);
  const lifetime = (Date.now() + 3_600_000) / (habit === 'seconds' ? 1000 : 1);
  return { value: token, principal: 'alice', lifetime: Math.round(lifetime) };
}

async function withPromises() {
  const { Kafka, logLevel } = require('@confluentinc/kafka-javascript').KafkaJS;
  const sasl = habit && { sasl: { mechanism: 'oauthbearer', oauthBearerProvider } };
  const brokers = [settings['bootstrap.servers']];
  const kafka = new Kafka({ ...settings, kafkaJS: { brokers, logLevel: logLevel.NOTHING, ...sasl } });
  const producer = kafka.producer();
  await producer.connect();
  await producer.send({ topic, messages: [{ value: 'order' }] });
  const admin = producer.dependentAdmin();
  await admin.connect();
  console.log('listed', (await admin.listTopics()).includes(topic));
  await admin.disconnect();
  await producer.disconnect();
}

function withCallbacks() {
  const { HighLevelProducer } = require(api);
  const producer = new HighLevelProducer(settings);
  return new Promise((resolve, reject) => {
    producer.on('event.error', reject);
    producer.connect({}, (error) => {
      if (error) return reject(error);
      producer.produce(topic, 0, Buffer.from('order'), null, Date.now(), (failure) =>
        failure ? reject(failure) : producer.disconnect(resolve),
      );
    });
  });
}

(api === 'promises' ? withPromises() : withCallbacks()).then(
  () => console.log('delivered', settings['bootstrap.servers']),
  (error) => {
    console.log('failed:', error.code);
    // An exit would wait for librdkafka's own attempt to connect.
    process.kill(process.pid, 'SIGKILL');
  },
);
