import { gzipSync } from 'node:zlib';
import crc32 from 'crc-32';
import crc32c from 'crc-32/crc32c.js';
import fc from 'fast-check';
import snappy from 'snappyjs';
import { describe, expect, test } from 'vitest';
import { MAX_BATCH_BYTES } from '../../shared/limits.ts';
import { BatchProblem } from '../../shared/records/batch.ts';
import { markerOf } from '../../shared/records/markers.ts';
import { readBatches } from '../../shared/records/read-batch.ts';
import { RECORD_SAMPLES, recordSample } from '../testing/record-samples.ts';
import { decompress, decompressBriefly } from './decompress.ts';

const FUZZ = { seed: 5, numRuns: Number(process.env.KAFTAP_FUZZ_CASES ?? 1000) };
const NO_TIME_LIMIT = 0;

const fromBase64 = (text) => Buffer.from(text, 'base64');
const toBase64 = (bytes) => bytes && Buffer.from(bytes).toString('base64');

const read = (...parts) => [...readBatches(Buffer.concat(parts), decompress)];
const outcomes = (batches) => batches.map(({ problem, count }) => problem?.kind ?? count);

/** Puts right an entry's length and checksum, so that damage gets past them. */
function resealed(entry) {
  entry.writeInt32BE(entry.length - 12, 8);
  if (entry[16] === 2) entry.writeInt32BE(crc32c.buf(entry.subarray(21)), 17);
  else entry.writeInt32BE(crc32.buf(entry.subarray(16)), 12);
  return entry;
}

const batchOf = (codec, payload) =>
  resealed(Buffer.concat([recordSample(`v2 ${codec}`).subarray(0, 61), payload]));

function littleEndian(value, width) {
  const bytes = Buffer.alloc(width);
  bytes.writeUIntLE(value, 0, width);
  return bytes;
}

test.for(RECORD_SAMPLES)('reads what Kafka reads: $name', ({ bytes, records }) => {
  const batches = read(fromBase64(bytes));
  expect(batches.filter(({ problem }) => problem)).toEqual([]);
  expect(
    batches
      .flatMap((batch) => [...batch.records()])
      .map(({ offset, timestamp, key, value, headers }) => ({
        offset: String(offset),
        timestamp,
        key: toBase64(key),
        value: toBase64(value),
        headers: headers.map((header) => ({ key: header.key, value: toBase64(header.value) })),
      })),
  ).toEqual(records);
});

test.for(['abort', 'commit'])('reads the marker that ends a transaction with %s', (type) => {
  const [batch] = read(recordSample(type));
  expect(batch.header).toMatchObject({ control: true, transactional: true, producer: { id: 42n, epoch: 3 } });
  expect([...batch.records()].map(markerOf)).toEqual([{ type, coordinatorEpoch: 9 }]);
});

describe('beside a bad batch, the others still show', { timeout: 60_000 }, () => {
  const good = recordSample('v2 lz4');

  test('when a Fetch ends anywhere inside the last one', () => {
    for (let cut = 1; cut < good.length; cut++)
      expect(outcomes(read(recordSample('v1 gzip'), good.subarray(0, cut)))).toEqual([3, 'partial']);
  });

  test.for(['v0 gzip', 'v1 snappy', 'v2 none', 'v2 zstd'])('when a bit of %s is flipped', (name) => {
    const damaged = recordSample(name);
    damaged[damaged.length - 9] ^= 1;
    const batches = read(good, damaged, good);
    expect(outcomes(batches)).toEqual([3, 'corrupt', 3]);
    expect(batches[1].problem.message).toMatch(/^The checksum is [\da-f]{8}, but the bytes give/);
  });

  test('and so do its own records before the fault', () => {
    const lying = recordSample('v2 none');
    lying.writeInt32BE(2 ** 31 - 1, 57);
    const [batch] = read(resealed(lying));
    expect(batch.problem.message).toBe('The batch claims 2147483647 records but holds 3');
    expect([...batch.records()]).toHaveLength(3);
  });

  test('a batch that is walked first has the same count and problem, however far the walk went', () => {
    const lying = recordSample('v2 none');
    lying.writeInt32BE(4, 57);
    for (const steps of [1, 3, 4]) {
      const [batch] = read(resealed(lying));
      const walk = batch.walk();
      expect(Array.from({ length: steps }, () => walk.next()).at(-1)).toBe(steps < 4);
      expect([batch.count, batch.problem.message]).toEqual([3, 'The batch claims 4 records but holds 3']);
    }
  });

  const megabytes = (part) => Array(MAX_BATCH_BYTES / 2 ** 20 + 1).fill(part);
  const lz4Match = Buffer.from([0x1f, 0, 1, 0, ...Array(4200).fill(255), 0, 0]);
  const zstdRun = Buffer.concat(Array(8).fill(Buffer.from([0x02, 0x00, 0x10, 0])));
  test.for([
    ['gzip', () => megabytes(gzipSync(Buffer.alloc(2 ** 20)))],
    ['snappy', () => [Buffer.from([0xff, 0xff, 0xff, 0xff, 0x0f])]],
    ['lz4', () => [good.subarray(61, 68), ...megabytes([littleEndian(lz4Match.length, 4), lz4Match]).flat()]],
    ['zstd', () => [Buffer.from('28b52ffd0038', 'hex'), ...megabytes(zstdRun), Buffer.from([1, 0, 0])]],
  ])('when %s unpacks to more than the limit', ([codec, parts]) => {
    expect(outcomes(read(batchOf(codec, Buffer.concat(parts())), good))).toEqual(['too-large', 3]);
  });
});

