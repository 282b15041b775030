import { type ClientFamily, GENERIC, madeBy, switches } from './family.ts';

export const FRANZ_GO: ClientFamily = {
  ...GENERIC,
  label: 'franz-go',
  knownAs: /^kgo$/,
  publicClientId: /^kgo$/,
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
  softwareName: 'kgo',
};
