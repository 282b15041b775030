import { type ClientFamily, GENERIC, PASSWORD_MECHANISMS } from './family.ts';

export const CHECK_CLIENT_ID = 'kaftap-check';

/** Kaftap's own check, which connects with KafkaJS. These names serve when its options came from no client's file. */
export const CHECK: ClientFamily = {
  ...GENERIC,
  label: 'KafkaJS',
  // The endings are those in older captures.
  knownAs: /^kaftap-check(-java|-librdkafka)?$/,
  publicClientId: /^kaftap-check(-java|-librdkafka)?$/,
  name: 'the check',
  bootstrap: 'the broker address',
  protocol: (protocol) => `use \`${protocol}\``,
  mechanism: (name) => `the mechanism \`${name}\``,
  mechanisms: [...PASSWORD_MECHANISMS, 'OAUTHBEARER'],
  user: 'the user name',
  password: 'the password',
  token: 'the token source',
  extensions: 'the SASL extensions',
};
