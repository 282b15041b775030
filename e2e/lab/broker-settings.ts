import { join } from 'node:path';
import type { Broker, LabDescription } from './description.ts';
import { LISTENERS, type Listener, type Mechanism } from './listeners.ts';
import { OAUTH_CLIENTS } from './oauth-server.ts';
import { LOOPBACK } from './ports.ts';
import { USERS } from './users.ts';

type Settings = Record<string, string | number | boolean>;

const SECURITY = 'org.apache.kafka.common.security';
const FULL_USERS = [USERS.alice, USERS.bob, USERS.guest];

// ANONYMOUS is among them because brokers and controller talk in plaintext.
const SUPER_USERS = [
  ...['ANONYMOUS', 'CN=alice', USERS.alice.username, USERS.bob.username, USERS.scram256Only.username],
  ...[OAUTH_CLIENTS.service.id, OAUTH_CLIENTS.shortLived.id],
];

/** Arguments of `kafka-storage format` that create the SCRAM users. */
export const SCRAM_ARGUMENTS = [
  ...[...FULL_USERS, USERS.scram256Only].map((user) => ({ hash: 256, ...user })),
  ...FULL_USERS.map((user) => ({ hash: 512, ...user })),
].flatMap(({ hash, username, password }) => [
  '-S',
  `SCRAM-SHA-${hash}=[name=${username},password=${password}]`,
]);

/** The `server.properties` of one broker. */
export function brokerSettings(lab: LabDescription, broker: Broker): Settings {
  const isController = broker.id === 1;
  const listeners = broker.listeners.map((each) => ({ ...each, label: each.name.toUpperCase() }));
  const replicas = lab.brokers.length;
  return {
    'process.roles': isController ? 'broker,controller' : 'broker',
    'node.id': broker.id,
    'log.dirs': join(lab.directory, `data-${broker.id}`),
    'controller.quorum.voters': `1@${lab.controller}`,
    'controller.listener.names': 'CONTROLLER',
    'inter.broker.listener.name': 'PLAINTEXT',
    listeners: [
      ...listeners.map(({ label, address }) => `${label}://${address.replace('localhost', LOOPBACK)}`),
      ...(isController ? [`CONTROLLER://${lab.controller}`] : []),
    ].join(),
    'advertised.listeners': listeners.map(({ label, advertised }) => `${label}://${advertised}`).join(),
    'listener.security.protocol.map': [
      ...listeners.map(({ label, name }) => `${label}:${LISTENERS[name].protocol}`),
      'CONTROLLER:PLAINTEXT',
    ].join(),
    ...Object.fromEntries(
      listeners.flatMap(({ name }) =>
        Object.entries(listenerSettings(lab, LISTENERS[name])).map(([key, value]) => [
          `listener.name.${name.toLowerCase()}.${key}`,
          value,
        ]),
      ),
    ),
    'sasl.kerberos.service.name': lab.kerberos.serviceName,
    'delegation.token.secret.key': 'lab-token-secret',
    'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
    'super.users': SUPER_USERS.map((name) => `User:${name}`).join(';'),

    'offsets.topic.num.partitions': 3,
    'offsets.topic.replication.factor': replicas,
    'transaction.state.log.num.partitions': 1,
    'transaction.state.log.replication.factor': replicas,
    'transaction.state.log.min.isr': 1,
    'share.coordinator.state.topic.num.partitions': 1,
    'share.coordinator.state.topic.replication.factor': replicas,
    'share.coordinator.state.topic.min.isr': 1,
    'group.initial.rebalance.delay.ms': 0,
    'group.consumer.min.heartbeat.interval.ms': 500,
    'group.consumer.heartbeat.interval.ms': 500,
    'group.share.min.heartbeat.interval.ms': 500,
    'group.share.heartbeat.interval.ms': 500,
    'replica.fetch.backoff.ms': 100,

    'num.network.threads': 1,
    'num.io.threads': 2,
    'background.threads': 2,
    'group.coordinator.threads': 1,
    'log.cleaner.dedupe.buffer.size': 2 ** 21,
    'log.index.size.max.bytes': 2 ** 18,
    // A busy machine must not get its brokers fenced, yet a restarted broker waits out its old session.
    'broker.heartbeat.interval.ms': 1000,
    'broker.session.timeout.ms': 10_000,
  };
}

function listenerSettings(lab: LabDescription, listener: Listener): Settings {
  const { certificates } = lab;
  const settings: Settings = { ...listener.settings };
  if (listener.protocol.endsWith('SSL')) {
    settings['ssl.keystore.location'] = certificates[listener.certificate ?? 'broker'].jks;
    settings['ssl.keystore.password'] = certificates.password;
    settings['ssl.truststore.location'] = certificates.ca.jks;
    settings['ssl.truststore.password'] = certificates.password;
  }
  for (const mechanism of listener.mechanisms ?? []) {
    settings['sasl.enabled.mechanisms'] = String(listener.mechanisms);
    settings[`${mechanism.toLowerCase()}.sasl.jaas.config`] = `${loginModule(lab, mechanism)};`;
  }
  if (listener.signedTokens) {
    settings['oauthbearer.sasl.server.callback.handler.class'] =
      `${SECURITY}.oauthbearer.OAuthBearerValidatorCallbackHandler`;
    settings['sasl.oauthbearer.jwks.endpoint.url'] = lab.oauth.jwksEndpoint;
    settings['sasl.oauthbearer.expected.issuer'] = lab.oauth.issuer;
    settings['sasl.oauthbearer.expected.audience'] = lab.oauth.audience;
    settings['sasl.oauthbearer.clock.skew.seconds'] = 0;
  }
  return settings;
}

function loginModule(lab: LabDescription, mechanism: Mechanism): string {
  switch (mechanism) {
    case 'PLAIN': {
      const users = FULL_USERS.map(({ username, password }) => `user_${username}="${password}"`);
      return `${SECURITY}.plain.PlainLoginModule required ${users.join(' ')}`;
    }
    case 'SCRAM-SHA-256':
    case 'SCRAM-SHA-512':
      return `${SECURITY}.scram.ScramLoginModule required`;
    case 'OAUTHBEARER':
      return `${SECURITY}.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker"`;
    case 'GSSAPI': {
      const { keytab, principal } = lab.kerberos.broker;
      const options = `useKeyTab=true storeKey=true isInitiator=false keyTab="${keytab}" principal="${principal}"`;
      return `com.sun.security.auth.module.Krb5LoginModule required ${options}`;
    }
  }
}
