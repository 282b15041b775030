import { createCipheriv } from 'node:crypto';
import { expect, it } from 'vitest';
import { MAX_SHORT_BYTES, ShortGcm } from './short-gcm.ts';
import { Random } from './testing/fuzz.ts';

it.each([16, 32])(
  'opens what OpenSSL sealed with a key of %i bytes at each length, unless a bit is flipped',
  (keyBytes) => {
    const random = new Random(keyBytes);
    const key = random.bytes(keyBytes);
    const gcm = new ShortGcm(key);
    for (let length = 0; length <= MAX_SHORT_BYTES - 16; length++) {
      const [nonce, header, content] = [12, random.pick([5, 13]), length].map((bytes) => random.bytes(bytes));
      const cipher = createCipheriv(`aes-${keyBytes * 8}-gcm`, key, nonce).setAAD(header);
      const sealed = Buffer.concat([cipher.update(content), cipher.final(), cipher.getAuthTag()]);
      expect(content.equals(gcm.open(nonce, header, sealed))).toBe(true);
      const damaged = random.pick([nonce, header, sealed]);
      damaged[random.below(damaged.length)] ^= 1 << random.below(8);
      expect(gcm.open(nonce, header, sealed)).toBeUndefined();
    }
  },
);
