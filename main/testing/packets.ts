// Builds packet captures for tests, apart from the product's own writer.
import type { CaptureEvent } from '../../shared/capture/events.ts';
import type { Side } from '../../shared/capture/frame.ts';
import { PcapImporter } from '../../shared/pcap/importer.ts';
import { KeyLog } from '../../shared/tls/key-log.ts';
import { newSecretIds } from '../capture/secret-ids.ts';
import { MemoryRecorder, REPLAY_START, type Recording } from './recordings.ts';

export interface TestSegment {
  ms: number;
  from: Side;
  flags: number;
  sequence: number;
  acknowledged: number;
  payload: Buffer;
  ports: Record<Side, number>;
}

export const FLAGS = { fin: 0x11, syn: 0x02, synAck: 0x12, reset: 0x14, ack: 0x10 };

export interface FlowOptions {
  segmentBytes?: number;
  firstSequence?: number;
  ports?: Record<Side, number>;
}

/** A connection from its handshake on. The last packet acknowledges all before it. */
export function segmentsOf({ steps }: Pick<Recording, 'steps'>, options: FlowOptions = {}): TestSegment[] {
  const { segmentBytes = 1448, firstSequence = 1000, ports = { client: 50000, broker: 31234 } } = options;
  const next = { client: firstSequence, broker: firstSequence + 7 };
  const segments: TestSegment[] = [];
  const send = (ms: number, from: Side, flags: number, payload = Buffer.alloc(0)): void => {
    const acknowledged = flags === FLAGS.syn ? 0 : next[from === 'client' ? 'broker' : 'client'];
    segments.push({ ms, from, flags, sequence: next[from], acknowledged, payload, ports });
    next[from] += payload.length + (flags & 3 ? 1 : 0);
  };
  send(0, 'client', FLAGS.syn);
  send(0, 'broker', FLAGS.synAck);
  for (const step of steps) {
    const bytes = Buffer.from('hex' in step ? step.hex : '', 'hex');
    for (let at = 0; at < bytes.length; at += segmentBytes)
      send(step.ms, step.from, FLAGS.ack, bytes.subarray(at, at + segmentBytes));
    if ('close' in step) send(step.ms, step.from, FLAGS[step.close]);
  }
  const last = segments.at(-1);
  if (last) send(last.ms, last.from === 'client' ? 'broker' : 'client', FLAGS.ack);
  return segments;
}

function number(bytes: number, value: number, little = false): Buffer {
  const buffer = Buffer.alloc(bytes);
  buffer.writeUIntBE(value >>> 0, 0, bytes);
  return little ? buffer.reverse() : buffer;
}

const hex = (text: string): Buffer => Buffer.from(text.replaceAll(' ', ''), 'hex');

/** Each link type's number, and its header before an IP packet of the given EtherType. */
export const LINKS = {
  ethernet: [1, (type: string) => hex(`020000000001 020000000002 ${type}`)],
  vlan: [1, (type: string) => hex(`020000000001 020000000002 88a8 0005 8100 0064 ${type}`)],
  cooked: [113, (type: string) => hex(`0000 0304 0006 0000000000000000 ${type}`)],
  cooked2: [276, (type: string) => hex(`${type} 0000 00000001 0304 00 06 0000000000000000`)],
  loopback: [0, (type: string) => hex(type === '0800' ? '02000000' : '1e000000')],
  raw: [101, () => Buffer.alloc(0)],
} as const;

export interface FileOptions {
  link?: keyof typeof LINKS;
  ipv6?: boolean;
  /** Leaves the IP length at zero. */
  offload?: boolean;
  snapLength?: number;
  bigEndian?: boolean;
  nanoseconds?: boolean;
}

