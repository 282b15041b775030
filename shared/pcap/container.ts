// The pcap and pcapng file formats (draft-ietf-opsawg-pcap, draft-ietf-opsawg-pcapng).

import { ByteQueue } from '../byte-queue.ts';
import { fromUtf8, int32At, NO_BYTES } from '../bytes.ts';
import { MAX_KEY_LOG_BYTES, MAX_PACKET_BYTES } from '../limits.ts';

export const BLOCK = {
  section: 0x0a0d0d0a,
  interface: 1,
  oldPacket: 2,
  simplePacket: 3,
  packet: 6,
  secrets: 10,
} as const;
export const OPTION = { comment: 1, application: 4, timeResolution: 9, timeOffset: 14 } as const;
export const BYTE_ORDER_MARK = 0x1a2b3c4d;

const PCAP_MAGIC = { micro: 0xa1b2c3d4, nano: 0xa1b23c4d } as const;
/** The type of a Decryption Secrets Block that holds a TLS key log. */
const TLS_KEY_LOG = 0x544c534b;
const PCAP_HEADER_BYTES = 24;
const PCAP_RECORD_BYTES = 16;
/** Enough of any record or block to tell its length. */
const HEAD_BYTES = 12;
const LAST_DATE = 8.64e15;

/** The same object is reused for every packet, so it and its bytes are valid only during the callback. */
export interface Packet {
  /** The packet is `bytes[start, end)`. */
  bytes: Uint8Array;
  start: number;
  end: number;
  /** Its length on the wire, which is more than was kept under a snap length. */
  length: number;
  linkType: number;
  /** Milliseconds since the epoch. */
  time: number;
  comments: string[] | undefined;
}

interface Interface {
  linkType: number;
  ticksPerSecond: bigint;
  offsetSeconds: number;
  /** The upper half of the last timestamp, as whole seconds and spare ticks. A double cannot hold nanoseconds. */
  high: number;
  highSeconds: number;
  highTicks: number;
  ticksPerMillisecond: number;
}

function isPcapMagic(magic: number): boolean {
  return magic === PCAP_MAGIC.micro || magic === PCAP_MAGIC.nano;
}

/** Whether a file that starts so is a pcap or a pcapng. */
export function isPacketCapture(head: Uint8Array): boolean {
  const magic = int32At(head, 0) >>> 0;
  const swapped = int32At(Uint8Array.from(head.subarray(0, 4)).reverse(), 0) >>> 0;
  return magic === BLOCK.section || isPcapMagic(magic) || isPcapMagic(swapped);
}

export function isPcapng(head: Uint8Array): boolean {
  return int32At(head, 0) === BLOCK.section;
}

/** Cuts a stream that passed `isPacketCapture` into packets, however it is split into chunks. */
export class ContainerReader {
  /** Bytes read as whole records. */
  offset = 0;
  /** The record at `offset` makes no sense, so reading has stopped. */
  damaged = false;

  private format: 'unknown' | 'pcap' | 'pcapng' = 'unknown';
  private little = true;
  private ticksPerMillisecond = 1000;
  private interfaces: Interface[] = [];
  private view: DataView = new DataView(NO_BYTES.buffer);
  private readonly rest = new ByteQueue();
  /** How long `rest` must be before it is worth reading. */
  private wanted = 0;
  private readonly onPacket: (packet: Packet) => void;
  private readonly onKeyLog: (text: Uint8Array) => void;
  private readonly packet: Packet = {
    bytes: NO_BYTES,
    start: 0,
    end: 0,
    length: 0,
    linkType: 0,
    time: 0,
    comments: undefined,
  };

  constructor(onPacket: (packet: Packet) => void, onKeyLog: (text: Uint8Array) => void) {
    this.onKeyLog = onKeyLog;
    this.onPacket = onPacket;
  }

  /** The stream so far ends inside a record. */
  get midRecord(): boolean {
    return this.rest.bytes.length > 0;
  }

  /** `chunk` is not referred to after the call. */
  feed(chunk: Uint8Array): void {
    const { rest } = this;
    let at = 0;
    while (this.midRecord && at < chunk.length && !this.damaged) {
      const more = chunk.subarray(at, at + this.wanted - rest.bytes.length);
      rest.push(more);
      at += more.length;
      rest.drop(this.readRecords(rest.bytes, 0));
    }
    if (at < chunk.length && !this.damaged) rest.push(chunk.subarray(this.readRecords(chunk, at)));
  }

