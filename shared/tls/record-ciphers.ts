// Derives one direction's keys from a logged secret, and opens its records in order. TLS 1.3 is RFC 8446, 5.2 and 7.
// TLS 1.2 is RFC 5246, 6.2.3 and 6.3, with RFC 5288 (GCM), RFC 7905 (ChaCha20) and RFC 7366 (encrypt-then-MAC).
import { aesCbc, aesGcm, chaCha20Poly1305, type Hash, hmac, type OpenAead, TAG_BYTES } from '#ciphers';
import { NO_BYTES, toUtf8 } from '../bytes.ts';
import type { Side } from '../capture/frame.ts';
import { cipherName } from './ciphers.ts';
import { RECORD_HEADER_BYTES } from './messages.ts';

export interface Suite {
  mode: 'gcm' | 'chacha' | 'cbc';
  keyBytes: number;
  /** The hash that derives keys. */
  hash: Hash;
  /** That of a CBC suite's MAC. */
  mac: Hash;
}

/** Takes the next record with its header. The result is undefined if the record was not made with these keys. */
export type OpenRecord = (record: Uint8Array) => Uint8Array | undefined;

export const HASH_BYTES: Record<Hash, number> = { sha1: 20, sha256: 32, sha384: 48 };
const BLOCK_BYTES = 16;
const NONCE_BYTES = 12;
const SEQUENCE_BYTES = 8;

/** Undefined for a suite that Kaftap cannot decrypt. */
export function suiteOf(code: number): Suite | undefined {
  const parts = /(?:AES_(128|256)_(GCM|CBC)|CHACHA20_POLY1305)_SHA(256|384)?$/.exec(cipherName(code));
  if (!parts) return undefined;
  const [, bits = 256, mode, sha] = parts;
  const hash = sha === '384' ? 'sha384' : 'sha256';
  return {
    mode: mode === 'GCM' ? 'gcm' : mode === 'CBC' ? 'cbc' : 'chacha',
    keyBytes: Number(bits) / 8,
    hash,
    mac: sha ? hash : 'sha1',
  };
}

function aeadOf({ mode }: Suite, key: Uint8Array): OpenAead {
  return mode === 'gcm' ? aesGcm(key) : chaCha20Poly1305(key);
}

/** Writes `base` to `target`, with the sequence number XORed into its last bytes. */
function withSequence(target: Uint8Array, base: Uint8Array, sequence: number): Uint8Array {
  for (let at = base.length - 1, rest = sequence; at >= 0; at--) {
    target[at] = (base[at] ?? 0) ^ (rest & 0xff);
    if (rest > 0) rest = Math.floor(rest / 256);
  }
  return target;
}

/** HKDF-Expand-Label, for no more than one hash's length. */
function expandLabel(hash: Hash, secret: Uint8Array, label: string, length: number): Uint8Array {
  const name = toUtf8(`tls13 ${label}`);
  const info = Uint8Array.of(0, length, name.length, ...name, 0);
  return hmac(hash, secret, info, Uint8Array.of(1)).subarray(0, length);
}

/** The traffic secret that follows a KeyUpdate. */
export function updatedSecret({ hash }: Suite, secret: Uint8Array): Uint8Array {
  return expandLabel(hash, secret, 'traffic upd', secret.length);
}

/** What it opens still ends with the content's type and padding. */
export function tls13Cipher(suite: Suite, secret: Uint8Array): OpenRecord {
  const open = aeadOf(suite, expandLabel(suite.hash, secret, 'key', suite.keyBytes));
  const iv = expandLabel(suite.hash, secret, 'iv', NONCE_BYTES);
  const nonce = new Uint8Array(NONCE_BYTES);
  const header = Uint8Array.of(23, 3, 3, 0, 0);
  let sequence = 0;
  return (record) => {
    const sealed = record.subarray(RECORD_HEADER_BYTES);
    header[3] = sealed.length >> 8;
    header[4] = sealed.length;
    return sealed.length > TAG_BYTES ? open(withSequence(nonce, iv, sequence++), header, sealed) : undefined;
  };
}

