import { type ClientFamily, GENERIC, madeBy, switches } from './family.ts';

/** Only its Dialer has a default client id. */
export const KAFKA_GO: ClientFamily = {
  ...GENERIC,
  label: 'kafka-go',
  knownAs: /\(github\.com\/segmentio\/kafka-go\)$/,
  clientIdMark: /\(github\.com\/segmentio\/kafka-go\)$/,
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
  maxBatchSize: '`Writer.BatchBytes`',
  allAcks: '`Writer.RequiredAcks = kafka.RequireAll`',
  idempotence: "a library with idempotent writes, which kafka-go's `Writer` lacks",
  linger: '`Writer.BatchSize` and `Writer.BatchTimeout`',
  transactionalId: '`TransactionalID`',
  transactionTimeout: '`TransactionTimeoutMs`',
  requestTimeout: '`Writer.WriteTimeout`',
  onClose: 'EOF',
};
