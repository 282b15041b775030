// What TLS records are opened with. shared/ imports this as `#ciphers`. AES and the hashes are the runtime's own.
// ChaCha20-Poly1305 comes from a library, because Electron's crypto module lacks it.
import { createDecipheriv, createHmac } from 'node:crypto';
import { chacha20poly1305 } from '@noble/ciphers/chacha.js';
import { MAX_SHORT_BYTES, ShortGcm } from './short-gcm.ts';

export type Hash = 'sha1' | 'sha256' | 'sha384';

/** `sealed` ends with its tag. The result is undefined if that does not fit. */
export type OpenAead = (nonce: Uint8Array, header: Uint8Array, sealed: Uint8Array) => Uint8Array | undefined;

export const TAG_BYTES = 16;
/** For no more than a handshake and a login, the table of a `ShortGcm` does not pay. */
const FEW_RECORDS = 8;

export function hmac(hash: Hash, key: Uint8Array, ...parts: Uint8Array[]): Uint8Array {
  return parts.reduce((mac, part) => mac.update(part), createHmac(hash, key)).digest();
}

export function aesGcm(key: Uint8Array): OpenAead {
  let short: ShortGcm | undefined;
  let opened = 0;
  return (nonce, header, sealed) => {
    if (sealed.length <= MAX_SHORT_BYTES && ++opened > FEW_RECORDS) {
      short ??= new ShortGcm(key);
      return short.open(nonce, header, sealed);
    }
    const decipher = createDecipheriv(key.length === 16 ? 'aes-128-gcm' : 'aes-256-gcm', key, nonce);
    decipher.setAAD(header).setAuthTag(sealed.subarray(-TAG_BYTES));
    const content = decipher.update(sealed.subarray(0, -TAG_BYTES));
    try {
      decipher.final();
      return content;
    } catch {
      return undefined;
    }
  };
}

export function chaCha20Poly1305(key: Uint8Array): OpenAead {
  return (nonce, header, sealed) => {
    try {
      return chacha20poly1305(key, nonce, header).decrypt(sealed);
    } catch {
      return undefined;
    }
  };
}

/** Takes whole blocks, of which the first is the IV. The padding stays. */
export function aesCbc(key: Uint8Array): (blocks: Uint8Array) => Uint8Array {
  // Each block depends only on the one before it, so one decipher serves every record.
  const decipher = createDecipheriv(`aes-${key.length * 8}-cbc`, key, new Uint8Array(16));
  decipher.setAutoPadding(false);
  return (blocks) => decipher.update(blocks).subarray(16);
}
