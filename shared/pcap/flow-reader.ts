import type { Address } from '../address.ts';
import { ByteQueue } from '../byte-queue.ts';
import { copyOf } from '../bytes.ts';
import type { CloseEvent } from '../capture/events.ts';
import { MAX_SOUGHT_FRAME_BYTES } from '../limits.ts';
import { FrameSeeker } from '../observer/frame-seeker.ts';
import { isClientHello, judgeOpening, requestLayoutAt } from '../observer/recognise.ts';
import { isTlsRecord } from '../tls/observer.ts';
import type { FlowStart } from './flow-table.ts';
import type { KafkaStream } from './kafka-stream.ts';
import { type FlowSide, type Loss, otherEnd, type StreamReader, type TcpFlow } from './tcp-flow.ts';

/** What a flow needs of the capture as a whole. */
export interface FlowContext {
  /** Whether Kafka is customary at this address, or was seen there. */
  isBroker(address: Address): boolean;
  /** `proven` is false when only the address, or TLS, speaks for Kafka. */
  openStream(start: FlowStart, clientEnd: FlowSide, proven: boolean): KafkaStream;
  /** The flow ended without having been taken for Kafka. */
  passOver(start: FlowStart, flow: TcpFlow): void;
}

/** Of a server that speaks first, enough to show that it is no broker. */
const GREETING_BYTES = 64;

/** Watches a flow until its bytes show whether it is Kafka, and from then on passes it on or over. */
export class FlowReader implements StreamReader {
  private stream: KafkaStream | undefined;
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
    if (this.stream) {
      this.stream.data(from, bytes, time);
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
      if (!this.stream) this.seekers = [this.newSeeker(0), undefined];
    } else if (!this.stream) {
      this.join(from, this.seekers[from]?.breakOff(), time);
    }
    this.stream?.gap(from, missing, loss, time);
  }

  close(from: FlowSide, how: CloseEvent['how'], time: number): void {
    if (this.opening?.bytes.length) this.judge(true, time);
    this.stream?.close(from, how, time);
  }

  finish(flow: TcpFlow): void {
    if (this.opening?.bytes.length) this.judge(true, flow.time);
    if (this.stream) this.stream.finish(flow);
    else this.context.passOver(this.start, flow);
  }

  private talksToBroker(from: FlowSide): boolean {
    return this.context.isBroker(this.start.ends[otherEnd(from)]);
  }

  private newSeeker(from: FlowSide): FrameSeeker {
    // A response can read as a request without a client id, so the ports have a say.
    const [first, second] = this.start.ends;
    const anonymous = this.talksToBroker(from) || first.port > second.port === (from === 0);
    return new FrameSeeker({ direction: 'request', layoutAt: requestLayoutAt, anonymous });
  }

  private judge(last: boolean, time: number): void {
    const bytes = this.opening?.bytes;
    const verdict = bytes && judgeOpening(bytes, last);
    if (!bytes || verdict === 'undecided') return;
    this.opening = undefined;
    if (verdict === 'other' && !this.context.isBroker(this.start.ends[1])) return;
    this.stream = this.context.openStream(this.start, 0, verdict === 'kafka');
    this.stream.data(0, bytes, time);
    if (this.greeting) this.stream.data(1, this.greeting, time);
  }

  private seek(from: FlowSide, bytes: Uint8Array, time: number): void {
    const seeker = this.seekers[from];
    if (!seeker) return;
    const toBroker = this.talksToBroker(from);
    if (isClientHello(bytes) ? judgeOpening(bytes, true) === 'tls' : toBroker && isTlsRecord(bytes)) {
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
    this.stream = this.context.openStream(this.start, clientEnd, !encrypted);
    this.stream.joinLate(time, encrypted, skipped);
    this.stream.data(clientEnd, found, time);
  }
}
