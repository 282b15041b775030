import { copyOf } from '../bytes.ts';
import type { CloseEvent } from '../capture/events.ts';
import { MAX_HELD_SEGMENTS } from '../limits.ts';
import type { Loss } from '../observer/gap-tolerant-observer.ts';
import { type Segment, TCP } from './segment.ts';

/** The two ends of a flow. 0 sent the SYN or, if that was not captured, the first packet. */
export type FlowSide = 0 | 1;

/** Takes a flow's bytes once each, in the order in which its ends saw them. */
export interface StreamReader {
  /** `bytes` are valid only during the call. */
  data(from: FlowSide, bytes: Uint8Array, time: number): void;
  gap(from: FlowSide, missing: number, loss: Loss, time: number): void;
  close(from: FlowSide, how: CloseEvent['how'], time: number): void;
  finish(flow: TcpFlow): void;
}

type Piece = Pick<
  Segment,
  'memory' | 'offset' | 'start' | 'end' | 'length' | 'sequence' | 'acknowledged' | 'flags' | 'time'
>;

/** No TCP window is larger (RFC 7323). */
const MAX_WINDOW = 2 ** 30;
/** Once bytes are acknowledged they are not sent again, but a capture may still list them a little late. */
export const REORDER_MS = 1000;

class Direction {
  started = false;
  first = 0;
  /** The sequence number to deliver next. */
  next = 0;
  /** How far the other end has acknowledged, and how far this end's own packets say that it has sent. */
  acknowledged = 0;
  sent = 0;
  packets = 0;
  closed = false;
  /** Segments that came early, by sequence number. */
  readonly held: Piece[] = [];

  start(sequence: number): void {
    if (this.started) return;
    this.started = true;
    this.first = this.next = this.acknowledged = this.sent = sequence;
  }

  /** How far `sequence` lies past what was delivered. */
  ahead(sequence: number): number {
    return (sequence - this.next) | 0;
  }
}

export function otherEnd(end: FlowSide): FlowSide {
  return end === 0 ? 1 : 0;
}

function acknowledges({ flags, acknowledged }: Piece): boolean {
  return (flags & TCP.ack) !== 0 && acknowledged !== 0;
}

/**
 * Reassembles one TCP connection. A segment waits for the bytes before it, and also for those that it
 * acknowledges, so that a response never overtakes its request.
 */
export class TcpFlow {
  heldBytes = 0;
  finished = false;
  wasReset = false;
  /** The time of the last thing delivered. */
  time: number;
  /** The time of the last packet. */
  lastHeard: number;

  private readonly directions = [new Direction(), new Direction()] as const;
  private reader: StreamReader | undefined;

  constructor(reader: StreamReader, time: number) {
    this.reader = reader;
    this.time = this.lastHeard = time;
  }

  packetsFrom(end: FlowSide): number {
    return this.directions[end].packets;
  }

  get waiting(): boolean {
    return this.directions[0].held.length + this.directions[1].held.length > 0;
  }

  /** Whether the handshake got past the first SYN. */
  get answered(): boolean {
    return this.directions[1].started;
  }

  /** Whether the segment belongs to a later connection on the same ports. */
  isSupersededBy(from: FlowSide, { flags, sequence, length }: Segment): boolean {
    const own = this.directions[from];
    if (flags & TCP.syn) {
      return (this.finished && !(flags & TCP.ack)) || (own.started && own.first !== ((sequence + 1) | 0));
    }
    if (length === 0 || !own.started) return false;
    return Math.abs(own.ahead(sequence)) > (this.finished ? MAX_WINDOW >> 6 : MAX_WINDOW);
  }

  /** Does what `receive` would for the usual segment: whole, in order and awaited by nothing. False for any other. */
  takesNext(from: FlowSide, segment: Segment): boolean {
    const { flags, sequence, acknowledged, start, length, time } = segment;
    const { directions, reader } = this;
    const own = directions[from];
    const peer = directions[from === 0 ? 1 : 0];
    const progress = (acknowledged - peer.acknowledged) | 0;
    if (!reader || (flags | TCP.push) !== (TCP.ack | TCP.push) || segment.end - start !== length)
      return false;
    if (!own.started || !peer.started || own.closed || own.held.length + peer.held.length > 0) return false;
    if (
      sequence !== own.next ||
      acknowledged === 0 ||
      ((acknowledged - peer.next) | 0) > 0 ||
      progress > MAX_WINDOW
    )
      return false;
    own.packets++;
    this.lastHeard = time;
    if (((sequence - own.sent) | 0) > 0) own.sent = sequence;
    if (progress > 0) peer.acknowledged = acknowledged;
    if (length === 0) return true;
    if (time > this.time) this.time = time;
    own.next = (sequence + length) | 0;
    reader.data(from, new Uint8Array(segment.memory, segment.offset + start, length), this.time);
    return true;
  }

  receive(from: FlowSide, segment: Segment): void {
    if (this.finished) return;
    const own = this.directions[from];
    const peer = this.peerOf(from);
    const { flags } = segment;
    own.packets++;
    this.lastHeard = segment.time;
    if (flags & TCP.syn) segment.sequence = (segment.sequence + 1) | 0;
    if (flags & TCP.reset) this.wasReset = true;
    else own.start(segment.sequence);
    if (!own.started || Math.abs(own.ahead(segment.sequence)) > MAX_WINDOW) segment.sequence = own.next;
    if (((segment.sequence - own.sent) | 0) > 0) own.sent = segment.sequence;
    if (acknowledges(segment)) {
      peer.start(segment.acknowledged);
      const progress = (segment.acknowledged - peer.acknowledged) | 0;
      if (progress > MAX_WINDOW) segment.flags &= ~TCP.ack;
      else if (progress > 0) peer.acknowledged = segment.acknowledged;
    }
    if (segment.length === 0 && !(flags & (TCP.fin | TCP.reset))) return;
    if (this.isDue(from, segment) && !(flags & TCP.reset && this.waiting)) this.deliver(from, segment);
    else this.hold(own, segment);
    if (this.waiting) this.drain();
    while (own.held.length > MAX_HELD_SEGMENTS) this.skipHole();
  }

