import { fromUtf8, int32At } from '../bytes.ts';
import { type EventOf, UNHEARD } from '../capture/events.ts';
import type { Side } from '../capture/frame.ts';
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
  queued,
} from './messages.ts';

/** Open at once in one process. Further ones go unrecorded. */
const MAX_HOOKED_CONNECTIONS = 100_000;
const MAX_HELLO_BYTES = 4096;
const MAX_NAME_LENGTH = 200;
/** They stand in for skipped records, which the observer only steps over. */
const ZEROS = new Uint8Array(MAX_PLAINTEXT_BYTES);

export interface ChannelOptions
  extends Pick<HookContext, 'recorder' | 'identify' | 'largeFrames' | 'nextConnection'> {
  /** Answers a hook that gave the right token. False turns it away. */
  admit(token: string, process: HookContext['process']): boolean;
  notice?(event: EventOf<'notice'>): void;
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

function plaintextLength(message: Uint8Array): number {
  return KIND_AT + int32At(message, 0) - PLAINTEXT_AT;
}

function startsPlaintext(bytes: Uint8Array): boolean {
  const kind = bytes[KIND_AT];
  if (
    bytes.length <= PLAINTEXT_AT ||
    (kind !== MESSAGE_KIND.clientBytes && kind !== MESSAGE_KIND.brokerBytes)
  )
    return false;
  const length = plaintextLength(bytes);
  return length > 0 && length <= MAX_PLAINTEXT_BYTES;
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
  /** The message of plaintext whose end has not come. */
  private arriving: { connection?: HookedConnection; from: Side; time: number; missing: number } | undefined;
  /** The hook has said that it has messages, and none has come. */
  private unheard = false;

  constructor(options: ChannelOptions) {
    this.options = options;
  }

  /** False when the peer is no hook of this run. Nothing more may be fed then. */
  feed(chunk: Uint8Array): boolean {
    const { splitter } = this;
    for (let rest = this.passOn(chunk); rest.length > 0; ) {
      // The splitter would copy a long message in order to give it whole.
      if (this.context && splitter.partial.length === 0 && startsPlaintext(rest)) {
        rest = this.beginPlaintext(rest);
        continue;
      }
      splitter.feed(rest);
      const message = splitter.next();
      if (!message) break;
      if (!(message instanceof Uint8Array)) return false;
      rest = rest.subarray(splitter.position);
      if (this.context) this.receive(message, this.context);
      else if (!this.greet(message)) return false;
    }
    return true;
  }

  /** The process is gone, and the system has closed its sockets. */
  processEnded(time: number): void {
    // It exited while Kaftap was behind, and took the rest of its queue with it.
    const cut = this.splitter.partial.length > 0 || this.arriving !== undefined;
    for (const [id, connection] of this.connections) {
      if (cut) connection.receive({ type: 'gap', connection: id, time, clientBytes: 1, brokerBytes: 0 });
      connection.close('client', 'fin', time);
    }
    if (this.unheard && this.context) {
      const message = `${this.context.process.name} ended before Kaftap could take its traffic, which is missing.`;
      this.options.notice?.({ type: 'notice', time, code: UNHEARD, message });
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
    this.unheard = false;
    if (message[KIND_AT] === MESSAGE_KIND.json) this.receiveJson(message, context);
    else if (startsPlaintext(message)) this.beginPlaintext(message);
    else if (message[KIND_AT] === MESSAGE_KIND.skipped && message.length === PLAINTEXT_AT + 4)
      this.receiveSkipped(message);
  }

  private receiveSkipped(message: Uint8Array): void {
    const view = new DataView(message.buffer, message.byteOffset, message.length);
    const connection = this.connections.get(view.getUint32(CONNECTION_AT));
    connection?.plaintext(
      'broker',
      ZEROS.subarray(0, view.getUint32(PLAINTEXT_AT)),
      view.getFloat64(TIME_AT),
    );
  }

  /** Returns the bytes that follow the message. */
  private beginPlaintext(bytes: Uint8Array): Uint8Array {
    const view = new DataView(bytes.buffer, bytes.byteOffset, PLAINTEXT_AT);
    this.arriving = {
      connection: this.connections.get(view.getUint32(CONNECTION_AT)),
      from: bytes[KIND_AT] === MESSAGE_KIND.clientBytes ? 'client' : 'broker',
      time: view.getFloat64(TIME_AT),
      missing: plaintextLength(bytes),
    };
    return this.passOn(bytes.subarray(PLAINTEXT_AT));
  }

  /** Gives a connection the plaintext that it is due, and returns the bytes that follow. */
  private passOn(bytes: Uint8Array): Uint8Array {
    const { arriving } = this;
    if (!arriving) return bytes;
    const plaintext = bytes.subarray(0, arriving.missing);
    arriving.missing -= plaintext.length;
    if (arriving.missing === 0) this.arriving = undefined;
    arriving.connection?.plaintext(arriving.from, plaintext, arriving.time);
    return bytes.subarray(plaintext.length);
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
      else this.unheard = queued.safeParse(json).success;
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
