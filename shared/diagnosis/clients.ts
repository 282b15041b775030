// Which library a client is, and what that library calls its settings.
import { printable } from '../format.ts';
import { API } from '../protocol/api-keys.ts';
import type { Story } from './story.ts';

type SecurityProtocol = 'PLAINTEXT' | 'SSL' | 'SASL_PLAINTEXT' | 'SASL_SSL';

/** Each phrase fits after a verb such as "check". */
export interface Dialect {
  name: string;
  bootstrap: string;
  /** How to choose a security protocol, as an order. */
  protocol(protocol: SecurityProtocol): string;
  mechanism(name: string): string;
  user: string;
  password: string;
  token: string;
  extensions: string;
  trust: string;
  certificate: string;
  tlsVersions: string;
  kerberosService: string;
  noIdempotence: string;
  /** What fixes the client to old request versions. */
  pinnedVersion: string;
  /** What the client prints when the broker just closes. */
  onClose?: string;
}

const GENERIC: Dialect = {
  name: 'the client',
  bootstrap: '`bootstrap.servers`',
  protocol: (protocol) => `set \`security.protocol=${protocol}\``,
  mechanism: (name) => `\`sasl.mechanism=${name}\``,
  user: "the client's SASL user name",
  password: "the client's SASL password",
  token: "the client's token callback",
  extensions: "the client's SASL extensions",
  trust:
    "the client's trusted CAs (Java: `ssl.truststore.location`; librdkafka: `ssl.ca.location`; kafka-python: `ssl_cafile`; aiokafka: `ssl_context`; KafkaJS: `ssl.ca`)",
  certificate:
    "the client's certificate (Java: `ssl.keystore.location`; librdkafka: `ssl.certificate.location`; kafka-python: `ssl_certfile`; aiokafka: `ssl_context`; KafkaJS: `ssl.cert`)",
  tlsVersions: "the client's TLS versions and ciphers",
  kerberosService: '`sasl.kerberos.service.name`',
  noIdempotence: '`enable.idempotence=false`',
  pinnedVersion: 'any setting that fixes the broker version',
};

const JAVA: Dialect = {
  ...GENERIC,
  name: 'the Java client',
  user: '`username` in `sasl.jaas.config`',
  password: '`password` in `sasl.jaas.config`',
  token: '`sasl.login.callback.handler.class` and its `sasl.oauthbearer.*` settings',
  extensions: 'the `extension_NAME` options in `sasl.jaas.config`',
  trust: '`ssl.truststore.location`',
  certificate: '`ssl.keystore.location`',
  tlsVersions: '`ssl.enabled.protocols` and `ssl.cipher.suites`',
  onClose: 'Bootstrap broker disconnected',
};

const LIBRDKAFKA: Dialect = {
  ...GENERIC,
  name: 'librdkafka',
  user: '`sasl.username`',
  password: '`sasl.password`',
  token: '`oauth_cb` or the `sasl.oauthbearer.*` settings',
  extensions: '`sasl.oauthbearer.extensions`, or those that `oauth_cb` returns',
  trust: '`ssl.ca.location`',
  certificate: '`ssl.certificate.location` and `ssl.key.location`',
  tlsVersions: '`ssl.cipher.suites` and the OpenSSL that librdkafka was built with',
  pinnedVersion: '`api.version.request=false` and `broker.version.fallback`',
  onClose: 'Disconnected',
};

const KAFKA_PYTHON: Dialect = {
  name: 'kafka-python',
  bootstrap: '`bootstrap_servers`',
  protocol: (protocol) => `set \`security_protocol="${protocol}"\``,
  mechanism: (name) => `\`sasl_mechanism="${name}"\``,
  user: '`sasl_plain_username`',
  password: '`sasl_plain_password`',
  token: '`sasl_oauth_token_provider`',
  extensions: '`extensions()` of `sasl_oauth_token_provider`',
  trust: '`ssl_cafile`',
  certificate: '`ssl_certfile` and `ssl_keyfile`',
  tlsVersions: '`ssl_context` and `ssl_ciphers`',
  kerberosService: '`sasl_kerberos_service_name`',
  noIdempotence: '`enable_idempotence=False`',
  pinnedVersion: '`api_version`',
  onClose: 'NoBrokersAvailable',
};

const AIOKAFKA: Dialect = {
  ...KAFKA_PYTHON,
  name: 'aiokafka',
  trust: '`cafile` of `ssl_context`',
  certificate: '`certfile` and `keyfile` of `ssl_context`',
  tlsVersions: '`ssl_context`',
  onClose: 'Unable to bootstrap',
};

/** For libraries with one switch for TLS and one for SASL. */
function switches(tls: string, sasl: string): Dialect['protocol'] {
  const order = (on: boolean, setting: string): string => `${on ? 'set' : 'leave out'} \`${setting}\``;
  return (protocol) =>
    `${order(protocol.endsWith('SSL'), tls)} and ${order(protocol.startsWith('SASL'), sasl)}`;
}

