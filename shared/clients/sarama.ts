import { type ClientFamily, switches } from './family.ts';

export const SARAMA: ClientFamily = {
  label: 'Sarama',
  knownAs: /^sarama$/,
  publicClientId: /^sarama$/,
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
  maxBatchSize: '`Producer.MaxMessageBytes`',
  allAcks: '`Producer.RequiredAcks = sarama.WaitForAll`',
  idempotence:
    '`Producer.Idempotent = true`, with `Producer.RequiredAcks = sarama.WaitForAll` and `Net.MaxOpenRequests = 1`',
  linger: '`Producer.Flush.Frequency` of an `AsyncProducer`',
  transactionalId: '`Producer.Transaction.ID`',
  transactionTimeout: '`Producer.Transaction.Timeout`',
  requestTimeout: '`Producer.Timeout` and `Net.ReadTimeout`',
  onClose: 'client has run out of available brokers',
};
