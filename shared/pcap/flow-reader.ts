import type { Address } from '../address.ts';
import { ByteQueue } from '../byte-queue.ts';
import { copyOf } from '../bytes.ts';
import type { CloseEvent } from '../capture/events.ts';
import type { Side } from '../capture/frame.ts';
import { MAX_SOUGHT_FRAME_BYTES } from '../limits.ts';
import { FrameSeeker } from '../observer/frame-seeker.ts';
import type { GapTolerantObserver, Loss } from '../observer/gap-tolerant-observer.ts';
import { isClientHello, judgeOpening, requestLayoutAt } from '../observer/recognise.ts';
import { isTlsRecord } from '../tls/observer.ts';
import type { FlowStart } from './flow-table.ts';
import { type FlowSide, otherEnd, type StreamReader, type TcpFlow } from './tcp-flow.ts';

/** Reads a flow that is Kafka or TLS. */
export type FlowObserver = Pick<
  GapTolerantObserver,
  'joinLate' | 'receive' | 'gap' | 'close' | 'endOfPackets'
>;

/** What a flow needs of the capture as a whole. */
export interface FlowContext {
  /** Whether Kafka is customary at this address, or was seen there. */
  isBroker(address: Address): boolean;
  /** `speaks` is `other` for a flow that only goes to a broker's address. */
  openObserver(start: FlowStart, clientEnd: FlowSide, speaks: 'kafka' | 'tls' | 'other'): FlowObserver;
  /** The flow ended without having been taken for Kafka. */
  passOver(start: FlowStart, flow: TcpFlow): void;
}

/** A broker never speaks first. This much is kept of a server that does, to show what it is. */
const GREETING_BYTES = 64;
const HTTPS_PORT = 443;

/** Watches a flow until its bytes show whether it is Kafka, and from then on feeds it to an observer or ignores it. */
export class FlowReader implements StreamReader {
  private observer: FlowObserver | undefined;
  private clientEnd: FlowSide = 0;
  /** The client's first bytes, while they may still turn out to be the connection's first. */
  private opening: ByteQueue | undefined;
  private greeting: Uint8Array | undefined;
  /** Without the opening, whichever end sends a sound request is the client. */
  private seekers: [FrameSeeker | undefined, FrameSeeker | undefined] = [undefined, undefined];
  private readonly start: FlowStart;
  private readonly context: FlowContext;

  constructor(start: FlowStart, context: FlowContext) {
    this.start = start;
    this.context = context;
    if (start.fromStart) this.opening = new ByteQueue();
    else this.seekers = [this.newSeeker(0), this.newSeeker(1)];
  }

  data(from: FlowSide, bytes: Uint8Array, time: number): void {
    if (this.observer) {
      this.observer.receive(from === this.clientEnd ? 'client' : 'broker', bytes, time);
    } else if (!this.opening) {
      this.seek(from, bytes, time);
    } else if (from === 0) {
      this.opening.push(bytes);
      this.judge(false, time);
    } else {
      this.greeting ??= copyOf(bytes.subarray(0, GREETING_BYTES));
    }
  }

  gap(from: FlowSide, missing: number, loss: Loss, time: number): void {
    if (this.opening) {
      if (this.opening.bytes.length > 0) this.judge(true, time);
      this.opening = undefined;
      if (!this.observer) this.seekers = [this.newSeeker(0), undefined];
    } else if (!this.observer) {
      this.join(from, this.seekers[from]?.breakOff(), time);
    }
    this.observer?.gap(this.sideOf(from), missing, loss, time);
  }

  close(from: FlowSide, how: CloseEvent['how'], time: number): void {
    if (this.opening?.bytes.length) this.judge(true, time);
    this.observer?.close(this.sideOf(from), how, time);
  }

  finish(flow: TcpFlow): void {
    if (this.opening?.bytes.length) this.judge(true, flow.time);
    if (!this.observer) {
      this.context.passOver(this.start, flow);
      return;
    }
    const silent = ([0, 1] as const).find((end) => flow.packetsFrom(end) === 0);
    this.observer.endOfPackets(flow.time, silent === undefined ? undefined : this.sideOf(silent));
  }

  private sideOf(end: FlowSide): Side {
    return end === this.clientEnd ? 'client' : 'broker';
  }

  private talksToBroker(from: FlowSide): boolean {
    return this.context.isBroker(this.start.ends[otherEnd(from)]);
  }

  /** Whether this end goes to a known broker or, where neither is one, from the higher port to the lower. */
  private seemsClient(from: FlowSide): boolean {
    const { ends } = this.start;
    const to = otherEnd(from);
    return this.talksToBroker(from) || (!this.talksToBroker(to) && ends[from].port > ends[to].port);
  }

  private newSeeker(from: FlowSide): FrameSeeker {
    // A response can read as a request without a client id, so such a request counts only from the client.
    const anonymous = this.seemsClient(from);
    return new FrameSeeker({ direction: 'request', layoutAt: requestLayoutAt, anonymous });
  }

  private judge(last: boolean, time: number): void {
    const bytes = this.opening?.bytes;
    const verdict = bytes && judgeOpening(bytes, last);
    if (!bytes || !verdict || verdict === 'undecided') return;
    this.opening = undefined;
    if (verdict === 'other' && !this.context.isBroker(this.start.ends[1])) return;
    this.observer = this.context.openObserver(this.start, 0, verdict);
    this.observer.receive('client', bytes, time);
    if (this.greeting) this.observer.receive('broker', this.greeting, time);
  }

  private seek(from: FlowSide, bytes: Uint8Array, time: number): void {
    const seeker = this.seekers[from];
    if (!seeker) return;
    const toBroker = this.talksToBroker(from);
    // Without its hello, only the port can show that a TLS session is HTTP's.
    const mayBeKafka =
      toBroker || (this.seemsClient(from) && this.start.ends[otherEnd(from)].port !== HTTPS_PORT);
    if (isClientHello(bytes) ? judgeOpening(bytes, true) === 'tls' : mayBeKafka && isTlsRecord(bytes)) {
      this.join(from, bytes, time, true);
      return;
    }
    this.join(from, seeker.feed(bytes), time);
    if (seeker.unread > 2 * MAX_SOUGHT_FRAME_BYTES && !toBroker) this.seekers[from] = undefined;
  }

  private join(clientEnd: FlowSide, found: Uint8Array | undefined, time: number, encrypted = false): void {
    if (!found) return;
    const skipped = this.seekers.reduce((sum, seeker) => sum + (seeker?.unread ?? 0), 0);
    this.seekers = [undefined, undefined];
    this.observer = this.context.openObserver(this.start, clientEnd, encrypted ? 'tls' : 'kafka');
    this.clientEnd = clientEnd;
    this.observer.joinLate(time, encrypted, skipped);
    this.observer.receive('client', found, time);
  }
}
