import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { leakedSecrets, searchable } from '../../main/testing/leaks.ts';
import { FLAGS, imported, LINKS, pcapngOf, pcapOf, segmentsOf } from '../../main/testing/packets.ts';
import { loadRecording, loadRecordings, MemoryRecorder, replay } from '../../main/testing/recordings.ts';
import { LABEL } from '../capture/frame.ts';
import { apiName } from '../protocol/schemas.ts';

// These run through many inputs, which takes a busy machine longer than the default allows.
vi.setConfig({ testTimeout: 60_000 });

const recordings = loadRecordings();
const scram = loadRecording('kafka-python-2-0-scram-256-raw-ok');
const plain = loadRecording('kafkajs-plain-ok');

const traffic = ({ entries }) =>
  searchable(entries.filter(({ type }) => type !== 'open' && type !== 'connected'));
const live = (recording) => traffic(replay(recording, new MemoryRecorder()));
const names = ({ frames }) => frames.map(({ apiKey, direction }) => `${apiName(apiKey)} ${direction}`);
const gaps = ({ events }) => events.filter(({ type }) => type === 'gap').map(({ reason }) => reason);
const talk = (...texts) => ({
  steps: texts.map((text, ms) => ({
    ms,
    from: ms % 2 ? 'broker' : 'client',
    hex: Buffer.from(text, 'latin1').toString('hex'),
  })),
});

describe('a whole capture gives what live traffic gives', () => {
  test.each(recordings)('$name', (recording) => {
    expect(traffic(imported(pcapOf(segmentsOf(recording))))).toBe(live(recording));
  });

  test.each(Object.keys(LINKS))('over %s, with IPv4 and IPv6, with and without offload', (link) => {
    for (const ipv6 of [false, true]) {
      for (const offload of [false, true]) {
        const result = imported(pcapOf(segmentsOf(scram), { link, ipv6, offload }));
        expect(traffic(result)).toBe(live(scram));
        expect(result.events[0].broker).toBe(ipv6 ? '[fd00::2]:31234' : '10.0.0.2:31234');
      }
    }
  });

  test.each([false, true])(
    'in either format and resolution, read in any chunks (big-endian: %s)',
    (bigEndian) => {
      const segments = segmentsOf(scram);
      const files = [
        pcapOf(segments, { bigEndian }),
        pcapOf(segments, { bigEndian, nanoseconds: true }),
        pcapngOf(segments, bigEndian),
      ];
      for (const file of files)
        for (const chunk of [1, 13, 100]) expect(traffic(imported(file, chunk))).toBe(live(scram));
    },
  );

  test('when segments are repeated, overlap, come out of order and wrap', () => {
    const move = fc.tuple(
      fc.nat(),
      fc.integer({ min: 1, max: 6 }),
      fc.constantFrom('delay', 'repeat', 'overlap'),
    );
    const property = fc.property(
      fc.integer({ min: 1, max: 90 }),
      fc.nat(400),
      fc.array(move),
      (segmentBytes, toWrap, moves) => {
        const instant = { steps: scram.steps.map((step) => ({ ...step, ms: 0 })) };
        const ordered = segmentsOf(instant, { segmentBytes, firstSequence: 2 ** 32 - 20 - toWrap });
        const segments = [...ordered];
        for (const [pick, distance, kind] of moves) {
          const at = 2 + (pick % (ordered.length - 3));
          const [one, next] = ordered.slice(at);
          const joined =
            kind === 'overlap' && next.from === one.from
              ? Buffer.concat([one.payload, next.payload])
              : one.payload;
          if (kind === 'delay') segments.splice(at + distance, 0, ...segments.splice(at, 1));
          else segments.splice(at + distance, 0, { ...one, payload: joined });
        }
        expect(traffic(imported(pcapOf(segments)))).toBe(live(instant));
      },
    );
    fc.assert(property, { seed: 6, numRuns: 150 });
  });

  test('when a lost segment is sent again seconds later', () => {
    const segments = segmentsOf({ steps: plain.steps.slice(0, 1) }, { segmentBytes: 8 }).slice(0, -1);
    const [lost] = segments.splice(3, 1);
    const result = imported(
      pcapOf([
        ...segments,
        { ...segments[1], flags: FLAGS.ack, sequence: 1008, ms: 3000 },
        { ...lost, ms: 5000 },
      ]),
    );
    expect([names(result), gaps(result)]).toEqual([['ApiVersions request'], []]);
  });

  test('ports that are used again start a new connection', () => {
    const result = imported(pcapOf([...segmentsOf(scram), ...segmentsOf(plain, { firstSequence: 900 })]));
    const users = result.frames.flatMap(({ connection, notes }) =>
      notes?.sasl?.user ? [[connection, notes.sasl.mechanism]] : [],
    );
    expect(users).toEqual([
      [1, 'SCRAM-SHA-256'],
      [2, 'PLAIN'],
    ]);
  });
});

