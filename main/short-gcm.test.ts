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

it('opens messages whose nonces count up, each as often as it comes, and leaves earlier ones as they were', () => {
  const random = new Random(1);
  const [key, iv, header] = [16, 12, 5].map((bytes) => random.bytes(bytes));
  const gcm = new ShortGcm(key);
  const opened = [];
  for (let sequence = 0; sequence < 600; sequence += random.pick([0, 1, 1, 1, 1, 3])) {
    const nonce = Buffer.from(iv);
    nonce.writeInt32BE(iv.readInt32BE(8) ^ sequence, 8);
    const content = random.bytes(random.below(random.pick([20, 20, 20, sequence + 1])));
    const cipher = createCipheriv('aes-128-gcm', key, nonce).setAAD(header);
    const sealed = Buffer.concat([cipher.update(content), cipher.final(), cipher.getAuthTag()]);
    opened.push([content, gcm.open(nonce, header, sealed)]);
  }
  expect(opened.filter(([content, result]) => !result || !content.equals(result))).toEqual([]);
});
