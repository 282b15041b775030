import { once } from 'node:events';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { jsonMessage } from '../../shared/hooks/framing.ts';
import { HookChannel } from '../../shared/hooks/hook-channel.ts';
import type { ProxyAnswer } from '../../shared/hooks/messages.ts';
import type { LogRecorder, RecordingLimits } from '../capture/log-recorder.ts';
import { now } from '../clock.ts';
import { startReading } from '../proxy/reading.ts';
import { fileError } from '../system-error.ts';
import { isToken, newToken } from '../token.ts';
import { ClientProxies } from './client-proxies.ts';

/** At the end of a run, a channel that stays open belongs to a process that outlives the command. */
const QUIET_MS = 100;
const MAX_DRAIN_MS = 5000;

export interface HookOptions {
  recording: RecordingLimits;
  /** Where hooks find the port and the tokens. */
  channelFile: string;
}

/**
 * Listens on loopback for the hooks of one run. Each end proves that it can read the channel file: the hook
 * by one token, Kaftap by another. So no other program can plant traffic, or receive it after Kaftap is gone.
 */
export class HookServer {
  readonly proxies: ClientProxies;
  private readonly channelFile: string;
  private readonly recorder: LogRecorder;
  private readonly server: Server = createServer({ noDelay: true }, (socket) => this.accept(socket));
  private readonly channels = new Map<Socket, HookChannel>();
  private readonly hookToken = newToken();
  private readonly ownToken = newToken();
  private lastRead = 0;

  static async start(channelFile: string, recorder: LogRecorder): Promise<HookServer> {
    const hooks = new HookServer(channelFile, recorder);
    await once(hooks.server.listen({ host: '127.0.0.1', port: 0 }), 'listening');
    // A connection that cannot be accepted leaves its hook quiet, and harms no other.
    hooks.server.on('error', () => {});
    try {
      hooks.writeChannelFile();
    } catch (error) {
      hooks.server.close();
      throw fileError(error, 'write', channelFile);
    }
    recorder.event({ type: 'hooks', time: now() });
    return hooks;
  }

  private constructor(channelFile: string, recorder: LogRecorder) {
    this.channelFile = channelFile;
    this.recorder = recorder;
    this.proxies = new ClientProxies(recorder);
  }

  /** Reads what ended processes have left in their channels, then lets go of the others. */
  async stop(): Promise<void> {
    rmSync(this.channelFile, { force: true });
    const started = now();
    const busy = (): boolean => now() - Math.max(started, this.lastRead) < QUIET_MS;
    while (this.channels.size > 0 && busy() && now() - started < MAX_DRAIN_MS) await sleep(10);
    this.server.close();
    await this.proxies.stop();
    for (const [socket, channel] of this.channels) {
      channel.leave(now());
      socket.destroy();
    }
  }

  private writeChannelFile(): void {
    const { channelFile } = this;
    const bound = this.server.address();
    if (!bound || typeof bound === 'string') throw new Error('A TCP server has no TCP address');
    const draft = `${channelFile}.${newToken()}`;
    writeFileSync(draft, `${bound.port} ${this.hookToken} ${this.ownToken}\n`, { flag: 'wx', mode: 0o600 });
    renameSync(draft, channelFile);
  }

  private accept(accepted: Socket): void {
    const { recorder } = this;
    const channel = new HookChannel({
      recorder,
      identify: recorder.identify,
      largeFrames: recorder,
      nextConnection: () => recorder.nextConnection(),
      admit: (token, process) => {
        if (!isToken(token, this.hookToken)) return false;
        recorder.event({ type: 'process', time: now(), ...process });
        // Only the JVM's hook can find them.
        const skipFetchedRecords = (process.runtime === 'jvm' && !recorder.keepsLargeFetches) || undefined;
        socket.write(jsonMessage({ type: 'welcome', token: this.ownToken, skipFetchedRecords }));
        return true;
      },
      notice: (event) => recorder.event(event),
      callback: (event) => recorder.event(event),
      proxy: async (message, process) => {
        const { library } = message;
        if (message.type === 'unanswered')
          return this.proxies.leftAlone(library, 'Kaftap did not answer in time');
        const changes = await this.proxies.open({ ...message, process: { ...process, library } });
        const answer: ProxyAnswer = { type: 'proxy', request: message.request, changes };
        socket.write(jsonMessage(answer));
      },
    });
    // A new buffer for each read would keep the garbage collector busier than all else that this thread does.
    const socket: Socket = startReading(accepted, {
      data: (chunk) => {
        this.lastRead = now();
        if (!channel.feed(chunk)) socket.destroy();
      },
      isWriting: () => false,
    });
    this.channels.set(socket, channel);
    socket.on('end', () => socket.destroy());
    socket.on('error', () => {});
    socket.on('close', () => {
      this.channels.delete(socket);
      channel.processEnded(now());
    });
  }
}
