import type { Socket } from 'node:net';
import type { CloseEvent } from '../../shared/capture/events.ts';
import type { Side } from '../../shared/capture/frame.ts';
import type { Recorder } from '../../shared/capture/recorder.ts';
import { Observer, type Wire } from '../../shared/observer/observer.ts';
import type { Broker } from '../../shared/rewrite/addresses.ts';
import type { RewriteRules } from '../../shared/rewrite/rewriter.ts';
import type { IdentifySecret } from '../../shared/sasl/mechanism.ts';
import { now } from '../clock.ts';
import { LinkSocket } from './link-socket.ts';

/** When the dial fails at once, the client gets this long to send the first frame, which says who it is. */
const FIRST_FRAME_WAIT_MS = 100;
/** While the broker is dialled, the client is read this far, so that its giving up is seen when it happens. */
const MAX_EARLY_BYTES = 16 * 1024;

export interface LinkOptions {
  connection: number;
  client: Socket;
  recorder: Recorder;
  identify: IdentifySecret;
  rules: RewriteRules;
  /** Records its own failures, and after them resolves to the reason for closing the client. */
  dial(signal: AbortSignal): Promise<Socket | string>;
  openListeners(brokers: Broker[], done: () => void): void;
  finished(): void;
}

/** Owns the two sockets of one proxied connection, and carries out its conversation's orders. */
export class Link implements Wire {
  readonly rules: RewriteRules;

  private readonly options: LinkOptions;
  private readonly conversation: Observer;
  private readonly client: LinkSocket;
  private broker: LinkSocket | undefined;
  /** What the client did while the broker was being dialled. */
  private early: ((broker: LinkSocket) => void)[] | undefined = [];
  private earlyBytes = 0;
  private readonly dialling = new AbortController();
  private awaitsListeners = false;
  private openSockets = 0;
  private finished = false;

  constructor(options: LinkOptions) {
    const { connection, recorder, identify } = options;
    this.options = options;
    this.rules = options.rules;
    this.conversation = new Observer({ connection, recorder, identify, wire: this });
    this.client = this.adopt('client', options.client);
    options
      .dial(this.dialling.signal)
      .then((result) => (typeof result === 'string' ? this.unreachable(result) : this.connected(result)));
  }

  forward(from: Side, bytes: Uint8Array): void {
    const source = from === 'client' ? this.client : this.broker;
    const target = from === 'client' ? this.broker : this.client;
    if (!target) {
      this.early?.push((broker) => broker.socket.write(bytes));
      this.earlyBytes += bytes.length;
    }
    const full = target
      ? target.socket.writable && !target.socket.write(bytes)
      : this.earlyBytes > MAX_EARLY_BYTES;
    if (full) source?.socket.pause();
  }

  isWriting(from: Side): boolean {
    const target = from === 'client' ? this.broker : this.client;
    return !target || target.socket.writableLength > 0;
  }

  forwardClose(from: Side, how: CloseEvent['how']): void {
    if (from === 'broker') this.client.close(how);
    else if (this.broker) this.broker.close(how);
    else this.early?.push((broker) => broker.close(how));
  }

  openListeners(brokers: Broker[]): void {
    this.awaitsListeners = true;
    this.broker?.socket.pause();
    this.options.openListeners(brokers, () => {
      this.awaitsListeners = false;
      this.guarded(() => this.conversation.resume());
      if (this.broker?.socket.errored && !this.awaitsListeners) this.client.close('reset');
      this.resume('broker');
    });
  }

  /** Kaftap's own close. */
  abort(reason: string): void {
    this.finish(reason);
    this.client.socket.destroy();
    this.broker?.socket.destroy();
  }

  private adopt(side: Side, socket: Socket): LinkSocket {
    const other = side === 'client' ? 'broker' : 'client';
    this.openSockets++;
    return new LinkSocket(socket, {
      data: (chunk) => this.guarded(() => this.conversation.receive(side, chunk, now())),
      isWriting: () => this.isWriting(side),
      drain: () => this.resume(other),
      closedByPeer: (how) => this.guarded(() => this.conversation.close(side, how, now())),
      gone: (broken) => {
        // Whoever still writes to a peer that is gone would get a reset without Kaftap too.
        if (broken && !(side === 'broker' && this.awaitsListeners)) this.forwardClose(side, 'reset');
        this.resume(other);
        if (--this.openSockets === 0) this.finish();
      },
    });
  }

  /** A bug of ours costs one connection, never the proxy. */
  private guarded(action: () => void): void {
    if (this.finished) return;
    try {
      action();
    } catch (error) {
      this.abort(`an internal error (${error instanceof Error ? error.name : 'unknown'})`);
    }
  }

  private resume(side: Side): void {
    const [source, target] = side === 'client' ? [this.client, this.broker] : [this.broker, this.client];
    if (!source?.socket.readable || (side === 'broker' && this.awaitsListeners)) return;
    if (target && !target.socket.writableNeedDrain) source.socket.resume();
  }

  private connected(socket: Socket): void {
    if (this.finished) {
      socket.destroy();
      return;
    }
    const broker = this.adopt('broker', socket);
    this.broker = broker;
    for (const replay of this.early ?? []) replay(broker);
    this.early = undefined;
    this.resume('client');
  }

  private unreachable(reason: string): void {
    const close = (): void => {
      this.finish(reason, 'reset');
      this.client.close('reset');
    };
    if (this.early?.length || this.finished) close();
    else setTimeout(close, FIRST_FRAME_WAIT_MS);
  }

  private finish(reason?: string, how?: CloseEvent['how']): void {
    if (this.finished) return;
    this.finished = true;
    this.dialling.abort();
    this.options.finished();
    this.conversation.finish(now(), reason, how);
  }
}
