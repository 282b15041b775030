// AES-GCM for short messages (NIST SP 800-38D). Node needs a new decipher object for each message, which costs
// several times what a short one takes to open. Here one AES object of the runtime's makes every key stream, and
// only the tag's hash, GHASH, is computed in JavaScript. It only reads captures, so its timing gives nothing away.
import { type Cipher, createCipheriv } from 'node:crypto';
import { int32At } from '../shared/bytes.ts';

const BLOCK_BYTES = 16;
/** Past this, the runtime's own GCM is faster. */
export const MAX_SHORT_BYTES = 1024;
/** GHASH's polynomial. */
const REDUCTION = 0xe1000000;

/** What a byte that is shifted out of a block leaves in its first word. */
const CARRIES = Int32Array.from({ length: 256 }, (_, byte) => {
  let carry = 0;
  for (let bit = 0; bit < 8; bit++) if (byte & (1 << bit)) carry ^= REDUCTION >>> (7 - bit);
  return carry;
});

// All keys share these, as a message is opened in one call.
const counters = new Uint8Array(MAX_SHORT_BYTES + BLOCK_BYTES);
for (let block = 0; block * BLOCK_BYTES < counters.length; block++)
  counters[block * BLOCK_BYTES + 15] = block + 1;
const counterWords = new DataView(counters.buffer);
const firstCounters = Array.from({ length: counters.length / BLOCK_BYTES }, (_, blocks) =>
  counters.subarray(0, (blocks + 1) * BLOCK_BYTES),
);
const hash = new Uint8Array(BLOCK_BYTES);
const hashWords = new DataView(hash.buffer);
const lengths = new Uint8Array(BLOCK_BYTES);
const lengthWords = new DataView(lengths.buffer);

/** The product of the hash key with each byte, as four words. */
function productsOf(hashKey: Uint8Array): Int32Array {
  const products = new Int32Array(256 * 4);
  let [a = 0, b = 0, c = 0, d = 0] = [0, 4, 8, 12].map((at) => int32At(hashKey, at));
  for (let bit = 0x80; bit > 0; bit >>= 1) {
    products.set([a, b, c, d], bit * 4);
    [a, b, c, d] = [
      (a >>> 1) ^ (d & 1 ? REDUCTION : 0),
      (b >>> 1) | (a << 31),
      (c >>> 1) | (b << 31),
      (d >>> 1) | (c << 31),
    ];
  }
  for (let byte = 3; byte < 256; byte++) {
    const lowest = byte & -byte;
    for (let word = 0; word < 4; word++)
      products[byte * 4 + word] =
        (products[lowest * 4 + word] ?? 0) ^ (products[(byte ^ lowest) * 4 + word] ?? 0);
  }
  return products;
}

/** Adds the first `length` bytes to `hash`, padded to whole blocks. */
function addToHash(products: Int32Array, bytes: Uint8Array, length: number): void {
  for (let start = 0; start < length; start += BLOCK_BYTES) {
    let a = 0;
    let b = 0;
    let c = 0;
    let d = 0;
    for (let at = BLOCK_BYTES - 1; at >= 0; at--) {
      const row = ((hash[at] ?? 0) ^ (start + at < length ? (bytes[start + at] ?? 0) : 0)) * 4;
      const carry = CARRIES[d & 0xff] ?? 0;
      d = ((d >>> 8) | (c << 24)) ^ (products[row + 3] ?? 0);
      c = ((c >>> 8) | (b << 24)) ^ (products[row + 2] ?? 0);
      b = ((b >>> 8) | (a << 24)) ^ (products[row + 1] ?? 0);
      a = (a >>> 8) ^ carry ^ (products[row] ?? 0);
    }
    hashWords.setInt32(0, a);
    hashWords.setInt32(4, b);
    hashWords.setInt32(8, c);
    hashWords.setInt32(12, d);
  }
}

export class ShortGcm {
  private readonly aes: Cipher;
  private readonly products: Int32Array;

  constructor(key: Uint8Array) {
    this.aes = createCipheriv(`aes-${key.length * 8}-ecb`, key, null);
    this.products = productsOf(this.aes.update(new Uint8Array(BLOCK_BYTES)));
  }

  /** `sealed` is at most `MAX_SHORT_BYTES` long, and ends with its tag. The result is undefined if that does not fit. */
  open(nonce: Uint8Array, header: Uint8Array, sealed: Uint8Array): Uint8Array | undefined {
    const length = sealed.length - BLOCK_BYTES;
    const blocks = firstCounters[Math.ceil(length / BLOCK_BYTES)] ?? counters;
    for (let word = 0; word < nonce.length; word += 4) {
      const value = int32At(nonce, word);
      for (let at = word; at < blocks.length; at += BLOCK_BYTES) counterWords.setInt32(at, value);
    }
    // Its first block masks the tag.
    const stream = this.aes.update(blocks);
    for (let at = 0; at < BLOCK_BYTES; at += 4) hashWords.setInt32(at, 0);
    lengthWords.setInt32(4, header.length * 8);
    lengthWords.setInt32(12, length * 8);
    addToHash(this.products, header, header.length);
    addToHash(this.products, sealed, length);
    addToHash(this.products, lengths, BLOCK_BYTES);
    for (let at = 0; at < BLOCK_BYTES; at++)
      if (((hash[at] ?? 0) ^ (stream[at] ?? 0)) !== sealed[length + at]) return undefined;
    for (let at = 0; at < length; at++) stream[at] = (stream[at + BLOCK_BYTES] ?? 0) ^ (sealed[at] ?? 0);
    return new Uint8Array(stream.buffer, stream.byteOffset, length);
  }
}
