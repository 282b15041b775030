import { API } from '../protocol/api-keys.ts';
import { type ClientFamily, KAFKA_MECHANISMS, type SettingNames } from './family.ts';
import { certificateComment, securityProtocol } from './snippets.ts';

export const KAFKA_PYTHON_SETTINGS: SettingNames = {
  name: 'kafka-python',
  bootstrap: '`bootstrap_servers`',
  protocol: (protocol) => `set \`security_protocol="${protocol}"\``,
  mechanism: (name) => `\`sasl_mechanism="${name}"\``,
  mechanisms: KAFKA_MECHANISMS,
  user: '`sasl_plain_username`',
  password: '`sasl_plain_password`',
  token: '`sasl_oauth_token_provider`',
  extensions: '`extensions()` of `sasl_oauth_token_provider`',
  trust: '`ssl_cafile`',
  certificate: '`ssl_certfile` and `ssl_keyfile`',
  tlsVersions: '`ssl_context` and `ssl_ciphers`',
  kerberosService: '`sasl_kerberos_service_name`',
  noIdempotence: '`enable_idempotence=False`',
  fromStart: '`auto_offset_reset="earliest"`',
  offsetReset: '`auto_offset_reset`',
  noAutoCreate: '`allow_auto_create_topics=False`',
  readUncommitted: '`isolation_level="read_uncommitted"`',
  fetchWait: '`fetch_max_wait_ms` to 500 ms or so, and `fetch_min_bytes` to at least 1',
  metadataAge: '`metadata_max_age_ms`',
  pinnedVersion: '`api_version`',
  maxBatchSize: '`max_request_size` and `batch_size`',
  allAcks: '`acks="all"`',
  idempotence: '`enable_idempotence=True`',
  linger: '`linger_ms`',
  transactionalId: '`transactional_id`',
  transactionTimeout: '`transaction_timeout_ms`',
  requestTimeout: '`request_timeout_ms`',
  group: {
    sessionTimeout: '`session_timeout_ms`',
    rebalanceTimeout: '`max_poll_interval_ms`',
    instanceId: '`group_instance_id`',
    assignors: '`partition_assignment_strategy`',
    autoCommit: '`enable_auto_commit=True`',
    pollInterval: '`max_poll_interval_ms`',
    pollSize: '`max_poll_records`',
  },
};

/** Version 2.0 is still widely used, and lacks these. */
const NEWER_SETTINGS: Partial<SettingNames> = {
  noAutoCreate: '`allow_auto_create_topics=False` (kafka-python 2.1 or later)',
  idempotence: '`enable_idempotence=True` (kafka-python 2.2 or later)',
};

export const KAFKA_PYTHON: ClientFamily = {
  ...KAFKA_PYTHON_SETTINGS,
  ...NEWER_SETTINGS,
  label: 'kafka-python',
  reconnectBackoff: '`reconnect_backoff_ms`',
  onClose: ['NoBrokersAvailable', 'Unable to bootstrap'],
  inVersion: (version) => ({
    onClose: Number.parseInt(version, 10) < 3 ? 'NoBrokersAvailable' : 'Unable to bootstrap',
  }),
  knownAs: /^kafka-python/,
  publicClientId: /^kafka-python(-producer)?-[\d.]+$/,
  clientIdMark: /^kafka-python/,
  versionInClientId: /^kafka-python-(\d+\.[\d.]+)$/,
  // It probes the broker's version with two v0 requests, or begins a raw SASL login at once.
  opensLike: ([first, second]) =>
    first?.version === 0 &&
    (first.apiKey === API.SaslHandshake ||
      (first.apiKey === API.ApiVersions && second?.apiKey === API.Metadata && second.version === 0)),
  snippets: {
    address: (address) => `bootstrap_servers='${address}'`,
    tls(listener) {
      const { protocol, remark } = securityProtocol(listener);
      return [
        `bootstrap_servers=${JSON.stringify(listener.listen)},`,
        `security_protocol="${protocol}",  # ${remark}`,
        listener.caFile && `ssl_cafile=${JSON.stringify(listener.caFile)},`,
        certificateComment(listener, '#', 'ssl_certfile and ssl_keyfile'),
      ];
    },
  },
};
