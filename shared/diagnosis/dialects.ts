// What each client library calls its settings.

type SecurityProtocol = 'PLAINTEXT' | 'SSL' | 'SASL_PLAINTEXT' | 'SASL_SSL';

/** Each phrase fits after a verb such as "check". */
export interface ClientFamily {
  name: string;
  bootstrap: string;
  /** How to choose a security protocol, as an order. */
  protocol(protocol: SecurityProtocol): string;
  /** How to turn TLS on or off and leave SASL as it is, where TLS has a setting of its own. */
  tls?(on: boolean): string;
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

const GENERIC: ClientFamily = {
  name: 'the client',
  bootstrap: '`bootstrap.servers`',
  protocol: (protocol) => `set \`security.protocol=${protocol}\``,
  mechanism: (name) => `\`sasl.mechanism=${name}\``,
  user: "the client's SASL user name",
  password: "the client's SASL password",
  token: "the client's token callback",
  extensions: "the client's SASL extensions",
  trust:
    "the client's trusted CAs (Java: `ssl.truststore.location`; librdkafka: `ssl.ca.location`; kafka-python: `ssl_cafile`; aiokafka: `ssl_context`; KafkaJS: `ssl.ca`; Go: `tls.Config.RootCAs`)",
  certificate:
    "the client's certificate (Java: `ssl.keystore.location`; librdkafka: `ssl.certificate.location`; kafka-python: `ssl_certfile`; aiokafka: `ssl_context`; KafkaJS: `ssl.cert`; Go: `tls.Config.Certificates`)",
  tlsVersions: "the client's TLS versions and ciphers",
  kerberosService: '`sasl.kerberos.service.name`',
  noIdempotence: '`enable.idempotence=false`',
  pinnedVersion: 'any setting that fixes the broker version',
};

export const UNKNOWN: ClientFamily = {
  ...GENERIC,
  protocol: (protocol) => `${GENERIC.protocol(protocol)} or its library's equivalent`,
  mechanism: (name) => `Java's ${GENERIC.mechanism(name)}`,
};

export const JAVA: ClientFamily = {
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

export const LIBRDKAFKA: ClientFamily = {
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

export const KAFKA_PYTHON: ClientFamily = {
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

export const AIOKAFKA: ClientFamily = {
  ...KAFKA_PYTHON,
  name: 'aiokafka',
  trust: '`cafile` of `ssl_context`',
  certificate: '`certfile` and `keyfile` of `ssl_context`',
  tlsVersions: '`ssl_context`',
  onClose: 'Unable to bootstrap',
};

/** For libraries with one switch for TLS and one for SASL. */
function switches(tls: string, sasl: string): Pick<ClientFamily, 'protocol' | 'tls'> {
  const order = (on: boolean, settings: string): string => `${on ? 'set' : 'leave out'} ${settings}`;
  return {
    tls: (on) => order(on, tls),
    protocol(protocol) {
      const [withSasl, withTls] = [protocol.startsWith('SASL'), protocol.endsWith('SSL')];
      return `${order(withSasl, sasl)} and ${withSasl === withTls ? tls : order(withTls, tls)}`;
    },
  };
}

export const KAFKAJS: ClientFamily = {
  ...GENERIC,
  name: 'KafkaJS',
  bootstrap: '`brokers`',
  ...switches('`ssl`', '`sasl`'),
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

export const SARAMA: ClientFamily = {
  name: 'Sarama',
  bootstrap: 'the broker addresses',
  ...switches('`Net.TLS.Enable`', '`Net.SASL.Enable`'),
  mechanism: (name) =>
    `\`Net.SASL.Mechanism = "${name}"\`${name.startsWith('SCRAM') ? ' with a `Net.SASL.SCRAMClientGeneratorFunc`' : ''}`,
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

/** For libraries that choose a mechanism by the code that makes it. */
function madeBy(code: Record<string, string>): ClientFamily['mechanism'] {
  return (name) => (Object.hasOwn(code, name) ? `\`${code[name]}\`` : `a mechanism for ${name}`);
}

export const FRANZ_GO: ClientFamily = {
  ...GENERIC,
  name: 'franz-go',
  bootstrap: '`kgo.SeedBrokers`',
  ...switches('`kgo.DialTLSConfig`', '`kgo.SASL`'),
  mechanism: madeBy({
    PLAIN: 'plain.Auth{…}.AsMechanism()',
    'SCRAM-SHA-256': 'scram.Auth{…}.AsSha256Mechanism()',
    'SCRAM-SHA-512': 'scram.Auth{…}.AsSha512Mechanism()',
    OAUTHBEARER: 'oauth.Auth{…}.AsMechanism()',
  }),
  user: '`Auth.User`',
  password: '`Auth.Pass`',
  token: 'the function given to `oauth.Oauth`',
  extensions: '`Auth.Extensions`',
  trust: '`RootCAs` of `kgo.DialTLSConfig`',
  certificate: '`Certificates` of `kgo.DialTLSConfig`',
  kerberosService: "the client's Kerberos service name",
  noIdempotence: '`kgo.DisableIdempotentWrite()`',
  pinnedVersion: '`kgo.MaxVersions`',
};

/** Only its Dialer has a default client id. */
export const KAFKA_GO: ClientFamily = {
  ...GENERIC,
  name: 'kafka-go',
  bootstrap: 'the broker addresses',
  ...switches('`Dialer.TLS`', '`Dialer.SASLMechanism`'),
  mechanism: madeBy({
    PLAIN: 'plain.Mechanism{…}',
    'SCRAM-SHA-256': 'scram.Mechanism(scram.SHA256, …)',
    'SCRAM-SHA-512': 'scram.Mechanism(scram.SHA512, …)',
  }),
  user: 'the user name in `Dialer.SASLMechanism`',
  password: 'the password in `Dialer.SASLMechanism`',
  trust: '`Dialer.TLS.RootCAs`',
  certificate: '`Dialer.TLS.Certificates`',
  kerberosService: "the client's Kerberos service name",
  onClose: 'EOF',
};

/** Kaftap's own check, when its options came from no client's file. */
export const CHECK: ClientFamily = {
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
