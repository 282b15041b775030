import { printable } from '../format.ts';
import type { Verdict } from './connections.ts';
import { type ConnectionHistory, isEncrypted, userOf } from './history.ts';
import { isError, type RuleFinding } from './rule.ts';

/** Such as "SCRAM-SHA-512 as orders, legacy raw". */
export function describeConnection(history: ConnectionHistory): string {
  const login = history.logins.at(-1);
  const user = userOf(history);
  if (login)
    return printable(`${login.mechanism}${user ? ` as ${user}` : ''}${login.raw ? ', legacy raw' : ''}`, 200);
  if (history.dialFailures.length > 0 && !history.connected) return 'unreachable';
  if (isEncrypted(history)) return 'TLS, encrypted';
  if (history.opening.length > 0 || history.responses > 0)
    return history.gap ? 'login not captured' : 'no login';
  if (history.tls.length > 0) return 'TLS handshake';
  return history.foreign ? 'not Kafka' : 'nothing sent';
}

export function verdictOf(history: ConnectionHistory, findings: readonly RuleFinding[]): Verdict {
  if (findings.some(isError)) return 'failed';
  if (findings.length > 0) return 'warning';
  return history.served > 0 || history.logins.some(({ accepted }) => accepted) ? 'ok' : 'neutral';
}
