import type { Socket } from 'node:net';
import type { CloseEvent } from '../../shared/capture/events.ts';
import type { Side } from '../../shared/capture/frame.ts';
import type { FrameHook } from '../../shared/relay/frame-hook.ts';
import { Relay, type RelayOptions, type RelaySockets } from '../../shared/relay/relay.ts';
import { now } from '../clock.ts';
import { PeerSocket } from './peer-socket.ts';

/** When the dial fails at once, the client gets this long to send the first frame, which says who it is. */
const FIRST_FRAME_WAIT_MS = 100;
/** While the broker is dialled, this much is read from the client, so that a client that gives up is seen at once. */
const MAX_EARLY_BYTES = 16 * 1024;
/** How long a broker may take to read the last requests on a socket that is being replaced. */
const HANDOVER_MS = 1000;

interface ConnectionOptions extends Omit<RelayOptions, 'sockets'> {
  client: Socket;
  /** Resolves to the broker's socket or, having recorded why it failed, to the reason for closing the client. */
  dial(signal: AbortSignal): Promise<Socket | string>;
  /** As `dial`, for another socket to the same broker. It records nothing. */
  redial(signal: AbortSignal): Promise<Socket | string>;
  finished(): void;
}

/** Owns the two sockets of one proxied connection, and does with them what its relay says. */
export class ProxiedConnection implements RelaySockets {
  private readonly options: ConnectionOptions;
  private readonly relay: Relay;
  private readonly client: PeerSocket;
  private broker: PeerSocket | undefined;
  /** What the client did while the broker was being dialled. */
  private early: ((broker: PeerSocket) => void)[] | undefined = [];
  private earlyBytes = 0;
  private readonly dialling = new AbortController();
  /** Whether a frame hook is making this side wait. */
  private readonly waiting: Record<Side, boolean> = { client: false, broker: false };
  private openSockets = 0;
  private finished = false;

  constructor(options: ConnectionOptions) {
    const { connection, recorder, identify, largeFrames, frameHooks } = options;
    this.options = options;
    this.relay = new Relay({ connection, recorder, identify, largeFrames, frameHooks, sockets: this });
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

  pause(from: Side, until: (resume: () => void) => void): void {
    const source = from === 'client' ? this.client : this.broker;
    this.waiting[from] = true;
    source?.socket.pause();
    until(() => {
      this.waiting[from] = false;
      this.guarded(() => this.relay.resume(from, now()));
      if (source?.socket.errored && !this.waiting[from]) this.forwardClose(from, 'reset');
      this.resume(from);
    });
  }

  closeBoth(how: CloseEvent['how'], reason: string): void {
    this.finish(reason, how);
    for (const peer of [this.client, this.broker]) {
      if (how === 'reset') peer?.close(how);
      else peer?.socket.destroySoon();
    }
  }

  addFrameHooks(frameHooks: readonly FrameHook[]): void {
    this.relay.addFrameHooks(frameHooks);
  }

  /** Puts a new connection to the broker in the old one's place, unseen by the client. No response may be due. */
  async replaceBroker(): Promise<void> {
    const old = this.broker;
    if (!old) return;
    const socket = await this.options.redial(this.dialling.signal);
    if (typeof socket === 'string') {
      if (!this.finished) this.closeBoth('reset', socket);
      return;
    }
    // A broker that has closed meanwhile has closed the client's connection too.
    if (this.finished || !old.socket.readable) {
      socket.destroy();
      return;
    }
    this.broker = this.adopt('broker', socket);
    // Writes with acks=0 may still be on their way, and must be read before those on the new socket.
    await old.retire(HANDOVER_MS);
    if (--this.openSockets === 0) this.finish();
  }

  /** Closes both sockets at once, and records that Kaftap did so. */
  abort(reason: string): void {
    this.finish(reason);
    this.client.socket.destroy();
    this.broker?.socket.destroy();
  }

  private adopt(side: Side, socket: Socket): PeerSocket {
    const other = side === 'client' ? 'broker' : 'client';
    this.openSockets++;
    return new PeerSocket(socket, {
      data: (chunk) =>
        this.guarded(() => {
          this.relay.receive(side, chunk, now());
          this.releaseMemory(side);
        }),
      isWriting: () => this.isWriting(side),
      drain: () => this.resume(other),
      closedByPeer: (how) => this.guarded(() => this.relay.close(side, how, now())),
      gone: (broken) => {
        // The other side is reset, as it would be if it wrote to the vanished peer directly.
        if (broken && !this.waiting[side]) this.forwardClose(side, 'reset');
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

  private releaseMemory(from: Side): void {
    const target = from === 'client' ? this.broker : this.client;
    if (target && !target.socket.writableNeedDrain) this.relay.releaseMemory(from);
  }

  private resume(side: Side): void {
    const [source, target] = side === 'client' ? [this.client, this.broker] : [this.broker, this.client];
    this.releaseMemory(side);
    if (!source?.socket.readable || this.waiting[side]) return;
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
    this.relay.finish(now(), reason, how);
  }
}
