// From a captured packet to its TCP segment, through the link and IP headers.
import { NO_BYTES } from '../bytes.ts';
import type { Packet } from './container.ts';

export const TCP = { fin: 1, syn: 2, reset: 4, push: 8, ack: 16 } as const;
export const LINK = {
  bsdLoopback: 0,
  ethernet: 1,
  raw: 101,
  openBsdLoopback: 108,
  linuxCooked: 113,
  linuxCooked2: 276,
} as const;
/** Raw IP also goes by two older numbers, and by one for each version. */
const RAW_LINKS = new Set([LINK.raw, 12, 14, 228, 229]);
const KNOWN_LINKS = new Set([...Object.values(LINK), ...RAW_LINKS]);

export const ETHER_TYPE = { ipv4: 0x0800, ipv6: 0x86dd } as const;
export const PROTOCOL_TCP = 6;
const IPV6_HEADER = { hopByHop: 0, routing: 43, fragment: 44, destination: 60 } as const;

/** One object is filled for every packet, so that reading allocates nothing. */
export class Segment {
  bytes = NO_BYTES;
  view: DataView = new DataView(NO_BYTES.buffer);
  /** Where `bytes` lie. These are slow to ask for, and `subarray` is slower still. */
  memory = NO_BYTES.buffer;
  offset = 0;
  /** Where the source address is in `bytes`. The destination address follows it. */
  addressAt = 0;
  addressBytes = 4;
  sourcePort = 0;
  destinationPort = 0;
  /** Sequence numbers are int32, so that a difference `| 0` is right across a wrap. */
  sequence = 0;
  acknowledged = 0;
  flags = 0;
  /** The payload that was kept is `bytes[start, end)`. */
  start = 0;
  end = 0;
  /** The payload's length on the wire. */
  length = 0;
  time = 0;

  /** Returns false unless the packet is TCP. */
  read(packet: Packet): boolean {
    const at = ipStart(packet);
    const version = at < 0 ? 0 : (packet.bytes[at] ?? 0) >> 4;
    if (this.bytes !== packet.bytes) {
      this.bytes = packet.bytes;
      this.memory = packet.bytes.buffer;
      this.offset = packet.bytes.byteOffset;
      this.view = new DataView(this.memory, this.offset);
    }
    this.time = packet.time;
    return version === 4 ? this.ipv4(packet, at) : version === 6 && this.ipv6(packet, at);
  }

  private ipv4(packet: Packet, at: number): boolean {
    const { bytes, view } = this;
    if (at + 20 > packet.end) return false;
    const headerBytes = ((bytes[at] ?? 0) & 15) * 4;
    const laterFragment = (view.getUint16(at + 6) & 0x1fff) !== 0;
    if (bytes[at + 9] !== PROTOCOL_TCP || laterFragment || headerBytes < 20) return false;
    this.addressAt = at + 12;
    this.addressBytes = 4;
    const length = view.getUint16(at + 2);
    return this.tcp(packet, at + headerBytes, length === 0 ? offloadedEnd(packet) : at + length);
  }

  private ipv6(packet: Packet, at: number): boolean {
    const { bytes } = packet;
    let next = bytes[at + 6];
    let inner = at + 40;
    while (next !== PROTOCOL_TCP) {
      const firstFragment = next === IPV6_HEADER.fragment && uint16At(bytes, inner + 2) >> 3 === 0;
      const extension =
        next === IPV6_HEADER.hopByHop || next === IPV6_HEADER.routing || next === IPV6_HEADER.destination;
      if (inner >= packet.end || !(firstFragment || extension)) return false;
      next = bytes[inner];
      inner += 8 + (extension ? (bytes[inner + 1] ?? 0) * 8 : 0);
    }
    this.addressAt = at + 8;
    this.addressBytes = 16;
    const length = uint16At(bytes, at + 4);
    return this.tcp(packet, inner, length === 0 ? offloadedEnd(packet) : at + 40 + length);
  }

  private tcp(packet: Packet, at: number, wireEnd: number): boolean {
    const { bytes, view } = this;
    const start = at + ((bytes[at + 12] ?? 0) >> 4) * 4;
    if (at + 14 > packet.end || start < at + 20 || start > wireEnd) return false;
    this.sourcePort = view.getUint16(at);
    this.destinationPort = view.getUint16(at + 2);
    this.sequence = view.getInt32(at + 4);
    this.acknowledged = view.getInt32(at + 8);
    this.flags = bytes[at + 13] ?? 0;
    this.start = start;
    this.end = Math.max(start, Math.min(packet.end, wireEnd));
    this.length = wireEnd - start;
    return true;
  }
}

export function isKnownLink(linkType: number): boolean {
  return KNOWN_LINKS.has(linkType);
}

function uint16At(bytes: Uint8Array, at: number): number {
  return ((bytes[at] ?? 0) << 8) | (bytes[at + 1] ?? 0);
}

/** Under segmentation offload the IP length is left at zero, for the network card to fill in. */
function offloadedEnd({ start, end, length }: Packet): number {
  return Math.max(end, start + Math.min(length, 2 ** 30));
}

/** -1 unless the link header is followed by IP. */
function ipStart({ bytes, start, end, linkType }: Packet): number {
  switch (linkType) {
    case LINK.ethernet:
      return afterTags(bytes, start + 12, start + 14, end);
    case LINK.linuxCooked:
      return afterTags(bytes, start + 14, start + 16, end);
    case LINK.linuxCooked2:
      return afterTags(bytes, start, start + 20, end);
    case LINK.bsdLoopback:
    case LINK.openBsdLoopback:
      return start + 4;
    default:
      return RAW_LINKS.has(linkType) ? start : -1;
  }
}

/** Steps over VLAN tags (802.1Q, 802.1ad and its forerunner). */
function afterTags(bytes: Uint8Array, typeAt: number, payloadAt: number, end: number): number {
  let type = uint16At(bytes, typeAt);
  let at = payloadAt;
  for (; at < end && (type === 0x8100 || type === 0x88a8 || type === 0x9100); at += 4)
    type = uint16At(bytes, at + 2);
  return type === ETHER_TYPE.ipv4 || type === ETHER_TYPE.ipv6 ? at : -1;
}
