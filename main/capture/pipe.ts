// Opens standard input and named pipes, and checks that they hold packets. Nothing read here is written anywhere.
import { constants, openSync, statSync } from 'node:fs';
import { connect, Socket } from 'node:net';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { isPacketCapture } from '../../shared/pcap/container.ts';
import { UserError } from '../../shared/user-error.ts';
import { fileError } from '../system-error.ts';
import { isGzip } from './gzip.ts';
import { startsLikeLog } from './log-reader.ts';

const STANDARD_INPUT = ['-', '/dev/stdin'];
const WINDOWS_PIPE = '\\\\.\\pipe\\';
/** Enough to tell each format. A pcap's own header is longer. */
const HEAD_BYTES = 16;

export const NO_TERMINAL = 'Use no -t with ssh or kubectl, as a terminal damages the bytes';

/** False for a path that cannot be read, which opening it as a file then explains. */
export function isPipe(path: string): boolean {
  try {
    return STANDARD_INPUT.includes(path) || path.startsWith(WINDOWS_PIPE) || statSync(path).isFIFO();
  } catch {
    return false;
  }
}

export function pipeName(path: string): string {
  return STANDARD_INPUT.includes(path) ? 'standard input' : path;
}

export function openPipe(path: string): Readable {
  if (STANDARD_INPUT.includes(path)) {
    if (!process.stdin.isTTY) return process.stdin;
    throw new UserError('Nothing is piped in. Try: tcpdump -U -w - port 9092 | kaftap diagnose -');
  }
  if (path.startsWith(WINDOWS_PIPE)) return connect(path);
  try {
    // A file stream would block a thread until the writer acts, and keep the process from ending.
    return new Socket({ fd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), writable: false });
  } catch (error) {
    throw fileError(error, 'read', path);
  }
}

/** The same bytes, with at least `HEAD_BYTES` in the first chunk unless there are fewer in all. */
async function withHead(source: AsyncIterable<Buffer>): Promise<[Buffer, AsyncIterable<Buffer>]> {
  const rest = source[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < HEAD_BYTES) {
    const next = await rest.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* all(): AsyncGenerator<Buffer> {
    yield head;
    yield* { [Symbol.asyncIterator]: () => rest };
  }
  return [head, all()];
}

/** Resolves to a pipe's content, unpacked, once that has begun as a pcap or a pcapng. */
export async function packetBytes(pipe: Readable, name: string): Promise<AsyncIterable<Buffer>> {
  let [head, chunks] = await withHead(pipe);
  if (isGzip(head)) [head, chunks] = await withHead(pipeline(chunks, createGunzip(), () => {}));
  if (isPacketCapture(head)) return chunks;
  if (head.length === 0)
    throw new UserError(`Nothing came from ${name}: the command that feeds it failed, or lacks -w -`);
  if (startsLikeLog(head))
    throw new UserError(`A Kaftap capture cannot be read from ${name}: give the name of its file`);
  throw new UserError(
    `What came from ${name} is not a pcap or a pcapng. Give tcpdump -w -, and let nothing else print there. ${NO_TERMINAL}`,
  );
}