  /** Returns where the first record that is not whole starts. */
  private readRecords(bytes: Uint8Array, start: number): number {
    this.packet.bytes = new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length);
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    let at = start;
    while (!this.damaged) {
      const length = bytes.length - at < HEAD_BYTES ? HEAD_BYTES : this.lengthAt(at);
      this.wanted = length;
      this.damaged = length < HEAD_BYTES || (length > MAX_PACKET_BYTES && !this.isKeyLog(at, length));
      if (this.damaged || at + length > bytes.length) break;
      if (this.format === 'pcap') this.pcapRecord(at, at + length);
      else if (this.format === 'pcapng') this.damaged = !this.block(at, at + length);
      else this.pcapHeader(at);
      if (this.damaged) break;
      at += length;
      this.offset += length;
    }
    return at;
  }

  private uint32(at: number): number {
    return this.view.getUint32(at, this.little);
  }

  private isKeyLog(at: number, length: number): boolean {
    const secrets = this.format === 'pcapng' && this.uint32(at) === BLOCK.secrets;
    return secrets && this.uint32(at + 8) === TLS_KEY_LOG && length <= MAX_KEY_LOG_BYTES;
  }

  private lengthAt(at: number): number {
    if (this.format === 'pcap') return PCAP_RECORD_BYTES + this.view.getUint32(at + 8, this.little);
    if (this.uint32(at) === BLOCK.section) {
      this.format = 'pcapng';
      this.little = this.view.getUint32(at + 8, true) === BYTE_ORDER_MARK;
      if (this.uint32(at + 8) !== BYTE_ORDER_MARK) return 0;
    }
    return this.format === 'pcapng' ? this.uint32(at + 4) : PCAP_HEADER_BYTES;
  }

  private pcapHeader(at: number): void {
    this.format = 'pcap';
    this.little = isPcapMagic(this.view.getUint32(at, true));
    this.ticksPerMillisecond = this.uint32(at) === PCAP_MAGIC.nano ? 1e6 : 1e3;
    this.packet.linkType = this.uint32(at + 20) & 0xffff;
  }

  private pcapRecord(at: number, end: number): void {
    const { packet, view, little } = this;
    packet.time =
      view.getUint32(at, little) * 1000 + view.getUint32(at + 4, little) / this.ticksPerMillisecond;
    packet.length = view.getUint32(at + 12, little);
    packet.start = at + PCAP_RECORD_BYTES;
    packet.end = end;
    this.onPacket(packet);
  }

  /** Returns false if the block is damaged. Kinds that hold neither packets nor keys are passed over. */
  private block(at: number, next: number): boolean {
    const end = next - 4;
    if (this.uint32(end) !== next - at) return false;
    switch (this.uint32(at)) {
      case BLOCK.packet:
        return this.packetBlock(at, end, this.uint32(at + 8));
      case BLOCK.oldPacket:
        return this.packetBlock(at, end, this.view.getUint16(at + 8, this.little));
      case BLOCK.simplePacket:
        return this.simplePacketBlock(at, end);
      case BLOCK.interface:
        this.interfaceBlock(at, end);
        return true;
      case BLOCK.section:
        this.interfaces = [];
        return true;
      default:
        if (this.isKeyLog(at, next - at)) this.onKeyLog(this.packet.bytes.subarray(at + 16, end));
        return true;
    }
  }

  private interfaceBlock(at: number, end: number): void {
    const resolution = this.options(at + 16, end, OPTION.timeResolution)[0]?.[0] ?? 6;
    const [offset] = this.options(at + 16, end, OPTION.timeOffset);
    const ticksPerSecond = (resolution & 0x80 ? 2n : 10n) ** BigInt(resolution & 0x7f);
    this.interfaces.push({
      linkType: this.view.getUint16(at + 8, this.little),
      ticksPerSecond,
      ticksPerMillisecond: Number(ticksPerSecond) / 1000,
      offsetSeconds:
        offset?.length === 8
          ? Number(new DataView(offset.buffer, offset.byteOffset).getBigInt64(0, this.little))
          : 0,
      high: -1,
      highSeconds: 0,
      highTicks: 0,
    });
  }

  private packetBlock(at: number, end: number, interfaceId: number): boolean {
    const { packet } = this;
    const source = this.interfaces[interfaceId];
    packet.start = at + 28;
    if (!source || packet.start > end) return false;
    const captured = this.uint32(at + 20);
    packet.end = packet.start + captured;
    if (packet.end > end) return false;
    packet.length = this.uint32(at + 24);
    packet.linkType = source.linkType;
    packet.time = timeOf(source, this.uint32(at + 12), this.uint32(at + 16));
    const optionsAt = packet.end + (-captured & 3);
    packet.comments =
      optionsAt < end ? this.options(optionsAt, end, OPTION.comment).map(fromUtf8) : undefined;
    this.onPacket(packet);
    return true;
  }

  /** A simple packet block has no timestamp, so it gets that of the packet before it. */
  private simplePacketBlock(at: number, end: number): boolean {
    const { packet } = this;
    const source = this.interfaces[0];
    packet.start = at + 12;
    if (!source || packet.start > end) return false;
    packet.length = this.uint32(at + 8);
    packet.end = Math.min(end, packet.start + packet.length);
    packet.linkType = source.linkType;
    packet.comments = undefined;
    this.onPacket(packet);
    return true;
  }

  private options(start: number, end: number, code: number): Uint8Array[] {
    const values: Uint8Array[] = [];
    for (let at = start; at + 4 <= end; ) {
      const length = this.view.getUint16(at + 2, this.little);
      if (this.view.getUint16(at, this.little) === code && at + 4 + length <= end)
        values.push(this.packet.bytes.subarray(at + 4, at + 4 + length));
      at += 4 + length + (-length & 3);
    }
    return values;
  }
}

function timeOf(source: Interface, high: number, low: number): number {
  if (high !== source.high) {
    const ticks = BigInt(high) << 32n;
    source.high = high;
    source.highSeconds = Number(ticks / source.ticksPerSecond) + source.offsetSeconds;
    source.highTicks = Number(ticks % source.ticksPerSecond);
  }
  const time = source.highSeconds * 1000 + (source.highTicks + low) / source.ticksPerMillisecond;
  return Math.min(LAST_DATE, Math.max(0, time));
}
