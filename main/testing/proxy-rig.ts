// A real proxy on real loopback sockets, in front of brokers that a test plays itself.
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import type { CaptureEvent, CloseEvent } from '../../shared/capture/events.ts';
import type { RecordedFrame } from '../../shared/capture/frame.ts';
import type { ProxyOptions } from '../../shared/options/proxy-options.ts';
import {
  entryKind,
  entryLength,
  FILE_HEADER_BYTES,
  KIND,
  newBlock,
  readEventEntry,
  readFrameEntry,
} from '../capture/format.ts';
import { LogRecorder, type RecordingLimits } from '../capture/log-recorder.ts';
import { LogWriter, type WriteAt } from '../capture/log-writer.ts';
import { joined } from '../capture/pieces.ts';
import { now } from '../clock.ts';
import { KafkaProxy } from '../proxy/proxy.ts';
import { parseSettings } from '../proxy/settings.ts';
import { errorCode } from '../system-error.ts';

export const HOST = '127.0.0.1';

export function until<Result>(condition: () => Result): Promise<Result> {
  return vi.waitUntil(condition, { timeout: 30_000, interval: 2 });
}

/** A path in a folder that is deleted after the test. */
export function temporaryPath(name = 'test.kaftap'): string {
  const folder = mkdtempSync(join(tmpdir(), 'kaftap-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return join(folder, name);
}

/** A client's or a broker's end of one connection. */
export class Peer {
  readonly socket: Socket;
  /** How the other end closed. */
  closed: CloseEvent['how'] | undefined;
  private chunks: Buffer[] = [];
  private length = 0;

  constructor(socket: Socket) {
    this.socket = socket;
    socket.on('data', (chunk) => {
      this.chunks.push(chunk);
      this.length += chunk.length;
    });
    const report = (error?: Error | null): void => {
      this.closed ??= errorCode(error) === 'ECONNRESET' ? 'reset' : 'fin';
    };
    // As in the proxy: only a write shows a reset that came with the last bytes.
    socket.on('end', () => (socket.writable ? socket.write('', report) : report()));
    socket.on('error', report);
  }

  send(...frames: Uint8Array[]): void {
    this.socket.write(Buffer.concat(frames));
  }

  close(how: CloseEvent['how']): void {
    if (how === 'fin') this.socket.end();
    else this.socket.resetAndDestroy();
  }

  /** The next `count` bytes, or all that has arrived. */
  async read(count: number = this.length): Promise<Buffer> {
    await until(() => this.length >= count);
    const all = Buffer.concat(this.chunks);
    this.chunks = [all.subarray(count)];
    this.length -= count;
    return all.subarray(0, count);
  }

  async readFrame(): Promise<Buffer> {
    const size = await this.read(4);
    return Buffer.concat([size, await this.read(size.readInt32BE())]);
  }
}

export interface ScriptedBroker {
  port: number;
  /** The next connection that it accepted. */
  accepted(): Promise<Peer>;
}

export async function startBroker(): Promise<ScriptedBroker> {
  const peers: Peer[] = [];
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) =>
    peers.push(new Peer(socket)),
  );
  await once(server.listen(0, HOST), 'listening');
  onTestFinished(() => {
    server.close();
    for (const { socket } of peers) socket.destroy();
  });
  const address = server.address();
  let taken = 0;
  return {
    port: typeof address === 'object' && address ? address.port : 0,
    async accepted() {
      const index = taken++;
      await until(() => peers[index]);
      return peers[index] ?? Promise.reject(new Error('No connection'));
    },
  };
}

export function dialPort(port: number): Peer {
  const peer = new Peer(connect({ host: HOST, port, allowHalfOpen: true, noDelay: true }));
  onTestFinished(() => void peer.socket.destroy());
  return peer;
}

export interface Log {
  frames: RecordedFrame[];
  events: CaptureEvent[];
}

/** Every entry of a whole capture file, without the engine. */
export function readLog(path: string): Log {
  const file = readFileSync(path);
  const block = newBlock(file.length);
  file.copy(block.bytes);
  const log: Log = { frames: [], events: [] };
  const pieces = { copyInto: (bytes: Uint8Array, offset: number): number => file.copy(bytes, 0, offset) };
  for (let at = FILE_HEADER_BYTES; at < file.length; at += entryLength(block, at)) {
    if (entryKind(block, at) === KIND.piece) continue;
    const entry =
      entryKind(block, at) === KIND.frame
        ? readFrameEntry(block, at, log.frames.length + 1)
        : readEventEntry(block, at);
    if (!entry) throw new Error(`The entry at byte ${at} is damaged`);
    if ('type' in entry) log.events.push(entry);
    else log.frames.push(joined(pieces, entry));
  }
  return log;
}

export interface RigOptions extends Partial<ProxyOptions> {
  recording?: Partial<RecordingLimits>;
  disk?(file: number): WriteAt;
}

export interface Rig {
  proxy: KafkaProxy;
  writer: LogWriter;
  path: string;
  broker: ScriptedBroker;
  /** A new connection through the proxy, seen from both ends. */
  link(): Promise<{ client: Peer; broker: Peer }>;
  stop(): Promise<Log>;
}

export async function startRig({ recording, disk, ...typed }: RigOptions = {}): Promise<Rig> {
  const broker = await startBroker();
  const path = temporaryPath();
  const options = { target: `${HOST}:${broker.port}`, listen: `${HOST}:0`, ...typed };
  const settings = parseSettings(options);
  Object.assign(settings.recording, recording);
  const writer = new LogWriter({ path, replace: false }, disk);
  const proxy = await KafkaProxy.start(settings, options, () => new LogRecorder(writer, settings.recording));
  let stopped: Promise<void> | undefined;
  const stop = (): Promise<void> => {
    if (!stopped) {
      proxy.stop();
      proxy.recorder.stop(now());
    }
    stopped ??= writer.close();
    return stopped;
  };
  onTestFinished(stop);
  return {
    proxy,
    writer,
    path,
    broker,
    link: async () => ({ client: dialPort(proxy.address.port), broker: await broker.accepted() }),
    stop: () => stop().then(() => readLog(path)),
  };
}
