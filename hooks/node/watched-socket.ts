import { errorMonitor } from 'node:events';
import type { Socket } from 'node:net';
import { performance } from 'node:perf_hooks';
import type { DetailedPeerCertificate, TLSSocket } from 'node:tls';
import { types } from 'node:util';
import type { Address } from '../../shared/address.ts';
import { MAX_PLAINTEXT_BYTES, plaintextMessage } from '../../shared/hooks/framing.ts';
import type { ConnectionMessage, MessageOf } from '../../shared/hooks/messages.ts';
import type { Channel } from './channel.ts';
import { opensAsKafka } from './recognise.ts';

type Side = 'client' | 'broker';
type Session = Omit<MessageOf<'tls-established'>, 'type' | 'connection' | 'time'>;
type Unstamped<Message> = Message extends unknown ? Omit<Message, 'connection' | 'time'> : never;

/** Taken now, as a test may fake the clock later. */
const elapsed = performance.now.bind(performance);
const now = (): number => performance.timeOrigin + elapsed();

let connections = 0;

function isTls(socket: Socket): socket is TLSSocket {
  return 'encrypted' in socket;
}

function hasCertificate(socket: TLSSocket): boolean {
  return 'raw' in (socket.getCertificate() ?? {});
}

function sessionOf(socket: TLSSocket): Session {
  const chain = new Set<DetailedPeerCertificate>();
  for (
    let link = socket.getPeerCertificate(true);
    link?.raw && !chain.has(link);
    link = link.issuerCertificate
  )
    chain.add(link);
  return {
    protocol: socket.getProtocol(),
    cipher: socket.getCipher()?.standardName,
    chain: [...chain].map(({ raw }) => raw.toString('base64')),
    clientCertificate: hasCertificate(socket),
  };
}

/** With several addresses, Node gathers the failures in one error without a message. */
function dialFailure(error: NodeJS.ErrnoException): { code: string; message: string } {
  const all: NodeJS.ErrnoException[] =
    'errors' in error && Array.isArray(error.errors) ? error.errors : [error];
  const { code = 'UNKNOWN', syscall } = all.find((each) => each.code === 'ECONNREFUSED') ?? all[0] ?? error;
  return {
    code: syscall === 'getaddrinfo' ? 'ENOTFOUND' : code,
    message: all.map(({ message }) => message).join('; '),
  };
}

/**
 * Follows one socket from its dial to its close. Its events wait until it is known to be Kafka's, and its
 * bytes until the first of them are a Kafka request. Any other socket is let go, and nothing of it is sent.
 */
export class WatchedSocket {
  private socket: Socket;
  private readonly channel: Channel;
  private readonly connection = ++connections;
  private stage: 'dialling' | 'handshake' | 'open' | 'done' = 'dialling';
  /** Undefined once events are sent as they come. */
  private heldEvents: ConnectionMessage[] | undefined;
  /** The client's first bytes. Undefined once they are sent. */
  private opening: Buffer | undefined = Buffer.alloc(0);
  private session: Session = {};
  private readonly dropped = { client: 0, broker: 0 };
  private dropping = false;
  private readonly undo: (() => void)[] = [];

  constructor(socket: Socket, channel: Channel, address: Address, library: string | undefined) {
    this.socket = socket;
    this.channel = channel;
    this.heldEvents = library ? undefined : [];
    this.report({ type: 'open', ...address, library });
  }

  watch(): void {
    const { socket } = this;
    this.listen('connect', () => this.connected());
    // Node checks the certificate on this event, and a refusal takes the chain with it.
    this.listen('secure', () => {
      if (isTls(socket)) this.session = sessionOf(socket);
    });
    this.listen('secureConnect', () => {
      this.report({ type: 'tls-established', ...this.session });
      this.opened();
    });
    this.listen(errorMonitor, (error: NodeJS.ErrnoException) => this.failed(error));
    this.listen('close', () => this.closed('client', 'fin'));
    this.before('write', (chunk, encoding) => this.written(chunk, encoding));
    this.before('end', (chunk, encoding) => this.written(chunk, encoding));
    this.before('push', (chunk) => {
      if (types.isUint8Array(chunk) && !this.opening) this.send('broker', chunk);
      // During a handshake, the error that follows says more than the close.
      if (chunk === null && this.stage === 'open')
        this.closed(socket.writableEnded ? 'client' : 'broker', 'fin');
    });
  }

  /** Goes on with a TLS session that the program lays over the socket. False if it is no longer watched. */
  moveTo(secure: TLSSocket): boolean {
    if (this.stage === 'done') return false;
    for (const undo of this.undo.splice(0)) undo();
    this.socket = secure;
    this.watch();
    if (this.stage === 'open') this.beginHandshake();
    return true;
  }

  private guarded(action: () => void): void {
    try {
      if (this.channel.closed) this.letGo();
      if (this.stage !== 'done') action();
    } catch {
      this.letGo();
    }
  }

