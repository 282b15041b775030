import { createHmac, randomBytes } from 'node:crypto';
import { MAX_DISTINCT_SECRETS } from '../../shared/limits.ts';
import type { IdentifySecret } from '../../shared/sasl/mechanism.ts';

/** Numbers secrets in the order that they first appear. A fingerprint is a keyed hash, and stays in memory with its key. */
export class SecretIds {
  private readonly key = randomBytes(32);
  private readonly ids = new Map<string, number>();
  private readonly fingerprints: string[] = [];

  readonly identify: IdentifySecret = (secret) => {
    const fingerprint = this.fingerprint(secret);
    if (!this.has(fingerprint) && this.count < MAX_DISTINCT_SECRETS)
      this.ids.set(fingerprint, this.fingerprints.push(fingerprint));
    return this.ids.get(fingerprint);
  };

  get count(): number {
    return this.ids.size;
  }

  /** Gives out no number, so asking about a name leaves no trace in the capture. */
  fingerprint(value: Uint8Array | string): string {
    return createHmac('sha256', this.key).update(value).digest('base64');
  }

  fingerprintOf(id: number | undefined): string | undefined {
    return id === undefined ? undefined : this.fingerprints[id - 1];
  }

  has(fingerprint: string): boolean {
    return this.ids.has(fingerprint);
  }
}

/** For a connection that is recorded into no log. With a log, take `LogRecorder.identify`. */
export function newSecretIds(): IdentifySecret {
  return new SecretIds().identify;
}