const KAFKAJS: Dialect = {
  ...GENERIC,
  name: 'KafkaJS',
  bootstrap: '`brokers`',
  protocol: switches('ssl', 'sasl'),
  mechanism: (name) => `\`sasl.mechanism: '${name.toLowerCase()}'\``,
  user: '`sasl.username`',
  password: '`sasl.password`',
  token: '`sasl.oauthBearerProvider`',
  extensions: 'the `extensions` that `sasl.oauthBearerProvider` returns',
  trust: '`ssl.ca`',
  certificate: '`ssl.cert` and `ssl.key`',
  tlsVersions: '`ssl.minVersion`, `ssl.maxVersion` and `ssl.ciphers`',
  noIdempotence: '`idempotent: false`',
  onClose: 'Closed connection',
};

const SARAMA: Dialect = {
  name: 'Sarama',
  bootstrap: 'the broker addresses',
  protocol: switches('Net.TLS.Enable', 'Net.SASL.Enable'),
  mechanism: (name) => `\`Net.SASL.Mechanism = "${name}"\``,
  user: '`Net.SASL.User`',
  password: '`Net.SASL.Password`',
  token: '`Net.SASL.TokenProvider`',
  extensions: 'the `Extensions` that `Net.SASL.TokenProvider` returns',
  trust: '`Net.TLS.Config.RootCAs`',
  certificate: '`Net.TLS.Config.Certificates`',
  tlsVersions: '`Net.TLS.Config.MinVersion` and `CipherSuites`',
  kerberosService: '`Net.SASL.GSSAPI.ServiceName`',
  noIdempotence: '`Producer.Idempotent = false`',
  pinnedVersion: '`Version`',
  onClose: 'client has run out of available brokers',
};

/** Kaftap's own check, when its options came from no client's file. */
const CHECK: Dialect = {
  ...GENERIC,
  name: 'the check',
  bootstrap: 'the broker address',
  protocol: (protocol) => `use \`${protocol}\``,
  mechanism: (name) => `the mechanism \`${name}\``,
  user: 'the user name',
  password: 'the password',
  token: 'the token source',
  extensions: 'the SASL extensions',
};

/** By the name in ApiVersions, or else by the library's default client id. */
const KNOWN: [RegExp, Dialect, string][] = [
  [/^apache-kafka-java$/, JAVA, 'Java'],
  [/^(lib)?rdkafka$|^confluent-kafka/, LIBRDKAFKA, 'librdkafka'],
  [/^kafka-python/, KAFKA_PYTHON, 'kafka-python'],
  [/^aiokafka/, AIOKAFKA, 'aiokafka'],
  [/^kafkajs$/, KAFKAJS, 'KafkaJS'],
  [/^sarama$/, SARAMA, 'Sarama'],
  [/^kaftap-check$/, CHECK, 'KafkaJS'],
  [/^kaftap-check-java$/, { ...JAVA, name: CHECK.name }, 'KafkaJS'],
  [/^kaftap-check-librdkafka$/, { ...LIBRDKAFKA, name: CHECK.name }, 'KafkaJS'],
];

/** The Java client names itself only after its login, whose requests it numbers from here. */
const JAVA_LOGIN_CORRELATION_IDS = 2 ** 31 - 8;
const JAVA_DEFAULT_ID = /^(producer|consumer|adminclient)-\d+$/;

/** Only the start of a connection hints at a library that neither names itself nor kept its client id. */
function byOpening({ opening: [first, second], clientId = '' }: Story): Dialect | undefined {
  if ((first?.correlationId ?? 0) >= JAVA_LOGIN_CORRELATION_IDS) return JAVA;
  // Java 2.0 to 2.3 open with the same version as KafkaJS.
  if (first?.apiKey === API.ApiVersions && first.version === 2)
    return JAVA_DEFAULT_ID.test(clientId) ? JAVA : KAFKAJS;
  const probes = first?.apiKey === API.ApiVersions && first.version === 0 && second?.apiKey === API.Metadata;
  const raw = first?.apiKey === API.SaslHandshake && first.version === 0;
  return raw || (probes && second.version === 0) ? KAFKA_PYTHON : undefined;
}

export function dialectOf(story: Story): Dialect {
  const name = story.software?.name ?? story.clientId ?? '';
  const known = KNOWN.find(([pattern]) => pattern.test(name))?.[1];
  return known ?? (story.software ? undefined : byOpening(story)) ?? GENERIC;
}

/** The check's settings are for the broker itself, as it starts its own proxy to match them. */
export function isCheck({ name }: Dialect): boolean {
  return name === CHECK.name;
}

/** Such as "Java 4.4.0", where the wire tells. */
export function softwareOf(story: Story): string | null {
  const { software, clientId = '' } = story;
  if (software)
    return printable(
      `${software.name === 'apache-kafka-java' ? 'Java' : software.name} ${software.version}`,
      80,
    ).trim();
  const label = KNOWN.find(([pattern]) => pattern.test(clientId))?.[2];
  if (label) return [label, /^(?:kafka-python|aiokafka)-(\d+\.[\d.]+)$/.exec(clientId)?.[1]].join(' ').trim();
  const hinted = byOpening(story);
  return hinted ? `probably ${KNOWN.find(([, dialect]) => dialect === hinted)?.[2]}` : null;
}
