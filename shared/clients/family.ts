// What a client family's module must define, and the parts that several families share.
import type { ListenerTls, SnippetLine } from './snippets.ts';

type SecurityProtocol = 'PLAINTEXT' | 'SSL' | 'SASL_PLAINTEXT' | 'SASL_SSL';

/** A consumer's settings for its group. */
interface GroupSettings {
  sessionTimeout: string;
  rebalanceTimeout: string;
  /** Absent where the library never leaves a group because its application is slow. */
  pollInterval?: string;
  /** Whether the rebalance timeout that it sends is its poll interval. */
  statesPollInterval?: boolean;
  /** What limits the records of one poll. */
  pollSize?: string;
  instanceId: string;
  assignors: string;
  /** What chooses the broker's assignor under KIP-848, where that is not `group.remote.assignor`. */
  remoteAssignor?: string;
  autoCommit: string;
  /** A sentence on what stops its heartbeats, where the application's own code can. */
  whySilent?: string;
}

/** What a library calls its settings. Each phrase fits after a verb such as "check". */
export interface SettingNames {
  /** As a sentence names the client: "the Java client". */
  name: string;
  bootstrap: string;
  /** How to choose a security protocol, as an instruction. */
  protocol(protocol: SecurityProtocol): string;
  /** How to turn TLS on or off and leave SASL as it is, where TLS has a setting of its own. */
  tls?(on: boolean): string;
  mechanism(name: string): string;
  /** The SASL mechanisms that it has, the most fitting for advice first. */
  mechanisms: readonly string[];
  user: string;
  password: string;
  token: string;
  extensions: string;
  trust: string;
  certificate: string;
  tlsVersions: string;
  kerberosService: string;
  noIdempotence: string;
  /** What limits the size of the batches that a producer sends. */
  maxBatchSize: string;
  /** Makes a producer wait for all in-sync replicas. */
  allAcks: string;
  /** Turns idempotent writes on. */
  idempotence: string;
  /** What lets records gather into a batch. */
  linger: string;
  transactionalId: string;
  transactionTimeout: string;
  /** How long a producer waits for a response. */
  requestTimeout: string;
  /** Makes a group without committed offsets read from the start of the log. */
  fromStart: string;
  /** What decides where a consumer goes on after OFFSET_OUT_OF_RANGE. */
  offsetReset: string;
  /** Keeps a consumer's Metadata requests from creating topics. It follows "set". */
  noAutoCreate: string;
  readUncommitted: string;
  /** Lets the broker hold an empty Fetch. It follows "set". */
  fetchWait: string;
  /** How often Metadata is refreshed. */
  metadataAge: string;
  /** The setting that pins the client to old request versions. */
  pinnedVersion: string;
  group: GroupSettings;
  /** Whether a record that the application gave no timestamp gets a new one when it is sent again. */
  restampsRetries?: true;
  /** The wait between attempts to connect, where it is a number of milliseconds. */
  reconnectBackoff?: string;
  /** What the client prints when the broker just closes. A list, where that depends on a version that is unknown. */
  onClose?: string | readonly string[];
}

/** The header of one of a connection's first requests. */
interface OpeningRequest {
  apiKey: number;
  version: number;
  correlationId: number | null;
}

export interface ClientFamily extends SettingNames {
  /** The library's short name, as lists and tabs show it. */
  label: string;
  /** Matches the software name in ApiVersions, the default client id, or the package that a hook reports. */
  knownAs: RegExp;
  /** Default client ids that are the same for everyone. Even an anonymised export keeps them. */
  publicClientId?: RegExp;
  /** The part of a client id that shows the library. An export that shortens user names leaves that part alone. */
  clientIdMark?: RegExp;
  /** A software name in ApiVersions that few would recognise, so that `label` is shown in its place. */
  softwareName?: string;
  /** Captures the library's version from its default client id. */
  versionInClientId?: RegExp;
  /** The names that differ in this version of the library. */
  inVersion?(version: string): Partial<SettingNames>;
  /** Whether a connection's first requests look like this library's. A match is only a guess. */
  opensLike?(opening: readonly OpeningRequest[], clientId: string): boolean;
  /** Lines to paste into the client. A family without them has no tab in the window. */
  snippets?: {
    /** Where only the address changes. */
    address(address: string): string;
    /** Where Kaftap speaks TLS on either side, so that the client's TLS settings change too. */
    tls(listener: ListenerTls): SnippetLine[];
  };
}

export const PASSWORD_MECHANISMS: readonly string[] = ['SCRAM-SHA-256', 'SCRAM-SHA-512', 'PLAIN'];
/** Those that Apache Kafka itself has. */
export const KAFKA_MECHANISMS: readonly string[] = [...PASSWORD_MECHANISMS, 'OAUTHBEARER', 'GSSAPI'];

/** Kafka's own setting names, or a description where libraries do not agree. */
export const GENERIC: SettingNames = {
  name: 'the client',
  bootstrap: '`bootstrap.servers`',
  protocol: (protocol) => `set \`security.protocol=${protocol}\``,
  mechanism: (name) => `\`sasl.mechanism=${name}\``,
  mechanisms: KAFKA_MECHANISMS,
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
  maxBatchSize: '`max.request.size` and `batch.size`',
  allAcks: '`acks=all`',
  idempotence: '`enable.idempotence=true`',
  linger: '`linger.ms`',
  transactionalId: '`transactional.id`',
  transactionTimeout: '`transaction.timeout.ms`',
  requestTimeout: '`request.timeout.ms`',
  fromStart: '`auto.offset.reset=earliest`',
  offsetReset: '`auto.offset.reset`',
  noAutoCreate: '`allow.auto.create.topics=false`',
  readUncommitted: '`isolation.level=read_uncommitted`',
  fetchWait: '`fetch.max.wait.ms` to 500 ms or so, and `fetch.min.bytes` to at least 1',
  metadataAge: '`metadata.max.age.ms`',
  pinnedVersion: 'any setting that fixes the broker version',
  group: {
    sessionTimeout: '`session.timeout.ms`',
    rebalanceTimeout: '`max.poll.interval.ms`',
    pollInterval: '`max.poll.interval.ms`',
    statesPollInterval: true,
    instanceId: '`group.instance.id`',
    assignors: '`partition.assignment.strategy`',
    autoCommit: '`enable.auto.commit=true`',
  },
};

/** For a client that was not recognised. */
export const UNKNOWN: SettingNames = {
  ...GENERIC,
  protocol: (protocol) => `${GENERIC.protocol(protocol)} or its library's equivalent`,
  mechanism: (name) => `Java's ${GENERIC.mechanism(name)}`,
};

/** For libraries with one switch for TLS and one for SASL. */
export function switches(tls: string, sasl: string): Pick<SettingNames, 'protocol' | 'tls'> {
  const order = (on: boolean, settings: string): string => `${on ? 'set' : 'leave out'} ${settings}`;
  return {
    tls: (on) => order(on, tls),
    protocol(protocol) {
      const [withSasl, withTls] = [protocol.startsWith('SASL'), protocol.endsWith('SSL')];
      return `${order(withSasl, sasl)} and ${withSasl === withTls ? tls : order(withTls, tls)}`;
    },
  };
}

/** For libraries that choose a mechanism by the code that makes it. */
export function madeBy(code: Record<string, string>): SettingNames['mechanism'] {
  return (name) => (Object.hasOwn(code, name) ? `\`${code[name]}\`` : `a mechanism for ${name}`);
}
