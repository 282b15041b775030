import { expect, test } from 'vitest';
import { KeyLog } from '../../shared/tls/key-log.ts';
import { pcapOf, segmentsOf } from '../testing/packets.ts';
import { REPLAY_START } from '../testing/recordings.ts';
import { PipeWatch } from './pipe-watch.ts';

const HEADER = pcapOf([]);
const [SYN] = segmentsOf({ steps: [] });
const packet = (ms: number, payload: Buffer) => pcapOf([{ ...SYN, ms, payload }]).subarray(HEADER.length);

/** For three seconds, in each of which the packets' clock advances by `pace` seconds. */
function watched(pace: number, bytesPerSecond: number): PipeWatch {
  const watch = new PipeWatch(new KeyLog());
  watch.receive(HEADER);
  for (let ms = 0; ms < 3000; ms += 10) {
    watch.receive(packet(ms * pace, Buffer.alloc(bytesPerSecond / 100, '\n')));
    watch.pass(10, 10);
  }
  return watch;
}

test.each([
  ['a quiet tcpdump', 1, 1000, true],
  ['a busy tcpdump', 1, 5_000_000, true],
  ['a long file on a slow link', 60, 1000, false],
  ['a dense file', 0.1, 5_000_000, false],
])('%s is told by its pace', (_name, pace, bytes, live) => {
  expect(watched(pace, bytes).live).toBe(live);
});

test("silence counts from the last packet's own time, less the second that tcpdump may hold one", () => {
  const watch = watched(1, 1000);
  watch.pass(10_990, 10_990);
  expect(watch.now).toBe(REPLAY_START + 2990 + 10_000);
  watch.receive(packet(3000, Buffer.of()));
  expect(watch.now).toBe(REPLAY_START + 3000);
});

test('a stall inside a packet is no silence on the network', () => {
  const watch = watched(1, 1000);
  watch.receive(packet(3000, Buffer.of()).subarray(0, -1));
  watch.pass(60_000, 60_000);
  expect(watch.now).toBe(REPLAY_START + 2990);
});

test('time in which the pipe was not read is no sign that it is live', () => {
  const watch = watched(0.1, 5_000_000);
  watch.pass(20_000, 0);
  expect(watch.live).toBe(false);
});

test("a terminal's line ends are told from those in a packet", () => {
  const isMangled = (bytes: Buffer) => {
    const watch = new PipeWatch(new KeyLog());
    for (const byte of Buffer.concat([HEADER, bytes])) watch.receive(Buffer.of(byte));
    return watch.isMangled(true);
  };
  const sound = packet(0, Buffer.from('a\r\nb'));
  expect(isMangled(sound.subarray(0, -1))).toBe(false);
  expect(isMangled(Buffer.from(sound.toString('latin1').replaceAll('\n', '\r\n'), 'latin1'))).toBe(true);
});
