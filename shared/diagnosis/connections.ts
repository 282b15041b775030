/** `failed` when the connection has an error finding; `neutral` while nothing is known either way. */
export type Verdict = 'ok' | 'warning' | 'failed' | 'neutral';

export interface ConnectionItem {
  id: number;
  /** "bootstrap" or "broker 2". */
  broker: string;
  /** The broker's own address. */
  address: string;
  /** Such as "SCRAM-SHA-512 as orders, legacy raw". */
  summary: string;
  verdict: Verdict;
  open: boolean;
  /** How many later closed connections went the same way and are folded into this one. */
  alike: number;
  /** The ids of the first of those. */
  alikeIds: number[];
}

export interface ClientGroup {
  key: string;
  /** The client id, or the client's address when it sent none. */
  name: string;
  /** Such as "Java 4.4.0" or "kafka-python 2.0.2", where the wire tells. */
  software: string | null;
  connections: ConnectionItem[];
  /** Connections left out of the list, which is bounded. */
  more: number;
}
