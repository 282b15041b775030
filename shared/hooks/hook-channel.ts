import { fromUtf8 } from '../bytes.ts';
import type { EventOf } from '../capture/events.ts';
import { printable } from '../format.ts';
import { AdvertisedBrokers } from '../observer/advertised-brokers.ts';
import { Splitter } from '../observer/splitter.ts';
import {
  CONNECTION_AT,
  JSON_AT,
  KIND_AT,
  MAX_PLAINTEXT_BYTES,
  MESSAGE_KIND,
  PLAINTEXT_AT,
  TIME_AT,
} from './framing.ts';
import { type HookContext, HookedConnection } from './hooked-connection.ts';
import {
  type CallbackReport,
  type ClientMessage,
  clientMessage,
  connectionMessage,
  hello,
} from './messages.ts';

/** Open at once in one process. Further ones go unrecorded. */
const MAX_HOOKED_CONNECTIONS = 100_000;
const MAX_HELLO_BYTES = 4096;
const MAX_NAME_LENGTH = 200;

export interface ChannelOptions
  extends Pick<HookContext, 'recorder' | 'identify' | 'largeFrames' | 'nextConnection'> {
  /** Answers a hook that gave the right token. False turns it away. */
  admit(token: string, process: HookContext['process']): boolean;
  callback?(event: EventOf<'oauth-callback'>): void;
  /** Hears of each librdkafka client that wants a proxy, or that gave up waiting for one. */
  proxy?(message: Exclude<ClientMessage, CallbackReport>, process: HookContext['process']): void;
}

function jsonOf(message: Uint8Array): unknown {
  try {
    return JSON.parse(fromUtf8(message.subarray(JSON_AT)));
  } catch {
    return undefined;
  }
}

/** Kaftap's end of one hook's channel. It takes the bytes that the hook sends, and does no I/O. */
export class HookChannel {
  private readonly options: ChannelOptions;
  private readonly connections = new Map<number, HookedConnection>();
  private readonly splitter = new Splitter(() =>
    this.context ? PLAINTEXT_AT + MAX_PLAINTEXT_BYTES : MAX_HELLO_BYTES,
  );
  /** The clients that wait for their OAuth callback. */
  private readonly waiting = new Map<number, CallbackReport>();
  /** Set once the hook is admitted. */
  private context: HookContext | undefined;

  constructor(options: ChannelOptions) {
    this.options = options;
  }

  /** False when the peer is no hook of this run. Nothing more may be fed then. */
  feed(chunk: Uint8Array): boolean {
    const { splitter } = this;
    splitter.feed(chunk);
    for (let message = splitter.next(); message; message = splitter.next()) {
      if (!(message instanceof Uint8Array)) return false;
      if (this.context) this.receive(message, this.context);
      else if (!this.greet(message)) return false;
    }
    return true;
  }

  /** The process is gone, and the system has closed its sockets. */
  processEnded(time: number): void {
    // It exited while Kaftap was behind, and took the rest of its queue with it.
    const cut = this.splitter.partial.length > 0;
    for (const [id, connection] of this.connections) {
      if (cut) connection.receive({ type: 'gap', connection: id, time, clientBytes: 1, brokerBytes: 0 });
      connection.close('client', 'fin', time);
    }
    for (const report of this.waiting.values()) this.recordCallback({ ...report, time, step: 'ended' });
    this.connections.clear();
  }

  /** Kaftap stops listening, and the process goes on. */
  leave(time: number): void {
    for (const connection of this.connections.values()) connection.leave(time);
    this.connections.clear();
  }

  private greet(message: Uint8Array): boolean {
    const { data } = hello.safeParse(jsonOf(message));
    if (!data) return false;
    const process = {
      pid: data.pid,
      name: printable(data.name, MAX_NAME_LENGTH),
      runtime: printable(data.runtime, MAX_NAME_LENGTH),
      version: printable(data.version, MAX_NAME_LENGTH),
    };
    if (!this.options.admit(data.token, process)) return false;
    this.context = { ...this.options, process, advertised: new AdvertisedBrokers() };
    return true;
  }

  private receive(message: Uint8Array, context: HookContext): void {
    const kind = message[KIND_AT];
    if (kind === MESSAGE_KIND.json) {
      this.receiveJson(message, context);
    } else if (message.length > PLAINTEXT_AT) {
      const view = new DataView(message.buffer, message.byteOffset, PLAINTEXT_AT);
      const from = kind === MESSAGE_KIND.clientBytes ? 'client' : 'broker';
      const connection = this.connections.get(view.getUint32(CONNECTION_AT));
      connection?.plaintext(from, message.subarray(PLAINTEXT_AT), view.getFloat64(TIME_AT));
    }
  }

  private recordCallback(report: CallbackReport): void {
    if (!this.context) return;
    const { pid, runtime, name } = this.context.process;
    if (report.step === 'waiting') this.waiting.set(report.client, report);
    else this.waiting.delete(report.client);
    this.options.callback?.({
      ...report,
      pid,
      runtime,
      name: printable(report.name ?? name, MAX_NAME_LENGTH),
      detail: report.detail ? printable(report.detail, MAX_NAME_LENGTH) : undefined,
      expiry: report.expiry ?? undefined,
    });
  }

  private receiveJson(bytes: Uint8Array, context: HookContext): void {
    const { connections } = this;
    const json = jsonOf(bytes);
    const { data: message } = connectionMessage.safeParse(json);
    if (!message) {
      const { data } = clientMessage.safeParse(json);
      if (data?.type === 'oauth-callback') this.recordCallback(data);
      else if (data) this.options.proxy?.(data, context.process);
      return;
    }
    if (message.type === 'open') {
      if (connections.size < MAX_HOOKED_CONNECTIONS)
        connections.set(message.connection, new HookedConnection(context, message));
      return;
    }
    const connection = connections.get(message.connection);
    connection?.receive(message);
    if (connection?.ended) connections.delete(message.connection);
  }
}
