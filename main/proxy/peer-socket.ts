import type { Socket } from 'node:net';
import { NO_BYTES } from '../../shared/bytes.ts';
import type { CloseEvent } from '../../shared/capture/events.ts';
import { errorCode } from '../system-error.ts';
import { isTlsError } from '../tls/session.ts';
import { type Reader, startReading } from './reading.ts';

/** How long a peer that does not read may delay a reset that is queued behind bytes for it. */
const LINGER_MS = 30_000;

export interface PeerSocketEvents extends Reader {
  drain(): void;
  /** The peer closed. Reported once. */
  closedByPeer(how: CloseEvent['how']): void;
  /** The socket is gone, and nothing more can be written to it. */
  gone(broken: boolean): void;
}

/** The socket to a client or to a broker. It tells a FIN from a reset, and can close in either way. */
export class PeerSocket {
  readonly socket: Socket;
  private closeReported = false;
  private resetting = false;
  private readonly gone: PeerSocketEvents['gone'];

  constructor(unread: Socket, events: PeerSocketEvents) {
    const socket = startReading(unread, events);
    this.socket = socket;
    this.gone = events.gone;
    const report = (how: CloseEvent['how']): void => {
      if (!this.closeReported && !this.resetting) events.closedByPeer(how);
      this.closeReported = true;
    };
    socket.on('drain', events.drain);
    socket.on('end', () => {
      // libuv reports a reset that arrives with the last bytes as an end. An empty write then fails with the reset.
      if (!socket.writable || socket.writableLength > 0) report('fin');
      else socket.write(NO_BYTES, (error) => report(errorCode(error) === 'ECONNRESET' ? 'reset' : 'fin'));
    });
    // EPIPE is the answer to writing after the peer's FIN. A TLS alert is no reset either.
    socket.on('error', (error) =>
      report(errorCode(error) === 'EPIPE' || isTlsError(error) ? 'fin' : 'reset'),
    );
    socket.on('close', events.gone);
  }

  /** Closes without reporting it. Resolves once the peer has closed too, or has had `ms` to do so. */
  retire(ms: number): Promise<void> {
    const { socket } = this;
    this.closeReported = true;
    socket.off('close', this.gone).end();
    const linger = setTimeout(() => socket.destroy(), ms);
    return new Promise((resolve) =>
      socket.once('close', () => {
        clearTimeout(linger);
        resolve();
      }),
    );
  }

  /** Closes after the last byte written so far. */
  close(how: CloseEvent['how']): void {
    const { socket } = this;
    if (socket.destroyed || this.resetting) return;
    if (how === 'fin') {
      socket.end();
      return;
    }
    this.resetting = true;
    const linger = setTimeout(() => socket.destroy(), LINGER_MS);
    socket.once('close', () => clearTimeout(linger));
    // libuv refuses to reset a socket while it is being shut down.
    if (socket.writableEnded) socket.destroySoon();
    else socket.write(NO_BYTES, () => socket.destroyed || socket.resetAndDestroy());
  }
}
