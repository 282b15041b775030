import { int32At } from '../bytes.ts';
import type { CloseEvent } from '../capture/events.ts';
import { NO_API, type Side } from '../capture/frame.ts';
import { formatBytes } from '../format.ts';
import type { AdvertisedBrokers } from '../observer/advertised-brokers.ts';
import { FrameSeeker } from '../observer/frame-seeker.ts';
import { Observer, type ObserverOptions } from '../observer/observer.ts';
import { requestLayoutAt } from '../observer/recognise.ts';
import { API } from '../protocol/api-keys.ts';
import { RESPONSE_CORRELATION_AT } from '../protocol/request-head.ts';
import type { FlowSide, Loss, StreamReader, TcpFlow } from './tcp-flow.ts';

const MAY_BE_LOGIN: readonly number[] = [API.SaslHandshake, API.SaslAuthenticate, NO_API];

export interface StreamOptions extends ObserverOptions {
  clientEnd: FlowSide;
  advertised: AdvertisedBrokers;
  /** Told of bytes that were thrown away in search of a frame. */
  onSkipped(bytes: number): void;
}

/** Passes a flow that is known to be Kafka to a conversation, and finds its frames again after a gap. */
export class KafkaStream implements StreamReader {
  private readonly options: StreamOptions;
  private readonly conversation: Observer;
  private readonly seekers: Record<Side, FrameSeeker | undefined> = { client: undefined, broker: undefined };
  /** The weightiest frame since the user was last told of a gap. `untold`: they never were. */
  private sinceGap: 'untold' | 'nothing' | 'ordinary' | 'login' = 'untold';

  constructor(options: StreamOptions) {
    const { recorder, advertised } = options;
    this.options = options;
    this.conversation = new Observer({
      ...options,
      recorder: {
        event: (event) => recorder.event(event),
        frame: (frame) => {
          if (this.sinceGap === 'nothing' || this.sinceGap === 'ordinary')
            this.sinceGap = MAY_BE_LOGIN.includes(frame.apiKey) ? 'login' : 'ordinary';
          advertised.learn(frame);
          return recorder.frame(frame);
        },
      },
    });
  }

  /** The capture lacks the connection's first bytes. The client's next ones start a frame or a TLS record. */
  joinLate(time: number, encrypted: boolean, skipped: number): void {
    this.options.onSkipped(skipped);
    this.recordGap('the capture lacks the start of this connection', time);
    this.conversation.lose('client', 0, time);
    if (!encrypted) this.seek('broker');
  }

  /** The connection's first bytes are missing, and the next ones of either side may be inside a frame. */
  joinAnywhere(reason: string, time: number): void {
    this.recordGap(reason, time);
    this.conversation.lose('client', 0, time);
    this.seek('client');
    this.seek('broker');
  }

  data(from: FlowSide, bytes: Uint8Array, time: number): void {
    const side = this.sideOf(from);
    const seeker = this.seekers[side];
    if (seeker) this.resume(side, seeker.feed(bytes), time);
    else this.conversation.receive(side, bytes, time);
  }

  gap(from: FlowSide, missing: number, loss: Loss, time: number): void {
    const side = this.sideOf(from);
    this.resume(side, this.seekers[side]?.breakOff(), time);
    const wasSeeking = this.seekers[side] !== undefined;
    const framed = this.conversation.lose(side, missing, time);
    if (!framed && !wasSeeking) this.seek(side);
    // An ordinary frame that was cut says so itself, and still pairs with its partner.
    if (this.sinceGap === 'nothing' || (this.sinceGap === 'ordinary' && (framed || wasSeeking))) return;
    const reasons: Record<Loss, string> = {
      'snap-length': 'packets were cut by the snap length (capture with tcpdump -s 0)',
      'not-captured': `the capture lacks ${formatBytes(missing)} from the ${side}`,
      'hook-queue': 'the hook in the client dropped traffic, because Kaftap did not keep up',
    };
    this.recordGap(reasons[loss], time);
  }

  close(from: FlowSide, how: CloseEvent['how'], time: number): void {
    this.recordGapIfStillLost(time);
    this.conversation.close(this.sideOf(from), how, time);
  }

  finish(flow: TcpFlow): void {
    this.end(flow.time);
    const silent = ([0, 1] as const).find((end) => flow.packetsFrom(end) === 0);
    if (silent === undefined) this.recordGapIfStillLost(flow.time);
    else this.recordGap(`the capture holds no packet from the ${this.sideOf(silent)}`, flow.time);
  }

  /** No more bytes will come. */
  end(time: number): void {
    for (const end of [0, 1] as const) {
      const side = this.sideOf(end);
      this.resume(side, this.seekers[side]?.breakOff(), time);
      this.options.onSkipped(this.seekers[side]?.unread ?? 0);
    }
    this.conversation.finish(time);
  }

  /** Otherwise the requests since the gap would look unanswered. */
  private recordGapIfStillLost(time: number): void {
    if (this.seekers.broker && this.sinceGap !== 'nothing')
      this.recordGap('no frame from the broker was found after the gap', time);
  }

  private sideOf(end: FlowSide): Side {
    return end === this.options.clientEnd ? 'client' : 'broker';
  }

  private recordGap(reason: string, time: number): void {
    const { recorder, connection } = this.options;
    this.sinceGap = 'nothing';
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
    this.options.onSkipped(this.seekers[side]?.unread ?? 0);
    this.seekers[side] = undefined;
    this.conversation.receive(side, found, time);
  }
}
