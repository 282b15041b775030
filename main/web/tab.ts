import type { WebSocket } from 'ws';
import { decodeMessage, encodeMessage } from '../../shared/api/browser.ts';
import type { Channel } from '../../shared/api/host.ts';
import { MAX_UNREAD_BYTES } from '../../shared/limits.ts';

/** Tunnels close a socket that stays silent, and TCP notices a dead peer only when it has something to send. */
const PING_MS = 20_000;

/** One page's socket. The server speaks only when asked, so a stalled tab builds up no queue. */
export class Tab implements Channel {
  readonly gone: Promise<void>;
  private readonly socket: WebSocket;

  constructor(socket: WebSocket) {
    this.socket = socket;
    const pings = setInterval(() => socket.ping(), PING_MS);
    this.gone = new Promise((resolve) => socket.once('close', () => resolve(clearInterval(pings))));
    socket.on('error', () => socket.terminate());
  }

  readonly post = (message: unknown): void => {
    if (this.socket.bufferedAmount > MAX_UNREAD_BYTES) this.socket.terminate();
    else this.socket.send(encodeMessage(message));
  };

  readonly on = (listener: (message: unknown) => void): void => {
    this.socket.on('message', (data) => {
      let message: unknown;
      try {
        message = decodeMessage(String(data));
      } catch {
        return this.socket.close(1007, 'Not a message of Kaftap');
      }
      listener(message);
    });
  };
}
