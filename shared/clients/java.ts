import { unicodeEscape } from '../format.ts';
import { API } from '../protocol/api-keys.ts';
import { type ClientFamily, GENERIC, KAFKA_MECHANISMS } from './family.ts';
import { certificateComment, commonProperties } from './snippets.ts';

/** The Java client names itself only after its login, whose requests it numbers from here. */
const LOGIN_CORRELATION_IDS = 2 ** 31 - 8;
const DEFAULT_CLIENT_ID = /^(producer|consumer|adminclient)-\d+$/;

/** A properties file is read as Latin-1, and takes a backslash as an escape. */
function javaProperty(value: string): string {
  return value.replaceAll('\\', '\\\\').replace(/[^ -~]/g, unicodeEscape);
}

function truststore(caFile: string): string[] {
  return [
    'ssl.truststore.type=PEM',
    `ssl.truststore.location=${javaProperty(caFile)}`,
    '# Remove ssl.truststore.password, which Java refuses beside PEM',
  ];
}

export const JAVA: ClientFamily = {
  ...GENERIC,
  label: 'Java',
  knownAs: /^apache-kafka-java$/,
  publicClientId: /^(console-(producer|consumer)|(producer|adminclient)-\d+)$/,
  clientIdMark: /^consumer-\d+$/,
  name: 'the Java client',
  mechanisms: ['AWS_MSK_IAM', ...KAFKA_MECHANISMS],
  reconnectBackoff: '`reconnect.backoff.ms`',
  user: '`username` in `sasl.jaas.config`',
  password: '`password` in `sasl.jaas.config`',
  token: '`sasl.login.callback.handler.class` and its `sasl.oauthbearer.*` settings',
  extensions: 'the `extension_NAME` options in `sasl.jaas.config`',
  trust: '`ssl.truststore.location`',
  certificate: '`ssl.keystore.location`',
  tlsVersions: '`ssl.enabled.protocols` and `ssl.cipher.suites`',
  group: { ...GENERIC.group, pollSize: '`max.poll.records`' },
  onClose: 'Bootstrap broker disconnected',
  softwareName: 'apache-kafka-java',
  opensLike: ([first], clientId) =>
    (first?.correlationId ?? 0) >= LOGIN_CORRELATION_IDS ||
    // Java 2.0 to 2.3 open with the same version as KafkaJS.
    (first?.apiKey === API.ApiVersions && first.version === 2 && DEFAULT_CLIENT_ID.test(clientId)),
  snippets: {
    address: (address) => `bootstrap.servers=${address}`,
    tls: (listener) => [
      ...commonProperties(listener),
      ...(listener.caFile ? truststore(listener.caFile) : []),
      certificateComment(listener, '#', 'ssl.keystore.location'),
    ],
  },
};
