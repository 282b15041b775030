import type { Obstacle, ResumableSessions } from '../tls/decrypter.ts';
import type { KeyLog } from '../tls/key-log.ts';

export type Undecrypted = Obstacle | 'gap';

export const REASONS: Record<Undecrypted, string> = {
  'no-key': 'the key log lacks its key',
  'wrong-key': 'its key in the key log is wrong',
  'unknown-suite': 'Kaftap cannot decrypt its TLS version or cipher suite',
  'no-handshake': 'the capture lacks its TLS handshake',
  damaged: 'one of its TLS records is damaged',
  gap: 'some of its packets are missing or cut',
};

const REMEDIES: Partial<Record<Undecrypted, string>> = {
  'no-key': " It may be another client's, or have been copied before the client connected.",
  'no-handshake': ' Start tcpdump first, then restart the client.',
};

const MAX_NAMED_CONNECTIONS = 10;

/** Whether a notice's code says that a key log was given, and left something unread. */
export function isKeyLogNotice(code: string): boolean {
  return code === 'empty-key-log' || code.startsWith('undecrypted-');
}

/** A connection whose packets wait for a key. */
export interface KeyWaiter {
  /** Goes on if the key has come, or if it has waited long enough by `now`. */
  retry(now: number): void;
}

/** What the TLS connections of one packet capture share. */
export class Decryption {
  readonly keys: KeyLog;
  readonly resumable: ResumableSessions = new Map();
  readonly waiting = new Set<KeyWaiter>();
  /** Of all that wait. */
  heldBytes = 0;

  private readonly failures = new Map<Undecrypted, { count: number; first: number[] }>();

  constructor(keys: KeyLog) {
    this.keys = keys;
  }

  /** Without any key log, TLS is only watched. */
  get wanted(): boolean {
    return this.keys.given || this.keys.growing;
  }

  /**
   * Call this when a growing key log got more, and now and then while no packets come. `now` is by the packets'
   * clock; with `Infinity`, no connection waits any longer.
   */
  retry(now: number): void {
    for (const waiter of [...this.waiting]) waiter.retry(now);
  }

  failed(connection: number, reason: Undecrypted): void {
    const failure = this.failures.get(reason) ?? { count: 0, first: [] };
    if (failure.count++ < MAX_NAMED_CONNECTIONS) failure.first.push(connection);
    this.failures.set(reason, failure);
  }

  /** Each is a code and a message. */
  notices(): [string, string][] {
    if (this.keys.given && this.keys.entries === 0)
      return [['empty-key-log', 'The key log holds no TLS keys in the SSLKEYLOGFILE format.']];
    return [...this.failures].map(([reason, { count, first }]) => {
      const names = first.join(', ') + (count > first.length ? ` and ${count - first.length} more` : '');
      const subject = count === 1 ? `Connection ${names} is` : `Each of connections ${names} is`;
      const extent = reason === 'gap' || reason === 'damaged' ? ' in full' : '';
      return [
        `undecrypted-${reason}`,
        `${subject} not decrypted${extent}: ${REASONS[reason]}.${REMEDIES[reason] ?? ''}`,
      ];
    });
  }
}
