import { expect, test } from 'vitest';
import { importConfigs, registryAmong } from './import-config.ts';

const [url, BROKER] = ['https://registry.example', 'bootstrap.servers=b:9092\n'];
const basic = { url, user: 'me', secret: 'p:w' };

test.for([
  ['c.properties', `${BROKER}schema.registry.url=${url},https://other\nbasic.auth.user.info=me:p:w`, basic],
  ['c.properties', `${BROKER}schema.registry.url=https://me:p%3Aw@registry.example`, basic],
  ['c.properties', `${BROKER}schema.registry.url=${url}\nbearer.auth.token=t`, { url, secret: 't' }],
  ['c.properties', `${BROKER}schema.registry.url=${url}\nbasic.auth.user.info=me:\${UNSET}`, { url }],
  [
    'worker.properties',
    `${BROKER}value.converter=A\nvalue.converter.schema.registry.url=${url}\nvalue.converter.basic.auth.user.info=me:p:w`,
    basic,
  ],
  [
    'application.properties',
    `spring.kafka.bootstrap-servers=b:9092\nspring.kafka.producer.acks=1\nspring.kafka.consumer.properties.schema.registry.url=${url}`,
    { url },
  ],
  [
    'application.properties',
    `mp.messaging.incoming.orders.connector=smallrye-kafka\nkafka.${BROKER}mp.messaging.connector.smallrye-kafka.schema.registry.url=${url}`,
    { url },
  ],
  [
    'recipe.yml',
    `source:\n  config:\n    connection:\n      bootstrap: b:9092\n      schema_registry_url: ${url}\n      schema_registry_config:\n        basic.auth.user.info: "me:p:w"`,
    basic,
  ],
] as const)('takes the registry from %s', ([name, text, registry]) => {
  const configs = importConfigs({ name, bytes: Buffer.from(text), folder: undefined });
  expect(registryAmong(configs)).toEqual(registry);
});
