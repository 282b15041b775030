// Java's own key store format, as sun.security.provider.JavaKeyStore and KeyProtector define it.
import { createHash, createPrivateKey, type KeyObject, X509Certificate } from 'node:crypto';
import { derChildren, readDer } from '../../shared/der.ts';
import { Cursor } from '../../shared/protocol/cursor.ts';
import { type Store, withAnyPassword } from './store.ts';

const PRIVATE_KEY_ENTRY = 1;
const DIGEST_BYTES = 20;
const TIMESTAMP_BYTES = 8;

function digest(password: string, bytes: Uint8Array): Buffer {
  return createHash('sha1').update(Buffer.from(password, 'utf16le').swap16()).update(bytes).digest();
}

/** The key is a salt, the PKCS#8 bytes under a chain of SHA-1 digests, and a digest of those bytes. */
function recoverKey(sealed: Uint8Array, password: string): KeyObject | undefined {
  const key = Buffer.from(sealed.subarray(DIGEST_BYTES, -DIGEST_BYTES));
  let pad = sealed.subarray(0, DIGEST_BYTES);
  for (const [at, byte] of key.entries()) {
    if (at % DIGEST_BYTES === 0) pad = digest(password, pad);
    key[at] = byte ^ (pad[at % DIGEST_BYTES] ?? 0);
  }
  if (!digest(password, key).equals(sealed.subarray(-DIGEST_BYTES))) return undefined;
  return createPrivateKey({ key, format: 'der', type: 'pkcs8' });
}

/** Certificates are stored in the clear, so a trust store needs no password, as in Java. */
export function readJks(bytes: Uint8Array, passwords: readonly string[]): Store {
  const store: Store = { certificates: [], keys: [] };
  const cursor = new Cursor(bytes, 4);
  const namesCertificateTypes = cursor.int32() === 2;
  for (let entries = cursor.int32(); entries > 0; entries--) {
    const hasKey = cursor.int32() === PRIVATE_KEY_ENTRY;
    cursor.skip(cursor.int16() & 0xffff);
    cursor.skip(TIMESTAMP_BYTES);
    if (hasKey) {
      const sealed = derChildren(readDer(cursor.take(cursor.int32() >>> 0)))[1]?.content;
      if (!sealed) throw new Error('A key entry holds no key');
      store.keys.push(() => withAnyPassword(['', ...passwords], (password) => recoverKey(sealed, password)));
    }
    for (let chain = hasKey ? cursor.int32() : 1; chain > 0; chain--) {
      if (namesCertificateTypes) cursor.skip(cursor.int16() & 0xffff);
      store.certificates.push(new X509Certificate(cursor.take(cursor.int32() >>> 0)));
    }
  }
  return store;
}

/** A store ends in a digest of its password, a fixed phrase and its content. */
export function isJksPassword(bytes: Uint8Array, password: string): boolean {
  const content = Buffer.concat([Buffer.from('Mighty Aphrodite'), bytes.subarray(0, -DIGEST_BYTES)]);
  return digest(password, content).equals(bytes.subarray(-DIGEST_BYTES));
}
