import { API } from '../protocol/api-keys.ts';
import { type ClientFamily, GENERIC, PASSWORD_MECHANISMS, switches } from './family.ts';
import { certificateComment } from './snippets.ts';

export const KAFKAJS: ClientFamily = {
  ...GENERIC,
  label: 'KafkaJS',
  knownAs: /^kafkajs$/,
  publicClientId: /^kafkajs$/,
  name: 'KafkaJS',
  bootstrap: '`brokers`',
  ...switches('`ssl`', '`sasl`'),
  mechanism: (name) => `\`sasl.mechanism: '${name.toLowerCase()}'\``,
  mechanisms: [...PASSWORD_MECHANISMS, 'OAUTHBEARER'],
  user: '`sasl.username`',
  password: '`sasl.password`',
  token: '`sasl.oauthBearerProvider`',
  extensions: 'the `extensions` that `sasl.oauthBearerProvider` returns',
  trust: '`ssl.ca`',
  certificate: '`ssl.cert` and `ssl.key`',
  tlsVersions: '`ssl.minVersion`, `ssl.maxVersion` and `ssl.ciphers`',
  noIdempotence: '`idempotent: false`',
  maxBatchSize: 'the `messages` of each `send`',
  allAcks: '`acks: -1` in `send`',
  idempotence: '`idempotent: true`',
  linger: 'the number of `messages` in each `send`',
  transactionalId: '`transactionalId`',
  transactionTimeout: '`transactionTimeout`',
  requestTimeout: '`requestTimeout`',
  fromStart: '`fromBeginning: true` in `subscribe`',
  offsetReset: '`fromBeginning`',
  noAutoCreate: '`allowAutoTopicCreation: false`',
  readUncommitted: '`readUncommitted: true`',
  fetchWait: '`maxWaitTimeInMs` to 500 ms or so, and `minBytes` to at least 1',
  metadataAge: '`metadataMaxAge`',
  group: {
    sessionTimeout: '`sessionTimeout`',
    rebalanceTimeout: '`rebalanceTimeout`',
    instanceId: 'instance id',
    assignors: '`partitionAssigners`',
    autoCommit: '`autoCommit: true` and `autoCommitInterval`',
    whySilent:
      'KafkaJS has no timer for heartbeats, so they can stop while `eachMessage` or `eachBatch` runs: call the `heartbeat()` that it passes during slow work.',
  },
  restampsRetries: true,
  onClose: 'Closed connection',
  opensLike: ([first]) => first?.apiKey === API.ApiVersions && first.version === 2,
  snippets: {
    address: (address) => `brokers: ['${address}']`,
    tls(listener) {
      const { listen, caFile, tls } = listener;
      const ssl = caFile ? `{ ca: fs.readFileSync(${JSON.stringify(caFile)}, "utf8") }` : String(tls);
      return [
        `brokers: [${JSON.stringify(listen)}],`,
        `ssl: ${ssl},`,
        certificateComment(listener, '//', 'ssl.cert and ssl.key'),
      ];
    },
  },
};