  private listen(event: string | symbol, listener: (error: Error) => void): void {
    const guarded = (error: Error): void => this.guarded(() => listener(error));
    const emitter: NodeJS.EventEmitter = this.socket;
    emitter.prependListener(event, guarded);
    this.undo.push(() => emitter.off(event, guarded));
  }

  private before(method: 'write' | 'end' | 'push', look: (chunk: unknown, encoding: unknown) => void): void {
    const { socket } = this;
    const original = socket[method];
    const inherited = !Object.getOwnPropertyDescriptor(socket, method);
    const value = (...args: unknown[]): unknown => {
      this.guarded(() => look(args[0], args[1]));
      return Reflect.apply(original, socket, args);
    };
    Object.defineProperty(socket, method, { value, configurable: true, writable: true });
    // Someone else may have wrapped the method since. Theirs then goes on calling ours, which does nothing.
    this.undo.push(
      () => inherited && Object.is(socket[method], value) && Reflect.deleteProperty(socket, method),
    );
  }

  connected(): void {
    const { socket } = this;
    const local = { host: socket.localAddress ?? '', port: socket.localPort ?? 0 };
    const remote = { host: socket.remoteAddress ?? '', port: socket.remotePort ?? 0 };
    this.report({ type: 'connected', local, remote });
    if (isTls(socket)) this.beginHandshake();
    else this.opened();
  }

  private beginHandshake(): void {
    this.stage = 'handshake';
    if (isTls(this.socket)) this.session = { clientCertificate: hasCertificate(this.socket) };
    this.report({ type: 'tls-started' });
  }

  private opened(): void {
    this.stage = 'open';
    this.judgeOpening();
  }

  private written(chunk: unknown, encoding: unknown): void {
    const named = typeof encoding === 'string' && Buffer.isEncoding(encoding) ? encoding : undefined;
    const bytes = typeof chunk === 'string' ? Buffer.from(chunk, named) : chunk;
    if (!types.isUint8Array(bytes) || !this.socket.writable) return;
    if (!this.opening) {
      this.send('client', bytes);
      return;
    }
    this.opening = Buffer.concat([this.opening, bytes]);
    this.judgeOpening();
  }

  private judgeOpening(): void {
    const { opening } = this;
    const kafka = opening && opensAsKafka(opening);
    if (kafka === false) this.closed('client', 'fin');
    if (!opening || !kafka) return;
    for (const event of this.heldEvents ?? []) this.channel.report(event);
    this.heldEvents = undefined;
    // What is written during a dial or a handshake leaves only after it.
    if (this.stage !== 'open') return;
    this.opening = undefined;
    this.send('client', opening);
  }

  private send(from: Side, bytes: Uint8Array): void {
    const { channel, dropped } = this;
    for (let at = 0; at < bytes.length; at += MAX_PLAINTEXT_BYTES) {
      const part = bytes.subarray(at, at + MAX_PLAINTEXT_BYTES);
      if (!channel.hasRoom(part.length)) {
        // The first loss is reported at once, so that silence after it is not taken for the broker's.
        const first = !this.dropping;
        dropped[from] += part.length;
        this.dropping = true;
        if (first) this.reportGap();
        continue;
      }
      this.reportGap();
      this.dropping = false;
      channel.send(plaintextMessage(from, this.connection, now(), part));
    }
  }

  private reportGap(): void {
    const { client: clientBytes, broker: brokerBytes } = this.dropped;
    if (clientBytes + brokerBytes === 0) return;
    this.report({ type: 'gap', clientBytes, brokerBytes });
    Object.assign(this.dropped, { client: 0, broker: 0 });
  }

  private failed(error: NodeJS.ErrnoException): void {
    const { code = '', message, syscall } = error;
    if (this.stage === 'dialling' && (syscall || 'errors' in error)) {
      this.report({ type: 'dial-failed', ...dialFailure(error) });
      this.letGo();
      return;
    }
    const reset = code === 'ECONNRESET' && syscall !== undefined;
    const ofTls = this.stage === 'handshake' ? code !== '' : /^(ERR_SSL_|EPROTO$)/.test(code);
    // OpenSSL's whole message starts with a thread's id and names its own source file.
    const reason = /:SSL routines:[^:]*:([^:]+)/.exec(message)?.[1] ?? message;
    if (ofTls) this.report({ type: 'tls-failed', ...this.session, code, message: reason });
    const byBroker = /^(ECONNRESET|EPIPE)$|^ERR_SSL_.*ALERT/.test(code);
    this.closed(byBroker ? 'broker' : 'client', reset ? 'reset' : 'fin');
  }

  private closed(by: Side, how: 'fin' | 'reset'): void {
    this.reportGap();
    this.report({ type: 'close', by, how });
    this.letGo();
  }

  private report(message: Unstamped<ConnectionMessage>): void {
    const stamped = { ...message, connection: this.connection, time: now() };
    if (this.heldEvents) this.heldEvents.push(stamped);
    else this.channel.report(stamped);
  }

  private letGo(): void {
    this.stage = 'done';
    this.opening = undefined;
    for (const undo of this.undo.splice(0)) undo();
  }
}