describe('other traffic', () => {
  const others = {
    http: talk('GET / HTTP/1.1\r\nAuthorization: Basic c2VjcmV0LXZhbHVl\r\n\r\n', 'HTTP/1.1 200 OK\r\n\r\n'),
    postgres: talk('\0\0\0\x21\0\x03\0\0user\0admin\0database\0app\0\0', 'R\0\0\0\x08\0\0\0\0'),
    zookeeper: talk(`\0\0\0\x2d${'\0'.repeat(14)}\x75\x30${'\0'.repeat(11)}\x10${'\0'.repeat(17)}`),
  };

  test.each(Object.entries(others))('%s is counted and skipped, from its start or not', (_, other) => {
    const segments = segmentsOf(other, { ports: { client: 50001, broker: 5432 } });
    for (const part of [segments, segments.slice(2)]) {
      const result = imported(pcapOf([...part, ...segmentsOf(plain)]));
      expect(traffic(result)).toBe(live(plain));
      expect(result.notices).toEqual({
        'other-traffic': `Skipped ${part.length} packets of other traffic, among them 1 TCP connection.`,
      });
    }
  });

  test('a file without Kafka says so', () => {
    expect(imported(pcapOf(segmentsOf(others.http))).notices['no-kafka']).toMatch(
      /^No Kafka traffic .* 5 packets/,
    );
  });

  test('a refused connection to a broker port is a failed dial, unless the other IP family worked', () => {
    const ports = { client: 50002, broker: 9092 };
    const [syn, answer] = segmentsOf({ steps: [] }, { ports });
    const refused = pcapOf([syn, { ...answer, flags: FLAGS.reset, sequence: 0 }], { ipv6: true });
    expect(imported(refused).events.at(-1)).toMatchObject({
      type: 'dial-failed',
      code: 'ECONNREFUSED',
      broker: '[fd00::2]:9092',
    });
    const thenIpv4 = Buffer.concat([refused, pcapOf(segmentsOf(plain, { ports })).subarray(24)]);
    expect(traffic(imported(thenIpv4))).toBe(live(plain));
  });
});

describe('missing packets', () => {
  test('a capture that starts inside a frame resumes at the next request', () => {
    const result = imported(
      pcapOf(
        segmentsOf(plain, { segmentBytes: 30 })
          .filter(({ ms }) => ms >= 14)
          .slice(1),
      ),
    );
    expect(names(result)).toEqual(['Metadata request', 'Metadata response']);
    expect(gaps(result)).toEqual(['the capture lacks the start of this connection']);
    expect(result.notices['skipped-bytes']).toContain('49 B');
  });

  test('a hole inside one frame costs only that frame, and the login is still read', () => {
    const segments = segmentsOf(plain, { segmentBytes: 100 });
    const result = imported(pcapOf(segments.toSpliced(4, 1)));
    expect(names(result)).toEqual(names(replay(plain, new MemoryRecorder())));
    expect(result.frames[1]).toMatchObject({ labels: LABEL['not-kept'], size: 384, requestId: 1 });
    expect(result.frames[4].notes.sasl.user).toBe('checkout');
    expect(gaps(result)).toEqual(['the capture lacks 100 B from the broker']);
  });

  test('under a snap length every frame is still listed by its head', () => {
    const result = imported(pcapOf(segmentsOf(plain), { snapLength: 72 }));
    expect(names(result)).toEqual(names(replay(plain, new MemoryRecorder())));
    expect(gaps(result)[0]).toContain('snap length');
    expect(result.notices['snap-length']).toMatch(/^The snap length cut \d+ packets short/);
  });

  test('a capture of one direction says so', () => {
    const result = imported(pcapOf(segmentsOf(plain).filter(({ from }) => from === 'client')));
    expect(names(result)).toHaveLength(4);
    expect(gaps(result).at(-1)).toBe('the capture holds no packet from the broker');
  });

  test.each(recordings)('keep no secret and make no frame malformed: $name', (recording) => {
    const segments = segmentsOf(recording, { segmentBytes: 60 });
    const malformed = ({ frames }) => frames.filter(({ labels }) => labels & LABEL.malformed).length;
    const allowed = malformed(replay(recording, new MemoryRecorder()));
    const files = [
      ...segments.flatMap((_, at) => [pcapOf(segments.toSpliced(at, 1)), pcapOf(segments.slice(at))]),
      ...[64, 70, 96, 128].map((snapLength) => pcapOf(segmentsOf(recording), { snapLength })),
    ];
    const results = files.map((file) => imported(file));
    const kept = results.flatMap(({ frames }) =>
      frames.flatMap(({ bytes, notes }) => [bytes, Buffer.from(JSON.stringify(notes ?? ''))]),
    );
    const endings = recording.secrets.map((secret) => secret.slice(-12));
    expect(leakedSecrets(Buffer.concat(kept), endings)).toEqual([]);
    expect(Math.max(...results.map(malformed))).toBeLessThanOrEqual(allowed);
  });
});

describe('a damaged file', () => {
  test('opens up to a cut at any byte, with a warning', () => {
    const file = pcapngOf(segmentsOf(plain), false);
    const result = imported(file.subarray(0, file.length - 150));
    expect(names(result).at(-1)).toBe('Metadata request');
    expect(result.notices.truncated).toBe('The file is truncated. It is shown up to there, 9 packets in.');
  });

  test('stops at a record that declares an absurd length', () => {
    const file = Buffer.concat([pcapOf(segmentsOf(plain)), Buffer.alloc(40, 0xff)]);
    const result = imported(file);
    expect(traffic(result)).toBe(live(plain));
    expect(result.notices.damaged).toContain(`at byte ${file.length - 40}`);
  });

  test('never throws, whichever bytes are changed', () => {
    const files = [pcapOf(segmentsOf(scram), { ipv6: true }), pcapngOf(segmentsOf(plain), true)];
    const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 12 });
    const property = fc.property(fc.constantFrom(...files), edits, (original, changes) => {
      const file = Buffer.from(original);
      for (const [at, byte] of changes) file[4 + (at % (file.length - 4))] = byte;
      expect(imported(file, 97).frames.every(({ time }) => time >= 0 && time <= 8.64e15)).toBe(true);
    });
    fc.assert(property, { seed: 6, numRuns: 1000 });
  });
});
