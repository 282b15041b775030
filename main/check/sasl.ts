// Kaftap's logins, as KafkaJS takes them.
import type { KafkaConfig, Mechanism } from 'kafkajs';
import type { Login } from '../../shared/client-config/login.ts';
import { holdsPassword } from '../../shared/secret-text.ts';
import { UserError } from '../../shared/user-error.ts';
import type { TokenResolver } from './tokens/resolver.ts';

export type Sasl = NonNullable<KafkaConfig['sasl']>;

const SEPARATOR = '\x01';
const SIZE_BYTES = 4;

/** Sends SaslHandshake, whose response lists the enabled mechanisms, and then no credentials. */
export const HANDSHAKE_ONLY: Mechanism = {
  mechanism: 'PLAIN',
  authenticationProvider: () => ({ authenticate: async () => {} }),
};

export function parseExtensions(text: string | undefined): Record<string, string> {
  const pairs = (text ?? '').split(/,(?=[^,]*=)/).filter((pair) => pair.trim() !== '');
  return Object.fromEntries(
    pairs.map((pair) => {
      const [, key, value] = /^\s*([^=\s]+)\s*=\s*([ -~]*?)\s*$/.exec(pair) ?? [];
      if (key && value) return [key, value];
      throw new UserError('An extension is not KEY=VALUE, such as logicalCluster=lkc-abc123', 'extensions');
    }),
  );
}

/**
 * KafkaJS's own OAUTHBEARER has no reader for the reply. So it never hears why a token was refused (RFC 7628),
 * and under raw SASL any reply makes it throw from a socket's handler.
 */
export function bearerSasl(tokens: TokenResolver, extensions: Record<string, string>): Mechanism {
  return {
    mechanism: 'OAUTHBEARER',
    authenticationProvider: ({ saslAuthenticate }) => {
      const refuses = (message: string): Promise<unknown> => {
        const bytes = Buffer.concat([Buffer.alloc(SIZE_BYTES), Buffer.from(message)]);
        bytes.writeInt32BE(bytes.length - SIZE_BYTES);
        return saslAuthenticate({
          request: { encode: async () => bytes },
          response: { decode: async (reply) => reply, parse: (reply) => reply.length > SIZE_BYTES },
        });
      };
      return {
        async authenticate() {
          const token = await tokens.token();
          const pairs = Object.entries({ ...token.extensions, ...extensions }).map((pair) => pair.join('='));
          if (!(await refuses(['n,,', `auth=Bearer ${token.value}`, ...pairs, '', ''].join(SEPARATOR))))
            return;
          await refuses(SEPARATOR);
          throw new Error('The broker refused the token');
        },
      };
    },
  };
}

export function passwordSasl({ mechanism, user }: Login, password: string | undefined): Sasl {
  if (!user) throw new UserError(`${mechanism} needs a user name`, 'user');
  // A broker logs the user names that it refuses, so this would put the password in its log.
  if (holdsPassword(user, password))
    throw new UserError('The user name holds the password: give the name alone', 'user');
  if (!password) throw new UserError(`${mechanism} needs a password`, 'secret');
  const credentials = { username: user, password };
  if (mechanism === 'SCRAM-SHA-256') return { mechanism: 'scram-sha-256', ...credentials };
  if (mechanism === 'SCRAM-SHA-512') return { mechanism: 'scram-sha-512', ...credentials };
  return { mechanism: 'plain', ...credentials };
}
