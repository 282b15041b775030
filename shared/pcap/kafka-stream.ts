import { int32At } from '../bytes.ts';
import type { CloseEvent } from '../capture/events.ts';
import { Conversation, type ConversationOptions } from '../conversation/conversation.ts';
import type { Side } from '../conversation/frame.ts';
import { RESPONSE_CORRELATION_AT } from '../conversation/request-head.ts';
import { formatBytes } from '../format.ts';
import { FrameSeeker } from './frame-seeker.ts';
import { requestLayoutAt } from './recognise.ts';
import type { End, Loss, StreamReader, TcpFlow } from './tcp-flow.ts';

export interface StreamOptions extends ConversationOptions {
  clientEnd: End;
  /** Told of bytes that were thrown away in search of a frame. */
  onSkipped(bytes: number): void;
}

/** Passes a flow that is known to be Kafka to a conversation, and finds its frames again after a gap. */
export class KafkaStream implements StreamReader {
  private readonly options: StreamOptions;
  private readonly conversation: Conversation;
  private readonly seekers: Record<Side, FrameSeeker | undefined> = { client: undefined, broker: undefined };
  /** Losses that left the framing whole are told once: each frame that they cut says so itself. */
  private readonly told = new Set<Loss>();

  constructor(options: StreamOptions) {
    this.options = options;
    this.conversation = new Conversation(options);
  }

  /** The capture lacks the connection's first bytes. The client's next ones start a frame or a TLS record. */
  joinLate(time: number, encrypted: boolean, skipped: number): void {
    this.options.onSkipped(skipped);
    this.tell('the capture lacks the start of this connection', time);
    this.conversation.lose('client', 0, time);
    if (!encrypted) this.seek('broker');
  }

  data(from: End, bytes: Uint8Array, time: number): void {
    const side = this.sideOf(from);
    const seeker = this.seekers[side];
    if (seeker) this.resume(side, seeker.feed(bytes), time);
    else this.conversation.receive(side, bytes, time);
  }

  gap(from: End, missing: number, loss: Loss, time: number): void {
    const side = this.sideOf(from);
    this.resume(side, this.seekers[side]?.breakOff(), time);
    if (this.seekers[side]) return;
    const reason =
      loss === 'snap-length'
        ? 'packets were cut by the snap length (capture with tcpdump -s 0)'
        : `the capture lacks ${formatBytes(missing)} from the ${side}`;
    if (!this.told.has(loss)) this.tell(reason, time);
    const framed = this.conversation.lose(side, missing, time);
    if (!framed && loss === 'not-captured' && this.told.has(loss)) this.tell(reason, time);
    this.told.add(loss);
    if (!framed) this.seek(side);
  }

  close(from: End, how: CloseEvent['how'], time: number): void {
    this.conversation.close(this.sideOf(from), how, time);
  }

  finish(flow: TcpFlow): void {
    for (const end of [0, 1] as const) {
      const side = this.sideOf(end);
      const seeker = this.seekers[side];
      this.resume(side, seeker?.breakOff(), flow.time);
      this.options.onSkipped(this.seekers[side]?.skipped ?? 0);
      if (flow.packetsFrom(end) === 0) this.tell(`the capture holds no packet from the ${side}`, flow.time);
    }
    this.conversation.finish(flow.time);
  }

  private sideOf(end: End): Side {
    return end === this.options.clientEnd ? 'client' : 'broker';
  }

  private tell(reason: string, time: number): void {
    const { recorder, connection } = this.options;
    recorder.event({ type: 'gap', time, connection, reason });
  }

  private seek(side: Side): void {
    this.seekers[side] = new FrameSeeker({
      direction: side === 'client' ? 'request' : 'response',
      anonymous: true,
      layoutAt:
        side === 'client'
          ? requestLayoutAt
          : (bytes, at) => this.conversation.awaitedLayout(int32At(bytes, at + RESPONSE_CORRELATION_AT)),
    });
  }

  private resume(side: Side, found: Uint8Array | undefined, time: number): void {
    if (!found) return;
    this.options.onSkipped(this.seekers[side]?.skipped ?? 0);
    this.seekers[side] = undefined;
    this.conversation.receive(side, found, time);
  }
}
