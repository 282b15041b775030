import type { Socket } from 'node:net';
import { SIZE_PREFIX } from '../../shared/protocol/reader.ts';

/** The frames that arrive on a socket, until it ends. For peers whose sizes can be trusted. */
export async function* framesOf(socket: Socket): AsyncGenerator<Buffer, void> {
  let held = Buffer.alloc(0);
  for await (const chunk of socket) {
    held = Buffer.concat([held, chunk]);
    while (held.length >= SIZE_PREFIX) {
      const size = SIZE_PREFIX + held.readUInt32BE();
      if (held.length < size) break;
      yield held.subarray(0, size);
      held = held.subarray(size);
    }
  }
}
