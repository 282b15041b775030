import { basename, join } from 'node:path';
import { MessageChannel, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { jsonMessage } from '../../shared/hooks/framing.ts';
import type {
  ClientMessage,
  ConnectionMessage,
  ProxyAnswer,
  ProxyRequest,
} from '../../shared/hooks/messages.ts';
import { type ChannelAddress, type SenderData, STATE } from './channel-state.ts';

const MAX_QUEUED_BYTES = 32 * 1024 * 1024;
/** Events are small, and go on for this much more after plaintext is dropped. */
const EVENT_RESERVE_BYTES = 4 * 1024 * 1024;
/** An exit waits while Kaftap takes bytes, for this long without progress and this long in all. */
const STALL_MS = 1000;
const MAX_FLUSH_MS = 3000;
const ANSWER_MS = 10_000;

/** With inline code, the next argument is the program's own and could be a secret. */
function programName(): string {
  const inline = process.execArgv.some((option) => /^(-[ep]+$|--eval|--print)/.test(option));
  return (!inline && basename(process.argv[1] ?? '')) || 'node';
}

/**
 * The hook's end of its channel. A thread of its own holds the socket, because a write that waits for a
 * stalled Kaftap would keep the program's event loop alive, and `process.exit` would lose what is queued.
 */
export class Channel {
  private readonly address: ChannelAddress;
  private readonly state = new Int32Array(new SharedArrayBuffer(12));
  private readonly answers = new MessageChannel();
  private requests = 0;
  private stalled = false;
  private sender: Worker | undefined;

  constructor(address: ChannelAddress) {
    this.address = address;
  }

  get closed(): boolean {
    return Atomics.load(this.state, STATE.closed) === 1;
  }

  start(): Worker {
    const { state } = this;
    const hello = {
      runtime: 'node',
      version: process.versions.node,
      pid: process.pid,
      name: programName(),
    } as const;
    const workerData: SenderData = { ...this.address, hello, state, answers: this.answers.port2 };
    Atomics.add(state, STATE.queued, 1);
    const sender = new Worker(join(__dirname, 'node-sender.cjs'), {
      workerData,
      transferList: [workerData.answers],
      env: {},
      execArgv: [],
      // Otherwise Node would open the program's own output, and pipe the thread's into it.
      stdout: true,
      stderr: true,
    });
    sender.on('error', () => Atomics.store(state, STATE.closed, 1));
    sender.unref();
    process.on('exit', () => this.flush());
    this.sender = sender;
    return sender;
  }

  hasRoom(bytes: number): boolean {
    return Atomics.load(this.state, STATE.queued) + bytes <= MAX_QUEUED_BYTES;
  }

  /** Blocks until Kaftap answers. A Kaftap that once let the time pass is not waited for again. */
  ask(question: Omit<ProxyRequest, 'request'>): ProxyAnswer | undefined {
    if (this.stalled) return undefined;
    const request = ++this.requests;
    this.send(jsonMessage({ ...question, request }));
    const end = process.uptime() + ANSWER_MS / 1000;
    for (;;) {
      const news = Atomics.load(this.state, STATE.news);
      const answer: ProxyAnswer | undefined = receiveMessageOnPort(this.answers.port1)?.message;
      if (answer?.request === request) return answer;
      this.stalled = this.closed || process.uptime() >= end;
      if (this.stalled) return undefined;
      if (!answer) Atomics.wait(this.state, STATE.news, news, (end - process.uptime()) * 1000);
    }
  }

  report(message: ConnectionMessage | ClientMessage): void {
    if (this.hasRoom(-EVENT_RESERVE_BYTES)) this.send(jsonMessage(message));
  }

  send(message: Uint8Array<ArrayBuffer>): void {
    if (this.closed) return;
    const sender = this.sender ?? this.start();
    Atomics.add(this.state, STATE.queued, message.length);
    sender.postMessage(message, [message.buffer]);
  }

  private flush(): void {
    const { state } = this;
    const end = process.uptime() + MAX_FLUSH_MS / 1000;
    while (!this.closed && process.uptime() < end) {
      const queued = Atomics.load(state, STATE.queued);
      if (queued === 0 || Atomics.wait(state, STATE.queued, queued, STALL_MS) === 'timed-out') return;
    }
  }
}
