import { toUtf8 } from '../bytes.ts';
import { BLOCK, BYTE_ORDER_MARK, OPTION } from './container.ts';
import { ETHER_TYPE, LINK, PROTOCOL_TCP, TCP } from './segment.ts';

export interface Endpoint {
  /** Four bytes or sixteen, the same at both ends. */
  ip: Uint8Array;
  port: number;
  sequence: number;
}

/** Fits an IP packet whatever the headers. */
export const MAX_SEGMENT_BYTES = 65_000;

const NANOSECONDS = 9;
/** IEEE 802 keeps this type for local use. */
const ETHER_TYPE_LOCAL = 0x88b5;
const ETHERNET_BYTES = 14;
/** A maximum segment size and the largest window scale, so that no reader sees a full window. */
const SYN_OPTIONS = Uint8Array.of(2, 4, MAX_SEGMENT_BYTES >> 8, MAX_SEGMENT_BYTES & 0xff, 1, 3, 3, 14);

type Option = [code: number, value: Uint8Array];

function padded(length: number): number {
  return length + (-length & 3);
}

/** Returns a block whose body, of `bodyBytes` from byte 8 on, is still to be filled. */
function newBlock(type: number, bodyBytes: number, options: Option[]): [Uint8Array, DataView] {
  const optionBytes = options.reduce(
    (sum, [, value]) => sum + 4 + padded(value.length),
    options.length > 0 ? 4 : 0,
  );
  const bytes = new Uint8Array(12 + padded(bodyBytes) + optionBytes);
  const view = new DataView(bytes.buffer);
  view.setUint32(0, type, true);
  view.setUint32(4, bytes.length, true);
  view.setUint32(bytes.length - 4, bytes.length, true);
  let at = 8 + padded(bodyBytes);
  for (const [code, value] of options) {
    view.setUint16(at, code, true);
    view.setUint16(at + 2, value.length, true);
    bytes.set(value, at + 4);
    at += 4 + padded(value.length);
  }
  return [bytes, view];
}

export function pcapngHeader(): Uint8Array {
  const [section, sectionView] = newBlock(BLOCK.section, 16, [[OPTION.application, toUtf8('Kaftap')]]);
  sectionView.setUint32(8, BYTE_ORDER_MARK, true);
  sectionView.setUint16(12, 1, true);
  sectionView.setBigInt64(16, -1n);
  const [source, sourceView] = newBlock(BLOCK.interface, 8, [
    [OPTION.timeResolution, Uint8Array.of(NANOSECONDS)],
  ]);
  sourceView.setUint16(8, LINK.ethernet, true);
  return Uint8Array.of(...section, ...source);
}

const PACKET_AT = 28;

function newPacket(
  time: number,
  etherType: number,
  length: number,
  comments: string[],
): [Uint8Array, DataView] {
  const options = comments.map((comment): Option => [OPTION.comment, toUtf8(comment)]);
  const [bytes, view] = newBlock(BLOCK.packet, 20 + ETHERNET_BYTES + length, options);
  const ticks = BigInt(Math.floor(time)) * 1_000_000n + BigInt(Math.floor((time % 1) * 1e6));
  view.setUint32(12, Number(ticks >> 32n), true);
  view.setUint32(16, Number(ticks & 0xffffffffn), true);
  view.setUint32(20, ETHERNET_BYTES + length, true);
  view.setUint32(24, ETHERNET_BYTES + length, true);
  view.setUint16(PACKET_AT + 12, etherType);
  return [bytes, view];
}

/** An empty packet, for something that has no form in TCP. */
export function commentPacket(time: number, comments: string[]): Uint8Array {
  return newPacket(time, ETHER_TYPE_LOCAL, 0, comments)[0];
}

function sum(bytes: Uint8Array, start: number, end: number): number {
  let total = 0;
  for (let at = start; at < end; at += 2)
    total += ((bytes[at] ?? 0) << 8) + (at + 1 < end ? (bytes[at + 1] ?? 0) : 0);
  return total;
}

/** RFC 1071. */
function checksum(total: number): number {
  return 0xffff - (total % 0xffff || 0xffff);
}

/** Also moves the sender's sequence number on. */
export function tcpPacket(
  time: number,
  from: Endpoint,
  to: Endpoint,
  flags: number,
  payload: Uint8Array,
  comments: string[],
): Uint8Array {
  const ipv4 = from.ip.length === 4;
  const ip = PACKET_AT + ETHERNET_BYTES;
  const tcp = ip + (ipv4 ? 20 : 40);
  const addresses = tcp - 2 * from.ip.length;
  const headerBytes = 20 + (flags & TCP.syn ? SYN_OPTIONS.length : 0);
  const end = tcp + headerBytes + payload.length;
  const [bytes, view] = newPacket(time, ipv4 ? ETHER_TYPE.ipv4 : ETHER_TYPE.ipv6, end - ip, comments);
  bytes.set(from.ip, addresses);
  bytes.set(to.ip, addresses + from.ip.length);
  if (ipv4) {
    bytes.set([0x45, 0, 0, 0, 0, 0, 0x40, 0, 64, PROTOCOL_TCP], ip);
    view.setUint16(ip + 2, end - ip);
    view.setUint16(ip + 10, checksum(sum(bytes, ip, tcp)));
  } else {
    bytes.set([0x60, 0, 0, 0, 0, 0, PROTOCOL_TCP, 64], ip);
    view.setUint16(ip + 4, end - tcp);
  }
  view.setUint16(tcp, from.port);
  view.setUint16(tcp + 2, to.port);
  view.setUint32(tcp + 4, from.sequence);
  view.setUint32(tcp + 8, flags & TCP.ack ? to.sequence : 0);
  bytes.set([headerBytes << 2, flags, 0xff, 0xff], tcp + 12);
  if (flags & TCP.syn) bytes.set(SYN_OPTIONS, tcp + 20);
  bytes.set(payload, tcp + headerBytes);
  view.setUint16(tcp + 16, checksum(sum(bytes, addresses, end) + PROTOCOL_TCP + end - tcp));
  from.sequence = (from.sequence + payload.length + (flags & (TCP.syn | TCP.fin) ? 1 : 0)) >>> 0;
  return bytes;
}
