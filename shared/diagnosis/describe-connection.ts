import type { Verdict } from '../api/connections.ts';
import { printable } from '../format.ts';
import { type Claim, isError } from './rule.ts';
import { isEncrypted, type Story, userOf } from './story.ts';

/** Such as "SCRAM-SHA-512 as orders, legacy raw". */
export function describeConnection(story: Story): string {
  const login = story.logins.at(-1);
  const user = userOf(story);
  if (login)
    return printable(`${login.mechanism}${user ? ` as ${user}` : ''}${login.raw ? ', legacy raw' : ''}`, 200);
  if (story.dialFailures.length > 0 && !story.connected) return 'unreachable';
  if (isEncrypted(story)) return 'TLS, encrypted';
  if (story.opening.length > 0 || story.responses > 0) return story.gap ? 'login not captured' : 'no login';
  if (story.tls.length > 0) return 'TLS handshake';
  return story.foreign ? 'not Kafka' : 'nothing sent';
}

export function verdictOf(story: Story, claims: readonly Claim[]): Verdict {
  if (claims.some(isError)) return 'failed';
  if (claims.length > 0) return 'warning';
  return story.served > 0 || story.logins.some(({ accepted }) => accepted) ? 'ok' : 'neutral';
}
