// Reads a socket into a buffer that is used again. By default, Node allocates a new 64 KiB buffer for each read.
import { Socket } from 'node:net';
import { TLSSocket } from 'node:tls';
import { copyOf } from '../../shared/bytes.ts';

/** A socket's buffer grows with the reads that fill it. */
const FIRST_BYTES = 8 * 1024;
const MAX_BYTES = 512 * 1024;
/** For a socket whose bytes wait to be written. Each such read needs a new buffer, and many sockets may wait at once. */
const MAX_WAITING_BYTES = 256 * 1024;
const GROWTH = 4;

export interface Reader {
  /** `chunk` stays as it is for as long as `isWriting` says so. */
  data(chunk: Uint8Array): void;
  /** Whether a write of the bytes given so far is still under way. */
  isWriting(): boolean;
}

/** Starts reading a socket that has not been read yet. The socket returned takes its place. */
export function startReading(socket: Socket, reader: Reader): Socket {
  if (socket instanceof TLSSocket) return socket.on('data', reader.data);
  let buffer = Buffer.allocUnsafeSlow(FIRST_BYTES);
  let memory = buffer.buffer;
  const renew = (size: number): void => {
    buffer = Buffer.allocUnsafeSlow(size);
    memory = buffer.buffer;
  };
  const callback = (count: number): boolean => {
    const chunk = new Uint8Array(memory, 0, count);
    // A small write that queues behind another would otherwise hold on to a whole buffer.
    const queues = reader.isWriting();
    reader.data(queues ? copyOf(chunk) : chunk);
    const waits = reader.isWriting();
    const most = waits ? MAX_WAITING_BYTES : MAX_BYTES;
    if (count === buffer.length && count < most) renew(Math.min(most, count * GROWTH));
    else if (!queues && waits) renew(Math.max(FIRST_BYTES, Math.min(most, count)));
    return true;
  };
  // Only a socket's constructor takes `onread`, and a server passes none. So a new socket is made around
  // the same handle, as Node itself does for a socket that is sent to another process.
  // `_handle` is private to Node, and is used for what it buys in `npm run bench -- pipelined`: with 1 MB frames,
  // the proxy takes a quarter less CPU time than with 'data' events (1.6 s against 2.2 s for 600 MB, on Node 20).
  // With 16 KB frames the difference is within the spread.
  const options = {
    handle: Reflect.get(socket, '_handle'),
    allowHalfOpen: true,
    onread: { buffer: () => buffer, callback },
  };
  return new Socket(options);
}
