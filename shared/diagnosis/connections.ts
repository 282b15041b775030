// How a connection is described in lists: its summary, its verdict, and its place under a client.
import { printable } from '../format.ts';
import { type ConnectionHistory, gotThrough, isEncrypted, userOf } from './history.ts';
import { isError, type RuleFinding } from './rule.ts';

/** `failed` when the connection has an error finding; `neutral` while nothing is known either way. */
export type Verdict = 'ok' | 'warning' | 'failed' | 'neutral';

export interface ConnectionItem {
  id: number;
  /** "bootstrap" or "broker 2". */
  broker: string;
  /** The broker's own address. */
  address: string;
  /** The client's process, where a hook tells. */
  process: string | null;
  /** Such as "SCRAM-SHA-512 as orders, legacy raw". */
  summary: string;
  verdict: Verdict;
  open: boolean;
  /** How many later closed connections went the same way and are merged into this one. */
  alike: number;
  /** The ids of the first of those, and of the latest. */
  alikeIds: number[];
}

export interface ClientGroup {
  key: string;
  /** The client id, or the client's address when it sent none. */
  name: string;
  /** Such as "Java 4.4.0" or "kafka-python 2.0.2", if the traffic shows it. */
  software: string | null;
  connections: ConnectionItem[];
  /** Connections left out of the list, which is bounded. */
  more: number;
}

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
  return gotThrough(history) ? 'ok' : 'neutral';
}
