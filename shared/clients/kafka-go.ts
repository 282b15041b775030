import { type ClientFamily, GENERIC, madeBy, PASSWORD_MECHANISMS, switches } from './family.ts';

const SASL = "`Dialer.SASLMechanism` (a Writer's `Transport.SASL`)";

/** Only its Dialer has a default client id. A Reader connects through a Dialer, and a Writer through a Transport. */
export const KAFKA_GO: ClientFamily = {
  ...GENERIC,
  label: 'kafka-go',
  knownAs: /\(github\.com\/segmentio\/kafka-go\)$/,
  clientIdMark: /\(github\.com\/segmentio\/kafka-go\)$/,
  name: 'kafka-go',
  bootstrap: 'the broker addresses',
  ...switches("`Dialer.TLS` (a Writer's `Transport.TLS`)", SASL),
  mechanism: madeBy({
    PLAIN: 'plain.Mechanism{…}',
    'SCRAM-SHA-256': 'scram.Mechanism(scram.SHA256, …)',
    'SCRAM-SHA-512': 'scram.Mechanism(scram.SHA512, …)',
    AWS_MSK_IAM: 'aws_msk_iam_v2.NewMechanism(…)',
  }),
  mechanisms: [...PASSWORD_MECHANISMS, 'AWS_MSK_IAM'],
  user: `the user name in ${SASL}`,
  password: `the password in ${SASL}`,
  trust: "`Dialer.TLS.RootCAs` (a Writer's `Transport.TLS.RootCAs`)",
  certificate: "`Dialer.TLS.Certificates` (a Writer's `Transport.TLS.Certificates`)",
  kerberosService: "the client's Kerberos service name",
  noIdempotence: 'up the producer without `Client.InitProducerID`',
  maxBatchSize: '`Writer.BatchBytes`',
  allAcks: '`Writer.RequiredAcks = kafka.RequireAll`',
  idempotence: "a library with idempotent writes, which kafka-go's `Writer` lacks",
  linger: '`Writer.BatchSize` and `Writer.BatchTimeout`',
  transactionalId: '`TransactionalID`',
  transactionTimeout: '`TransactionTimeoutMs`',
  requestTimeout: '`Writer.WriteTimeout`',
  fromStart: '`ReaderConfig.StartOffset` to `kafka.FirstOffset`',
  offsetReset: '`ReaderConfig.OffsetOutOfRangeError`',
  noAutoCreate: '`auto.create.topics.enable=false` on the brokers',
  readUncommitted: '`ReaderConfig.IsolationLevel` at `kafka.ReadUncommitted`',
  fetchWait: '`ReaderConfig.MaxWait` to 500 ms or so, and `ReaderConfig.MinBytes` to at least 1',
  metadataAge: '`Transport.MetadataTTL`',
  group: {
    sessionTimeout: '`ReaderConfig.SessionTimeout`',
    rebalanceTimeout: '`ReaderConfig.RebalanceTimeout`',
    instanceId: 'instance id',
    assignors: '`ReaderConfig.GroupBalancers`',
    autoCommit: '`ReaderConfig.CommitInterval`',
  },
  onClose: 'EOF',
};
