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

/** Nonces mostly count up, so the key streams of this many that differ only in their last bits are made in one call. */
const RUN = 32;
/** A message that needs a longer key stream than this gets its own call. */
const MAX_RUN_STREAM_BYTES = 512;

// All keys share these, as a message is opened in one call.
const counters = new DataView(new ArrayBuffer(RUN * MAX_RUN_STREAM_BYTES));
const hash = new Int32Array(4);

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

/** Multiplies `hash` by the hash key. */
function multiplyHash(products: Int32Array): void {
  const w = hash[0] ?? 0;
  const x = hash[1] ?? 0;
  const y = hash[2] ?? 0;
  const z = hash[3] ?? 0;
  // The product has eight words until it is reduced. Each round takes one byte of every word.
  let a = 0;
  let b = 0;
  let c = 0;
  let d = 0;
  let e = 0;
  let f = 0;
  let g = 0;
  let h = 0;
  for (let shift = 0; shift < 32; shift += 8) {
    const p = ((w >>> shift) & 0xff) << 2;
    const q = ((x >>> shift) & 0xff) << 2;
    const r = ((y >>> shift) & 0xff) << 2;
    const s = ((z >>> shift) & 0xff) << 2;
    h = (h >>> 8) | (g << 24);
    g = ((g >>> 8) | (f << 24)) ^ (products[s + 3] ?? 0);
    f = ((f >>> 8) | (e << 24)) ^ (products[s + 2] ?? 0) ^ (products[r + 3] ?? 0);
    e = ((e >>> 8) | (d << 24)) ^ (products[s + 1] ?? 0) ^ (products[r + 2] ?? 0) ^ (products[q + 3] ?? 0);
    d = ((d >>> 8) | (c << 24)) ^ (products[s] ?? 0) ^ (products[r + 1] ?? 0) ^ (products[q + 2] ?? 0);
    d ^= products[p + 3] ?? 0;
    c = ((c >>> 8) | (b << 24)) ^ (products[r] ?? 0) ^ (products[q + 1] ?? 0) ^ (products[p + 2] ?? 0);
    b = ((b >>> 8) | (a << 24)) ^ (products[q] ?? 0) ^ (products[p + 1] ?? 0);
    a = (a >>> 8) ^ (products[p] ?? 0);
  }
  hash[0] = a ^ reduced(0, e);
  hash[1] = b ^ reduced(e, f);
  hash[2] = c ^ reduced(f, g);
  hash[3] = d ^ reduced(g, h);
}

/** A word of the product's upper half, times 1 + x + x² + x⁷, with what spills from the word before it. */
function reduced(before: number, word: number): number {
  return word ^ (word >>> 1) ^ (word >>> 2) ^ (word >>> 7) ^ (before << 31) ^ (before << 30) ^ (before << 25);
}

/** The word at `at`, with zeros from `end` on. */
function paddedWord(bytes: Uint8Array, at: number, end: number): number {
  if (at >= end) return 0;
  const word = int32At(bytes, at);
  return at + 4 <= end ? word : word & ~(-1 >>> (8 * (end - at)));
}

/** The key streams of nonces that differ only in their last bits. Each starts with the block that masks its tag. */
class KeyStreams {
  readonly memory: ArrayBufferLike;
  readonly offset: number;
  readonly words: DataView;
  readonly bytesEach: number;
  /** A bit for each stream. A message is decrypted in its stream's place, so none serves twice. */
  used = 0;

  constructor(aes: Cipher, nonce: Uint8Array, count: number, bytesEach: number) {
    const [first, second] = [int32At(nonce, 0), int32At(nonce, 4)];
    let at = 0;
    for (let third = int32At(nonce, 8) & -count; at < count * bytesEach; third = (third + 1) | 0) {
      for (let block = 1; block * BLOCK_BYTES <= bytesEach; block++, at += BLOCK_BYTES) {
        counters.setInt32(at, first);
        counters.setInt32(at + 4, second);
        counters.setInt32(at + 8, third);
        counters.setInt32(at + 12, block);
      }
    }
    const streams = aes.update(new Uint8Array(counters.buffer, 0, at));
    this.memory = streams.buffer;
    this.offset = streams.byteOffset;
    this.words = new DataView(this.memory, this.offset, at);
    this.bytesEach = bytesEach;
  }
}

export class ShortGcm {
  private readonly aes: Cipher;
  private readonly products: Int32Array;
  /** The last nonce, as words and without its last bits. */
  private readonly lastRun = new Int32Array(3);
  private run: KeyStreams | undefined = undefined;
  private runBytes = 0;

  constructor(key: Uint8Array) {
    this.aes = createCipheriv(`aes-${key.length * 8}-ecb`, key, null);
    this.products = productsOf(this.aes.update(new Uint8Array(BLOCK_BYTES)));
  }

  /**
   * `header` is at most a block long. `sealed` is at most `MAX_SHORT_BYTES` long, and ends with its tag. The result is
   * undefined if that does not fit.
   */
  open(nonce: Uint8Array, header: Uint8Array, sealed: Uint8Array): Uint8Array | undefined {
    const { products } = this;
    const length = sealed.length - BLOCK_BYTES;
    const streamBytes = (sealed.length + BLOCK_BYTES - 1) & -BLOCK_BYTES;
    const place = int32At(nonce, 8) & (RUN - 1);
    const run = this.takeFromRun(nonce, place, streamBytes);
    const { words, memory, offset } = run ?? new KeyStreams(this.aes, nonce, 1, streamBytes);
    const start = (run ? place * run.bytesEach : 0) + BLOCK_BYTES;
    for (let word = 0; word < 4; word++) hash[word] = paddedWord(header, 4 * word, header.length);
    multiplyHash(products);
    for (let at = 0; at < length; at += BLOCK_BYTES) {
      for (let word = 0; word < 4; word++) {
        const value = paddedWord(sealed, at + 4 * word, length);
        const to = start + at + 4 * word;
        hash[word] = (hash[word] ?? 0) ^ value;
        words.setInt32(to, words.getInt32(to) ^ value);
      }
      multiplyHash(products);
    }
    hash[1] = (hash[1] ?? 0) ^ (header.length * 8);
    hash[3] = (hash[3] ?? 0) ^ (length * 8);
    multiplyHash(products);
    for (let word = 0; word < 4; word++) {
      const tag = (hash[word] ?? 0) ^ words.getInt32(start - BLOCK_BYTES + 4 * word);
      if (tag !== int32At(sealed, length + 4 * word)) return undefined;
    }
    return new Uint8Array(memory, offset + start, length);
  }

  /** Undefined if the nonce's run has no stream for it. Random nonces never start a run. */
  private takeFromRun(nonce: Uint8Array, place: number, streamBytes: number): KeyStreams | undefined {
    const { lastRun } = this;
    let sameRun = true;
    for (let word = 0; word < 3; word++) {
      const value = int32At(nonce, 4 * word) & (word < 2 ? -1 : -RUN);
      if (value !== lastRun[word]) sameRun = false;
      lastRun[word] = value;
    }
    if (!sameRun) this.run = undefined;
    if (!sameRun || streamBytes > MAX_RUN_STREAM_BYTES) return undefined;
    this.runBytes = Math.max(this.runBytes, streamBytes);
    this.run ??= new KeyStreams(this.aes, nonce, RUN, this.runBytes);
    if (streamBytes > this.run.bytesEach || this.run.used & (1 << place)) return undefined;
    this.run.used |= 1 << place;
    return this.run;
  }
}