function packetOf(segment: TestSegment, { link = 'ethernet', ipv6, offload }: FileOptions): Buffer {
  const { from, flags, sequence, acknowledged, payload, ports } = segment;
  const to = from === 'client' ? 'broker' : 'client';
  const tcp = Buffer.concat([
    ...[number(2, ports[from]), number(2, ports[to]), number(4, sequence), number(4, acknowledged)],
    ...[Buffer.of(0x50, flags), hex('ffff 0000 0000'), payload],
  ]);
  const address = (side: Side): Buffer =>
    hex(`${ipv6 ? 'fd00'.padEnd(30, '0') : '0a0000'}0${side === 'client' ? 1 : 2}`);
  const header = ipv6
    ? [hex('60000000'), number(2, offload ? 0 : tcp.length + 8), hex('00 40')]
    : [hex('4500'), number(2, offload ? 0 : tcp.length + 20), hex('0000 4000 40 06 0000')];
  const hopByHop = hex(ipv6 ? '06 00 0104 00000000' : '');
  const packet = Buffer.concat([
    LINKS[link][1](ipv6 ? '86dd' : '0800'),
    ...header,
    address(from),
    address(to),
    hopByHop,
    tcp,
  ]);
  return link === 'ethernet' && !offload ? Buffer.concat([packet], Math.max(60, packet.length)) : packet;
}

export function pcapOf(segments: TestSegment[], options: FileOptions = {}): Buffer {
  const { link = 'ethernet', snapLength = 262144, bigEndian, nanoseconds } = options;
  const word = (value: number): Buffer => number(4, value, !bigEndian);
  const version = [number(2, 2, !bigEndian), number(2, 4, !bigEndian)];
  return Buffer.concat([
    ...[
      word(nanoseconds ? 0xa1b23c4d : 0xa1b2c3d4),
      ...version,
      ...[0, 0, snapLength, LINKS[link][0]].map(word),
    ],
    ...segments.flatMap((segment) => {
      const packet = packetOf(segment, options);
      const kept = packet.subarray(0, snapLength);
      const time = REPLAY_START + segment.ms;
      const fraction = (time % 1000) * (nanoseconds ? 1e6 : 1e3);
      return [...[Math.floor(time / 1000), fraction, kept.length, packet.length].map(word), kept];
    }),
  ]);
}

/** A pcapng in which the client's packets are on an Ethernet interface, and the broker's on a cooked one. */
export function pcapngOf(segments: TestSegment[], bigEndian: boolean): Buffer {
  const field = (bytes: number, value: number): Buffer => number(bytes, value, !bigEndian);
  const block = (type: number, ...parts: Buffer[]): Buffer => {
    const body = Buffer.concat(parts);
    const length = Math.ceil(body.length / 4) * 4;
    return Buffer.concat([
      field(4, type),
      field(4, length + 12),
      Buffer.concat([body], length),
      field(4, length + 12),
    ]);
  };
  return Buffer.concat([
    block(0x0a0d0d0a, field(4, 0x1a2b3c4d), field(2, 1), field(2, 0), Buffer.alloc(8, 0xff)),
    block(1, field(2, 1), field(2, 0), field(4, 0)),
    block(1, field(2, 276), field(2, 0), field(4, 0), field(2, 9), field(2, 1), hex('09000000 00000000')),
    block(4, field(4, 0)),
    ...segments.map((segment) => {
      const client = segment.from === 'client';
      const packet = packetOf(segment, { link: client ? 'ethernet' : 'cooked2' });
      const ticks = BigInt(REPLAY_START + segment.ms) * (client ? 1000n : 1_000_000n);
      const head = [
        client ? 0 : 1,
        Number(ticks >> 32n),
        Number(ticks & 0xffffffffn),
        packet.length,
        packet.length,
      ];
      return block(6, ...head.map((value) => field(4, value)), packet);
    }),
  ]);
}

export class ImportRecorder extends MemoryRecorder {
  readonly notices: Record<string, string> = {};

  override event(event: CaptureEvent): void {
    if ('connection' in event) super.event(event);
    else if (event.type === 'notice') this.notices[event.code] = event.message;
  }
}

export function keyLogOf(text: string | Uint8Array): KeyLog {
  const keys = new KeyLog();
  keys.add()(Buffer.from(text));
  return keys;
}

export function imported(file: Uint8Array, chunkBytes = file.length, keys?: KeyLog): ImportRecorder {
  const recorder = new ImportRecorder();
  const importer = new PcapImporter(recorder, newSecretIds(), keys);
  for (let at = 0; at < file.length; at += chunkBytes) importer.feed(file.subarray(at, at + chunkBytes));
  importer.finish(false);
  return recorder;
}
