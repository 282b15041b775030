import type { WebSocket } from 'ws';
import { decodeMessage, encodeMessage, HEARTBEAT_MS } from '../../shared/api/browser.ts';
import type { Channel } from '../../shared/api/host.ts';
import { MAX_UNREAD_BYTES } from '../../shared/limits.ts';

/** One page's socket. Apart from heartbeats the server speaks only when asked, so a stalled tab builds up no queue. */
export class Tab implements Channel {
  readonly gone: Promise<void>;
  private readonly socket: WebSocket;

  constructor(socket: WebSocket) {
    this.socket = socket;
    // A page cannot see a WebSocket ping. These also keep a tunnel open, and let TCP notice a dead peer.
    const heartbeats = setInterval(() => {
      if (socket.bufferedAmount === 0) this.post({ order: 'heartbeat' });
    }, HEARTBEAT_MS);
    this.gone = new Promise((resolve) => socket.once('close', () => resolve(clearInterval(heartbeats))));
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