export interface Tls12Session {
  suite: Suite;
  clientRandom: Uint8Array;
  serverRandom: Uint8Array;
  encryptThenMac: boolean;
}

/** The first `length` bytes of the key block, or a few more. */
function keyBlock(session: Tls12Session, master: Uint8Array, length: number): Uint8Array {
  const { hash } = session.suite;
  const seed = Uint8Array.of(...toUtf8('key expansion'), ...session.serverRandom, ...session.clientRandom);
  const block: number[] = [];
  for (let link: Uint8Array = seed; block.length < length; ) {
    link = hmac(hash, master, link);
    block.push(...hmac(hash, master, link, seed));
  }
  return Uint8Array.from(block);
}

/** Returns the function that gives what TLS 1.2 authenticates beside the next record's content. */
function tls12Headers(): (record: Uint8Array, length: number) => Uint8Array {
  const header = new Uint8Array(SEQUENCE_BYTES + RECORD_HEADER_BYTES);
  const zeros = new Uint8Array(SEQUENCE_BYTES);
  let sequence = 0;
  return (record, length) => {
    withSequence(header, zeros, sequence++).set(record.subarray(0, 3), SEQUENCE_BYTES);
    header[11] = length >> 8;
    header[12] = length;
    return header;
  };
}

function tls12Aead(suite: Suite, key: Uint8Array, iv: Uint8Array): OpenRecord {
  const open = aeadOf(suite, key);
  const nextHeader = tls12Headers();
  const nonce = new Uint8Array(NONCE_BYTES);
  // GCM's records start with the part of the nonce that the IV lacks.
  const sealedAt = RECORD_HEADER_BYTES + NONCE_BYTES - iv.length;
  let sequence = 0;
  return (record) => {
    const length = record.length - sealedAt - TAG_BYTES;
    if (length < 0) return undefined;
    withSequence(nonce, iv, suite.mode === 'chacha' ? sequence++ : 0);
    nonce.set(record.subarray(RECORD_HEADER_BYTES, sealedAt), iv.length);
    return open(nonce, nextHeader(record, length), record.subarray(sealedAt));
  };
}

function tls12Cbc({ suite, encryptThenMac }: Tls12Session, key: Uint8Array, macKey: Uint8Array): OpenRecord {
  const decrypt = aesCbc(key);
  const nextHeader = tls12Headers();
  const withoutMac = (record: Uint8Array, signed: Uint8Array): Uint8Array | undefined => {
    const length = signed.length - macKey.length;
    const content = signed.subarray(0, Math.max(0, length));
    const mac = hmac(suite.mac, macKey, nextHeader(record, length), content);
    return mac.every((byte, at) => byte === signed[length + at]) ? content : undefined;
  };
  return (record) => {
    const body = record.subarray(RECORD_HEADER_BYTES);
    const blocks = encryptThenMac ? (withoutMac(record, body) ?? NO_BYTES) : body;
    if (blocks.length < 2 * BLOCK_BYTES || blocks.length % BLOCK_BYTES !== 0) return undefined;
    const padded = decrypt(blocks);
    const content = padded.subarray(0, -1 - (padded.at(-1) ?? 0));
    return encryptThenMac ? content : withoutMac(record, content);
  };
}

export function tls12Cipher(session: Tls12Session, master: Uint8Array, from: Side): OpenRecord {
  const { mode, keyBytes, mac } = session.suite;
  const macBytes = mode === 'cbc' ? HASH_BYTES[mac] : 0;
  const ivBytes = { gcm: 4, chacha: NONCE_BYTES, cbc: 0 }[mode];
  const block = keyBlock(session, master, 2 * (macBytes + keyBytes + ivBytes));
  // The block holds pairs, each with the client's part first: MAC keys, keys and IVs.
  const part = (before: number, length: number): Uint8Array =>
    block.subarray(2 * before + (from === 'client' ? 0 : length)).subarray(0, length);
  const key = part(macBytes, keyBytes);
  return mode === 'cbc'
    ? tls12Cbc(session, key, part(0, macBytes))
    : tls12Aead(session.suite, key, part(keyBytes, ivBytes));
}