  /** Stops waiting for bytes that will not come: those acknowledged a while before `now`. */
  expire(now: number): void {
    for (let from = this.longestWaiting(); from !== undefined; from = this.longestWaiting()) {
      const own = this.directions[from];
      const [piece] = own.held;
      const mayBeResent = piece && own.ahead(piece.sequence) > 0 && own.ahead(own.acknowledged) <= 0;
      if (!piece || now - piece.time < REORDER_MS || (mayBeResent && !this.wasReset)) return;
      this.skipHole();
    }
  }

  stopWaiting(): void {
    while (this.waiting) this.skipHole();
  }

  finish(): void {
    this.stopWaiting();
    if (this.finished) return;
    for (const from of [0, 1] as const) {
      const { acknowledged, sent } = this.directions[from];
      this.skipTo(from, acknowledged);
      this.skipTo(from, sent);
    }
    this.end();
  }

  private peerOf(end: FlowSide): Direction {
    return this.directions[otherEnd(end)];
  }

  private isDue(from: FlowSide, piece: Piece): boolean {
    if (this.directions[from].ahead(piece.sequence) > 0) return false;
    const peer = this.peerOf(from);
    return !acknowledges(piece) || peer.closed || peer.ahead(piece.acknowledged) <= 0;
  }

  private hold({ held }: Direction, segment: Segment): void {
    const { length, sequence, acknowledged, flags, time } = segment;
    const bytes = copyOf(segment.bytes.subarray(segment.start, segment.end));
    const before = held.findLastIndex((other) => ((other.sequence - sequence) | 0) <= 0);
    held.splice(before + 1, 0, {
      memory: bytes.buffer,
      offset: 0,
      start: 0,
      end: bytes.length,
      length,
      sequence,
      acknowledged,
      flags,
      time,
    });
    this.heldBytes += bytes.length;
  }

  private drain(): void {
    while (this.releaseIfDue(0) || this.releaseIfDue(1));
  }

  private releaseIfDue(from: FlowSide): boolean {
    const [piece] = this.directions[from].held;
    if (!piece || !this.isDue(from, piece)) return false;
    // A reset ends the flow, so what the other end sent before it goes first.
    const [other] = this.peerOf(from).held;
    if (piece.flags & TCP.reset && other && other.time < piece.time) return false;
    this.release(from);
    return true;
  }

  private release(from: FlowSide): void {
    const piece = this.directions[from].held.shift();
    if (!piece) return;
    this.heldBytes -= piece.end;
    this.time = Math.max(this.time, piece.time);
    this.skipTo(from, piece.sequence);
    this.deliver(from, piece);
  }

  private longestWaiting(): FlowSide | undefined {
    const first = this.directions[0].held[0];
    const second = this.directions[1].held[0];
    if (!second) return first && 0;
    return first && first.time <= second.time ? 0 : 1;
  }

  /** Stops waiting for the missing bytes that hold up the first waiting segment. */
  private skipHole(): void {
    const longest = this.longestWaiting();
    if (longest === undefined) return;
    const from = this.followsPeer(longest) ? otherEnd(longest) : longest;
    const [piece] = this.directions[from].held;
    this.time = Math.max(this.time, piece?.time ?? 0);
    if (piece && acknowledges(piece) && !this.followsPeer(from))
      this.skipTo(otherEnd(from), piece.acknowledged);
    this.release(from);
    this.drain();
  }

  /** Whether this end's first waiting segment acknowledges one that waits at the other end. */
  private followsPeer(from: FlowSide): boolean {
    const [piece] = this.directions[from].held;
    const [other] = this.peerOf(from).held;
    return !!piece && !!other && acknowledges(piece) && ((piece.acknowledged - other.sequence) | 0) > 0;
  }

  private skipTo(from: FlowSide, sequence: number): void {
    const own = this.directions[from];
    const missing = own.ahead(sequence);
    if (missing <= 0 || own.closed) return;
    own.next = sequence;
    this.reader?.gap(from, missing, 'not-captured', this.time);
  }

  private deliver(from: FlowSide, piece: Piece): void {
    const { memory, offset, start, end, length, sequence, flags, time } = piece;
    const own = this.directions[from];
    const known = -own.ahead(sequence);
    if (time > this.time) this.time = time;
    if (known < length && !own.closed && !(flags & TCP.reset)) {
      own.next = (sequence + length) | 0;
      const fresh = end - start - known;
      if (fresh > 0)
        this.reader?.data(from, new Uint8Array(memory, offset + start + known, fresh), this.time);
      const cut = length - Math.max(known, end - start);
      if (cut > 0) this.reader?.gap(from, cut, 'snap-length', this.time);
    }
    if (flags & TCP.reset) {
      this.reader?.close(from, 'reset', this.time);
      this.end();
    } else if (flags & TCP.fin && !own.closed && known <= length) {
      own.closed = true;
      own.next = (own.next + 1) | 0;
      this.reader?.close(from, 'fin', this.time);
      if (this.peerOf(from).closed) this.end();
    }
  }

  private end(): void {
    this.reader?.finish(this);
    this.reader = undefined;
    this.finished = true;
    for (const { held } of this.directions) held.length = 0;
    this.heldBytes = 0;
  }
}
