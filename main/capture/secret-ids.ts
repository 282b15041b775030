import { createHmac, randomBytes } from 'node:crypto';
import { MAX_DISTINCT_SECRETS } from '../../shared/limits.ts';
import type { IdentifySecret } from '../../shared/sasl/mechanism.ts';

/** Numbers secrets in the order that they first appear. The key and the hashes stay in memory. */
export function newSecretIds(): IdentifySecret {
  const key = randomBytes(32);
  const ids = new Map<string, number>();
  return (secret) => {
    const hash = createHmac('sha256', key).update(secret).digest('base64');
    if (!ids.has(hash) && ids.size < MAX_DISTINCT_SECRETS) ids.set(hash, ids.size + 1);
    return ids.get(hash);
  };
}
