import type { Address } from '../address.ts';
import { int32At } from '../bytes.ts';
import { formatIp } from '../ip-address.ts';
import { MAX_HELD_BYTES, MAX_TRACKED_FLOWS } from '../limits.ts';
import { type Segment, TCP } from './segment.ts';
import { type FlowSide, otherEnd, REORDER_MS, type StreamReader, TcpFlow } from './tcp-flow.ts';

export interface FlowStart {
  ends: readonly [Address, Address];
  /** The TCP handshake was captured, so end 0 is the client and its first byte is the connection's first. */
  fromStart: boolean;
  time: number;
}

const RECENT_FLOWS = 1024;

interface Entry {
  /** Source, then destination, of the first packet, four bytes to a number. */
  addresses: number[];
  sourcePort: number;
  destinationPort: number;
  /** The end that sent the first packet. */
  source: FlowSide;
  start: FlowStart;
  flow: TcpFlow;
  hash: number;
  sameHash: Entry | undefined;
}

/** The same in both directions, and small enough for V8 to store as an integer without allocating. */
function hashOf({ bytes, addressAt, addressBytes, sourcePort, destinationPort }: Segment): number {
  const source = Math.imul(int32At(bytes, addressAt + addressBytes - 4), 65599) + sourcePort;
  const destination = Math.imul(int32At(bytes, addressAt + 2 * addressBytes - 4), 65599) + destinationPort;
  return (Math.imul(source, source ^ 0x9e3779b1) + Math.imul(destination, destination ^ 0x9e3779b1)) >>> 2;
}

function hasAddresses(
  { addresses }: Entry,
  { view, addressAt, addressBytes }: Segment,
  swapped: boolean,
): boolean {
  if (addresses.length !== addressBytes >> 1) return false;
  const turn = swapped ? addressBytes >> 2 : 0;
  for (let index = 0; index < addresses.length; index++) {
    if (addresses[index ^ turn] !== view.getInt32(addressAt + 4 * index)) return false;
  }
  return true;
}

function slotOf({ sourcePort, destinationPort }: Segment): number {
  return (sourcePort ^ destinationPort) & (RECENT_FLOWS - 1);
}

function senderOf(entry: Entry, segment: Segment): FlowSide | undefined {
  const { sourcePort, destinationPort } = segment;
  if (entry.sourcePort === sourcePort && entry.destinationPort === destinationPort) {
    if (hasAddresses(entry, segment, false)) return entry.source;
  }
  if (entry.sourcePort !== destinationPort || entry.destinationPort !== sourcePort) return undefined;
  if (!hasAddresses(entry, segment, true)) return undefined;
  return otherEnd(entry.source);
}

/** Sorts segments into flows, and bounds what all of them together may hold. */
export class FlowTable {
  private readonly byHash = new Map<number, Entry>();
  /** Oldest first. A finished flow stays, so that its late packets do not start a new one. */
  private readonly entries = new Set<Entry>();
  /** By its ports, the flow that a segment most likely belongs to. */
  private readonly recent = new Array<Entry | undefined>(RECENT_FLOWS).fill(undefined);
  private readonly waiting = new Set<TcpFlow>();
  private heldBytes = 0;
  private sweptAt = 0;
  private readonly newReader: (start: FlowStart) => StreamReader;

  constructor(newReader: (start: FlowStart) => StreamReader) {
    this.newReader = newReader;
  }

  receive(segment: Segment): void {
    const recent = this.recent[slotOf(segment)];
    const from = recent && senderOf(recent, segment);
    if (from === undefined || !recent?.flow.takesNext(from, segment)) this.findAndReceive(segment);
    if (this.waiting.size > 0) this.sweep(segment.time);
  }

  private findAndReceive(segment: Segment): void {
    const hash = hashOf(segment);
    let entry = this.byHash.get(hash);
    let from: FlowSide | undefined;
    for (; entry; entry = entry.sameHash) {
      from = senderOf(entry, segment);
      if (from !== undefined) break;
    }
    if (!entry || from === undefined || entry.flow.isSupersededBy(from, segment)) {
      if (entry) this.remove(entry);
      entry = this.add(segment, hash);
      from = entry.source;
    }
    const { flow } = entry;
    const before = flow.heldBytes;
    flow.receive(from, segment);
    this.heldBytes += flow.heldBytes - before;
    if (flow.waiting) this.waiting.add(flow);
    this.recent[slotOf(segment)] = entry;
  }

  finish(): void {
    for (const { flow } of this.entries) flow.finish();
  }

  /** The flows whose SYN has got no answer so far. */
  *dialling(): Generator<{ start: FlowStart; flow: TcpFlow }> {
    for (const entry of this.entries) if (!entry.flow.answered && !entry.flow.finished) yield entry;
  }

  /** Stops waiting for the packets that should have come by `now`. */
  sweep(now: number): void {
    const full = this.heldBytes > MAX_HELD_BYTES;
    if (!full && Math.abs(now - this.sweptAt) < REORDER_MS / 4) return;
    this.sweptAt = now;
    this.heldBytes = 0;
    for (const flow of this.waiting) {
      if (full) flow.stopWaiting();
      else flow.expire(now);
      if (!flow.waiting) this.waiting.delete(flow);
      this.heldBytes += flow.heldBytes;
    }
  }

  private add(segment: Segment, hash: number): Entry {
    const { bytes, addressAt, addressBytes, sourcePort, destinationPort, flags, time } = segment;
    if (this.entries.size >= MAX_TRACKED_FLOWS) this.evict();
    const both = bytes.subarray(addressAt, addressAt + 2 * addressBytes);
    const addresses = Array.from({ length: both.length / 4 }, (_, index) => int32At(both, 4 * index));
    const sender = { host: formatIp(both.subarray(0, addressBytes)), port: sourcePort };
    const receiver = { host: formatIp(both.subarray(addressBytes)), port: destinationPort };
    const fromStart = (flags & TCP.syn) !== 0;
    const source = fromStart && flags & TCP.ack ? 1 : 0;
    const start: FlowStart = {
      ends: source === 0 ? [sender, receiver] : [receiver, sender],
      fromStart,
      time,
    };
    const flow = new TcpFlow(this.newReader(start), time);
    const sameHash = this.byHash.get(hash);
    const entry: Entry = { addresses, sourcePort, destinationPort, source, start, flow, hash, sameHash };
    this.byHash.set(hash, entry);
    this.entries.add(entry);
    return entry;
  }

  /** Forgets the half of the flows that has been quiet longest. */
  private evict(): void {
    const byLastUse = [...this.entries].sort((left, right) => left.flow.lastHeard - right.flow.lastHeard);
    for (const entry of byLastUse.slice(0, byLastUse.length / 2)) this.remove(entry);
  }

  private remove(entry: Entry): void {
    entry.flow.finish();
    this.entries.delete(entry);
    let before = this.byHash.get(entry.hash);
    if (before === entry) {
      if (entry.sameHash) this.byHash.set(entry.hash, entry.sameHash);
      else this.byHash.delete(entry.hash);
      return;
    }
    while (before && before.sameHash !== entry) before = before.sameHash;
    if (before) before.sameHash = entry.sameHash;
  }
}
