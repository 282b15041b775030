import { type ClientFamily, GENERIC } from './family.ts';
import { certificateComment, commonProperties } from './snippets.ts';

export const LIBRDKAFKA: ClientFamily = {
  ...GENERIC,
  label: 'librdkafka',
  knownAs: /^(lib)?rdkafka$|^confluent-kafka/,
  publicClientId: /^(rdkafka|kcat)$/,
  clientIdMark: /^confluent-kafka/,
  name: 'librdkafka',
  user: '`sasl.username`',
  password: '`sasl.password`',
  token: 'the token refresh callback (`oauth_cb` in Python) or the `sasl.oauthbearer.*` settings',
  extensions: '`sasl.oauthbearer.extensions`, or those that the token refresh callback gives',
  trust: '`ssl.ca.location`',
  certificate: '`ssl.certificate.location` and `ssl.key.location`',
  tlsVersions: '`ssl.cipher.suites` and the OpenSSL that librdkafka was built with',
  fetchWait: '`fetch.wait.max.ms` to 500 ms or so, and `fetch.min.bytes` to at least 1',
  metadataAge: '`topic.metadata.refresh.interval.ms`',
  pinnedVersion: '`api.version.request=false` and `broker.version.fallback`',
  maxBatchSize: '`message.max.bytes` and `batch.size`',
  requestTimeout: '`request.timeout.ms` and `socket.timeout.ms`',
  reconnectBackoff: '`reconnect.backoff.ms`',
  onClose: 'Disconnected',
  snippets: {
    address: (address) => `'bootstrap.servers': '${address}'`,
    tls: (listener) => [
      ...commonProperties(listener),
      listener.caFile && `ssl.ca.location=${listener.caFile}`,
      certificateComment(listener, '#', 'ssl.certificate.location and ssl.key.location'),
    ],
  },
};