test('unpacking briefly reads the same records, and overwrites none that were unpacked to last', () => {
  const samples = RECORD_SAMPLES.filter(({ name }) => name.includes('lz4'));
  const valuesOf = ([batch]) => [...batch.records()].map(({ value }) => toBase64(value));
  const lasting = samples.map(({ bytes }) => read(fromBase64(bytes)));
  const brief = samples.map(({ bytes }) => valuesOf(readBatches(fromBase64(bytes), decompressBriefly)));
  expect(brief).toEqual(samples.map(({ records }) => records.map(({ value }) => value)));
  expect(lasting.map(valuesOf)).toEqual(brief);
});

const TEXT = Array.from({ length: 4500 }, (_, index) => `order ${index % 7} shipped; `).join('');
/** From `lz4 -B4 -BD -BX --content-size`: linked blocks and every checksum, which Kafka's own writer leaves out. */
const LZ4_FRAME = fromBase64(
  `BCJNGFxA1CoBAAAAAAAjNwEAAPICb3JkZXIgMCBzaGlwcGVkOyARABwxEQAcMhEAHDMRABw0EQAcNREAHDYRAA93AP${'/'.repeat(340)}9rUGVkOyBvYYKtcTQAAAAPqv${'/'.repeat(57)}mUHBlZDsgX9GpEgAAAACnbtbe`,
);
/** From `zstd --ultra -22` on a pipe, which declares a window of 128 MiB. */
const ZSTD_FRAME = fromBase64(
  'KLUv/QSIbQEAuG9yZGVyIDAgc2hpcHBlZDsgMTIzNDU2CCCQY+NaKnoG8CEMkcghLEikwS4B5R9Qig==',
);

test.for([
  ['lz4', LZ4_FRAME],
  ['zstd', ZSTD_FRAME],
])("reads the frames of %s's own tool, also two in a row", ([codec, frame]) => {
  expect(Buffer.from(decompress(codec, Buffer.concat([frame, frame]), 2)).toString()).toBe(TEXT + TEXT);
});

describe('fuzzing', { timeout: NO_TIME_LIMIT }, () => {
  const edits = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(255), fc.constantFrom(0, 127, 128, 255))), {
    minLength: 1,
    maxLength: 4,
  });
  const cut = fc.option(fc.nat(), { freq: 2 });
  function damaged(bytes, changes, cutAt, keep = 0) {
    const copy = Buffer.from(bytes);
    for (const [at, byte] of changes) copy[at % copy.length] = byte;
    return cutAt === null ? copy : copy.subarray(0, keep + (cutAt % (copy.length - keep)));
  }

  test('damaged batches are marked or read, and every byte belongs to one', () => {
    const small = RECORD_SAMPLES.filter(({ name }) => !name.endsWith('many-blocks')).map(({ name }) => name);
    fc.assert(
      fc.property(fc.constantFrom(...small), edits, cut, fc.nat(4), (name, changes, cutAt, seal) => {
        const bytes = damaged(recordSample(name), changes, cutAt, 22);
        const batches = read(seal > 0 ? resealed(bytes) : bytes);
        expect([0, ...batches.map(({ end }) => end)]).toEqual([
          ...batches.map(({ start }) => start),
          bytes.length,
        ]);
        for (const batch of batches) expect([...batch.records()]).toHaveLength(batch.count);
      }),
      FUZZ,
    );
  });

  test('a damaged LZ4 frame with checksums never gives wrong bytes', () => {
    fc.assert(
      fc.property(edits, cut, (changes, cutAt) => {
        let text: string;
        try {
          text = Buffer.from(decompress('lz4', damaged(LZ4_FRAME, changes, cutAt), 2)).toString();
        } catch (error) {
          return error instanceof BatchProblem;
        }
        return text === TEXT;
      }),
      FUZZ,
    );
  });

  test('LZ4 sequences of any length and overlap unpack as a byte-by-byte copy does', () => {
    const length = fc.oneof(fc.nat(20), fc.constantFrom(14, 15, 16, 269, 270, 271, 525));
    const sequences = fc.array(fc.tuple(length, length, fc.nat()), { maxLength: 6 });
    const rest = (count) =>
      count < 15 ? [] : [...Array(Math.floor((count - 15) / 255)).fill(255), (count - 15) % 255];
    fc.assert(
      fc.property(sequences, (steps) => {
        const [block, expected] = [[], []];
        for (const [literals, match, reach] of steps) {
          const bytes = Array.from(
            { length: literals || Number(expected.length === 0) },
            (_, at) => (reach + at * 7) & 255,
          );
          expected.push(...bytes);
          const distance = 1 + (reach % expected.length);
          for (let left = match + 4; left > 0; left--) expected.push(expected.at(-distance));
          block.push(
            (Math.min(15, bytes.length) << 4) | Math.min(15, match),
            ...rest(bytes.length),
            ...bytes,
          );
          block.push(...littleEndian(distance, 2), ...rest(match));
        }
        const frame = [
          ...recordSample('v2 lz4').subarray(61, 68),
          ...littleEndian(block.length + 1, 4),
          ...block,
          0,
          0,
          0,
          0,
          0,
        ];
        return Buffer.from(expected).equals(decompress('lz4', Uint8Array.from(frame), 2));
      }),
      FUZZ,
    );
  });

  test("bare snappy blocks from another's encoder unpack whole, and not when cut short", () => {
    const repetitive = fc.array(fc.tuple(fc.string({ maxLength: 80 }), fc.nat(30)), { maxLength: 8 });
    fc.assert(
      fc.property(repetitive, (runs) => {
        const bytes = Buffer.from(runs.map(([text, times]) => text.repeat(times)).join(''));
        const packed = snappy.compress(bytes);
        expect(() => decompress('snappy', packed.subarray(0, -1), 2)).toThrow();
        return bytes.equals(decompress('snappy', packed, 2));
      }),
      FUZZ,
    );
  });
});
