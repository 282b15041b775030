// Seeded mutation fuzzing. `npm run soak` sets KAFTAP_FUZZ_CASES; a failure names the case that repeats it.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Script } from 'node:vm';
import { it } from 'vitest';

const CASES = Number(process.env.KAFTAP_FUZZ_CASES ?? 600);
const FIRST_CASE = Number(process.env.KAFTAP_FUZZ_FIRST ?? 0);
const BATCH = 200;
/** A batch takes a fraction of a second. Only a script's time-out can stop a loop that never yields. */
const HANG_MS = 300_000;
/** Inputs are a few kilobytes, so this much can only come from trusting a declared length. */
const MAX_RESIDENT_BYTES = 1536 * 2 ** 20;

const EDGE_BYTES = [0, 1, 2, 0x2c, 0x3d, 0x7f, 0x80, 0xfe, 0xff];
const EDGE_WORDS = [
  '00000000',
  'ffffffff',
  '7fffffff',
  '80000000',
  'ffffff7f',
  '07fffff0',
  'ffffffff0f',
  'ffff',
  '7fff',
].map((hex) => Buffer.from(hex, 'hex'));

export class Random {
  private state: number;

  constructor(seed: number) {
    this.state = Math.imul(seed, 0x2c1b3c6d);
  }

  /** From 0 to `limit` - 1, by a Weyl sequence and the finaliser of MurmurHash3. */
  below(limit: number): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return Math.floor((((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32) * limit);
  }

  pick<Item>(items: readonly Item[]): Item {
    const item = items[this.below(items.length)];
    if (item === undefined) throw new Error('There is nothing to pick from');
    return item;
  }

  bytes(length: number): Buffer {
    return Buffer.from(Array.from({ length }, () => this.below(256)));
  }

  /** Cuts bytes at a few places. */
  split(bytes: Uint8Array): Uint8Array[] {
    const cuts = Array.from({ length: this.below(4) }, () => this.below(this.below(2) ? 14 : bytes.length));
    const edges = [0, ...cuts.sort((left, right) => left - right), bytes.length];
    return edges.slice(1).map((end, index) => bytes.subarray(edges[index], end));
  }

  /** A copy with one to `most` flips, edge values, insertions, deletions or cuts. */
  mutate(original: Uint8Array, most = 3): Buffer {
    let bytes = Buffer.from(original);
    for (let left = 1 + this.below(most); left > 0; left--) {
      // Sizes and keys come first, so the head gets more than its share.
      const at = this.below(this.below(4) ? bytes.length : Math.min(bytes.length, 16));
      const splice = (removed: number, added: Uint8Array): void => {
        bytes = Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + removed)]);
      };
      const kind = this.below(16);
      if (kind < 4) bytes[at] = (bytes[at] ?? 0) ^ (1 << this.below(8));
      else if (kind < 6) bytes[at] = this.below(256);
      else if (kind < 8) bytes[at] = (bytes[at] ?? 0) + this.below(65) - 32;
      else if (kind < 10) bytes[at] = this.pick(EDGE_BYTES);
      else if (kind < 12) this.pick(EDGE_WORDS).copy(bytes, at);
      else if (kind < 13) splice(0, this.bytes(1 + this.below(8)));
      else if (kind < 15) splice(1 + this.below(8), Buffer.alloc(0));
      else bytes = bytes.subarray(0, at);
    }
    return bytes;
  }
}

/** A test that runs `check` once for each case. It fails on a throw, a hang or runaway memory. */
export function fuzz(name: string, check: (random: Random) => void): void {
  it(`${name} (fuzz)`, { timeout: 0 }, async () => {
    const script = new Script('batch()');
    const end = FIRST_CASE + CASES;
    let next = FIRST_CASE;
    const batch = (): void => {
      for (const last = Math.min(end, next + BATCH); next < last; next++) check(new Random(next));
      if (process.memoryUsage.rss() > MAX_RESIDENT_BYTES) throw new Error('Memory has passed its cap');
    };
    for (; next < end; await nextTurn()) {
      try {
        script.runInNewContext({ batch }, { timeout: HANG_MS });
      } catch (cause) {
        throw new Error(`Repeat this with KAFTAP_FUZZ_FIRST=${next} KAFTAP_FUZZ_CASES=1`, { cause });
      }
    }
  });
}
