import { int32At } from '../bytes.ts';
import type { CloseEvent } from '../capture/events.ts';
import { NO_API, type Side } from '../capture/frame.ts';
import { formatBytes } from '../format.ts';
import { API } from '../protocol/api-keys.ts';
import { RESPONSE_CORRELATION_AT } from '../protocol/request-head.ts';
import type { AdvertisedBrokers } from './advertised-brokers.ts';
import { FrameSeeker } from './frame-seeker.ts';
import { Observer, type ObserverOptions } from './observer.ts';
import { requestLayoutAt } from './recognise.ts';

const MAY_BE_LOGIN: readonly number[] = [API.SaslHandshake, API.SaslAuthenticate, NO_API];

export type Loss = 'snap-length' | 'not-captured' | 'hook-queue';

interface GapTolerantOptions extends ObserverOptions {
  advertised: AdvertisedBrokers;
  /** Told of bytes that were thrown away in search of a frame. */
  onSkipped(bytes: number): void;
}

/**
 * An observer for a source that can lose bytes: packets, or a hook in a client. It records each gap, and finds
 * the next frame after it. It also learns the brokers that responses advertise.
 */
export class GapTolerantObserver {
  private readonly options: GapTolerantOptions;
  private readonly observer: Observer;
  private readonly seekers: Record<Side, FrameSeeker | undefined> = { client: undefined, broker: undefined };
  /** The most important frame recorded since the last gap event: a login's outranks an ordinary one. */
  private sinceGap: 'no-gap-yet' | 'nothing' | 'ordinary' | 'login' = 'no-gap-yet';

  constructor(options: GapTolerantOptions) {
    const { recorder, advertised } = options;
    const { sieve } = recorder;
    this.options = options;
    this.observer = new Observer({
      ...options,
      recorder: {
        event: (event) => recorder.event(event),
        frame: (frame) => {
          if (this.sinceGap === 'nothing' || this.sinceGap === 'ordinary')
            this.sinceGap = MAY_BE_LOGIN.includes(frame.apiKey) ? 'login' : 'ordinary';
          advertised.learn(frame);
          return recorder.frame(frame);
        },
        sieve: sieve && { passOver: (frame) => (this.sinceGap === 'nothing' ? 0 : sieve.passOver(frame)) },
      },
    });
  }

  /** The capture lacks the connection's first bytes. The client's next ones start a frame or a TLS record. */
  joinLate(time: number, encrypted: boolean, skipped: number): void {
    this.options.onSkipped(skipped);
    this.recordGap('the capture lacks the start of this connection', time);
    this.observer.lose('client', 0, time);
    if (!encrypted) this.seek('broker');
  }

  /** The connection's first bytes are missing, and the next ones of either side may be inside a frame. */
  joinAnywhere(reason: string, time: number): void {
    this.recordGap(reason, time);
    this.observer.lose('client', 0, time);
    this.seek('client');
    this.seek('broker');
  }

  receive(side: Side, bytes: Uint8Array, time: number): void {
    // Quicker than `seekers[side]`, and every chunk comes through here.
    const seeker = side === 'client' ? this.seekers.client : this.seekers.broker;
    if (seeker) this.resume(side, seeker.feed(bytes), time);
    else this.observer.receive(side, bytes, time);
    this.observer.releaseMemory(side);
  }

  gap(side: Side, missing: number, loss: Loss, time: number): void {
    this.resume(side, this.seekers[side]?.breakOff(), time);
    const wasSeeking = this.seekers[side] !== undefined;
    const framed = this.observer.lose(side, missing, time);
    if (!framed && !wasSeeking) this.seek(side);
    // No new gap event is needed right after the last one, nor when only an ordinary frame was cut: that frame
    // carries its own note, and is still paired.
    if (this.sinceGap === 'nothing' || (this.sinceGap === 'ordinary' && (framed || wasSeeking))) return;
    const reasons: Record<Loss, string> = {
      'snap-length': 'packets were cut by the snap length (capture with tcpdump -s 0)',
      'not-captured': `the capture lacks ${formatBytes(missing)} from the ${side}`,
      'hook-queue': 'the hook in the client dropped traffic, because Kaftap did not keep up',
    };
    this.recordGap(reasons[loss], time);
  }

  close(from: Side, how: CloseEvent['how'], time: number): void {
    this.recordGapIfStillLost(time);
    this.observer.close(from, how, time);
  }

  /** Ends a connection from a packet capture. `silent` is a side of which the capture holds no packet. */
  endOfPackets(time: number, silent: Side | undefined): void {
    this.end(time);
    if (silent) this.recordGap(`the capture holds no packet from the ${silent}`, time);
    else this.recordGapIfStillLost(time);
  }

  /** No more bytes will come. */
  end(time: number): void {
    for (const side of ['client', 'broker'] as const) {
      this.resume(side, this.seekers[side]?.breakOff(), time);
      this.options.onSkipped(this.seekers[side]?.unread ?? 0);
    }
    this.observer.finish(time);
  }

  /** Otherwise the requests since the gap would look unanswered. */
  private recordGapIfStillLost(time: number): void {
    if (this.seekers.broker && this.sinceGap !== 'nothing')
      this.recordGap('no frame from the broker was found after the gap', time);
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
          : (bytes, at) => this.observer.awaitedLayout(int32At(bytes, at + RESPONSE_CORRELATION_AT)),
    });
  }

  private resume(side: Side, found: Uint8Array | undefined, time: number): void {
    if (!found) return;
    this.options.onSkipped(this.seekers[side]?.unread ?? 0);
    this.seekers[side] = undefined;
    this.observer.receive(side, found, time);
  }
}
