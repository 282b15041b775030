import type { Authority, Identity } from '../certificates.ts';
import type { Kerberos } from '../kerberos.ts';

export type Login =
  | {
      mechanism: 'PLAIN' | 'SCRAM-SHA-256' | 'SCRAM-SHA-512';
      username: string;
      password: string;
      /** The user is a delegation token's id and the password its HMAC. Java only. */
      delegationToken?: true;
    }
  | {
      mechanism: 'OAUTHBEARER';
      token: string;
      extensions?: Record<string, string>;
      /** For every second login. KafkaJS only. */
      otherToken?: string;
    }
  | {
      mechanism: 'GSSAPI';
      kerberos: Kerberos;
      /** By default the right one. */
      serviceName?: string;
    };

interface Tls {
  ca: Authority;
  identity?: Identity;
}

/** Records have the values that `recordValues` lists. Each is acknowledged before the next is sent. */
export type Action =
  | {
      kind: 'produce';
      topic: string;
      count: number;
      /** Waits after this many records until `resume()` is called. */
      pauseAfter?: number;
    }
  /** Joins a group, reads from the start until it has `count` different values, and commits. */
  | {
      kind: 'consume';
      topic: string;
      group: string;
      count: number;
      /** kcat otherwise exits as soon as all its connections are down. */
      outlastOutage?: true;
    }
  | { kind: 'metadata' }
  /** Asks for metadata twice a second. */
  | { kind: 'hold'; durationMs: number };

export type Settings = Record<string, unknown>;

export interface ClientJob {
  /** HOST:PORT */
  bootstrap: string;
  /** Several run one after another in one process, each with a new client object. */
  action: Action | Action[];
  clientId?: string;
  login?: Login;
  tls?: Tls;
  compression?: 'gzip' | 'snappy' | 'lz4' | 'zstd';
  /** How long the client tries before it gives up. Lower it where a failure is expected. */
  timeoutMs?: number;
  /** Extra settings under the client's own names. They win over ours. */
  settings?: Settings;
}

export interface ClientResult {
  ok: boolean;
  /** In the client's own words. */
  error?: string;
  /** How many records were acknowledged. */
  produced: number;
  /** The values that were read, in order, duplicates included. */
  consumed: string[];
  /** HOST:PORT of each broker, as a `metadata` action was told. */
  brokers: string[];
  /** What the client logged. */
  log: string;
}

/**
 * A driver reads this as JSON on standard input. It prints a line for each event: `produced`,
 * `paused`, `consumed VALUE`, `broker HOST:PORT` or `error TEXT`.
 */
export interface DriverInput {
  settings: Settings;
  actions: Action[];
  compression?: ClientJob['compression'];
  timeoutMs: number;
  token?: { value: string; other?: string; extensions: Record<string, string> };
  /** A paused producer goes on when this file appears. */
  resumeFile: string;
}

/** The tail makes a record worth compressing: librdkafka sends it uncompressed otherwise. */
export function recordValues(count: number): string[] {
  return Array.from({ length: count }, (_, index) => `record-${index}-${'x'.repeat(100)}`);
}
