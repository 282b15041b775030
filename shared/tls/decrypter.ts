// Follows one TLS session record by record, and decrypts it with the secrets of a key log.
import { ByteQueue } from '../byte-queue.ts';
import { copyOf, int32At, NO_BYTES, toHex } from '../bytes.ts';
import type { Side } from '../capture/frame.ts';
import { MAX_TLS_MESSAGE_BYTES, MAX_TLS_SESSIONS } from '../limits.ts';
import { ALERT } from './alerts.ts';
import { cipherName } from './ciphers.ts';
import type { KeyLog } from './key-log.ts';
import {
  EXTENSION,
  HANDSHAKE,
  type Hello,
  protocolName,
  RECORD,
  RECORD_HEADER_BYTES,
  readHello,
  stepOf,
  type TlsStep,
  VERSION,
} from './messages.ts';
import {
  HASH_BYTES,
  type OpenRecord,
  type Suite,
  suiteOf,
  tls12Cipher,
  tls13Cipher,
  updatedSecret,
} from './record-ciphers.ts';

/** Why a record cannot be decrypted. After `no-key`, it may be tried again. */
export type Obstacle = 'no-key' | 'wrong-key' | 'unknown-suite' | 'no-handshake' | 'damaged';

/** Takes what was encrypted. */
export interface Decrypted {
  step(from: Side, step: TlsStep): void;
  /** `bytes` are valid only during the call. */
  data(from: Side, bytes: Uint8Array): void;
  /** An established session got its close_notify. */
  close(from: Side): void;
}

const MASTER_SECRET_BYTES = 48;
const MESSAGE_HEADER_BYTES = 4;
/** A NewSessionTicket of TLS 1.2 starts with a lifetime and a length. */
const TICKET_AT = 6;

/** The master secrets of TLS 1.2 sessions by their id or ticket, as Go logs nothing when it resumes one. */
export type ResumableSessions = Map<string, Uint8Array>;

class Direction {
  readonly messages = new ByteQueue();
  /** Under TLS 1.2: whether it has sent ChangeCipherSpec. */
  ciphered = false;
  finished = false;
  /** Undefined until the first record under the current keys. */
  open: OpenRecord | undefined;
  /** Whether the logged secret now in use has opened a record. */
  proven = false;
  /** Under TLS 1.3: the secret behind `open`. */
  secret = NO_BYTES;
}

export class TlsDecrypter {
  established = false;

  private readonly directions: Record<Side, Direction> = { client: new Direction(), broker: new Direction() };
  private readonly hellos: Partial<Record<Side, Hello>> = {};
  private suite: Suite | undefined;
  private tls13 = false;
  private newTicket = NO_BYTES;
  private readonly keys: KeyLog;
  private readonly resumable: ResumableSessions;
  private readonly decrypted: Decrypted;

  constructor(keys: KeyLog, resumable: ResumableSessions, decrypted: Decrypted) {
    this.keys = keys;
    this.resumable = resumable;
    this.decrypted = decrypted;
  }

  /** Takes a whole record. One that is `clear` was not encrypted, and is the caller's to report. */
  read(from: Side, record: Uint8Array): 'clear' | 'decrypted' | Obstacle {
    const direction = this.directions[from];
    let type = record[0];
    if (type !== RECORD.data && !direction.ciphered) {
      // Under TLS 1.3, only a damaged type makes a record look so this late.
      if (this.established) return 'damaged';
      return this.readContent(from, type, record.subarray(RECORD_HEADER_BYTES), false) ? 'clear' : 'damaged';
    }
    const open = direction.open ?? this.cipherOf(from);
    if (typeof open === 'string') return open;
    direction.open = open;
    let content = open(record);
    if (!content) return direction.proven ? 'damaged' : 'wrong-key';
    direction.proven = true;
    if (this.tls13) {
      let end = content.length - 1;
      while (end > 0 && content[end] === 0) end--;
      type = content[end];
      content = content.subarray(0, end);
    }
    return this.readContent(from, type, content, true) ? 'decrypted' : 'damaged';
  }

  private cipherOf(from: Side): OpenRecord | Obstacle {
    const { suite, keys } = this;
    const { client, broker } = this.hellos;
    const direction = this.directions[from];
    if (!client || !broker) return 'no-handshake';
    if (!suite) return 'unknown-suite';
    const clientRandom = toHex(client.random);
    if (this.tls13) {
      const stage = direction.finished ? 'TRAFFIC_SECRET_0' : 'HANDSHAKE_TRAFFIC_SECRET';
      const sender = from === 'client' ? 'CLIENT' : 'SERVER';
      const secret = keys.secret(`${sender}_${stage}`, clientRandom, HASH_BYTES[suite.hash]);
      if (!secret) return 'no-key';
      direction.secret = secret;
      return tls13Cipher(suite, secret);
    }
    // In a resumed session, the broker repeats the client's session id and is the first to encrypt.
    const resumed = toHex(client.sessionId) === toHex(broker.sessionId);
    const earlier = resumed ? [client.extensions.get(EXTENSION.ticket) ?? NO_BYTES, client.sessionId] : [];
    const master =
      keys.secret('CLIENT_RANDOM', clientRandom, MASTER_SECRET_BYTES) ??
      keys.secret('Session-ID', toHex(broker.sessionId), MASTER_SECRET_BYTES) ??
      earlier.map((name) => this.resumable.get(toHex(name))).find(Boolean);
    if (!master) return 'no-key';
    if (from === 'broker') for (const name of [broker.sessionId, this.newTicket]) this.remember(name, master);
    const encryptThenMac = broker.extensions.has(EXTENSION.encryptThenMac);
    const session = { suite, clientRandom: client.random, serverRandom: broker.random, encryptThenMac };
    return tls12Cipher(session, master, from);
  }

  private remember(name: Uint8Array, master: Uint8Array): void {
    if (name.length === 0) return;
    if (this.resumable.size >= MAX_TLS_SESSIONS) this.resumable.clear();
    this.resumable.set(toHex(name), master);
  }

  /** Returns false if the content makes no sense. */
  private readContent(from: Side, type: number | undefined, content: Uint8Array, sealed: boolean): boolean {
    switch (type) {
      case RECORD.data:
        if (content.length > 0) this.decrypted.data(from, content);
        return true;
      case RECORD.handshake:
        return this.readMessages(from, content, sealed);
      case RECORD.alert:
        if (sealed) this.readAlert(from, content[1]);
        return true;
      case RECORD.changeCipherSpec:
        // TLS 1.3 sends it only to please middleboxes.
        if (!this.tls13) {
          this.directions[from].ciphered = true;
          this.changeKeys(from);
        }
        return true;
      default:
        return false;
    }
  }

  private changeKeys(from: Side): void {
    this.directions[from].open = undefined;
    this.directions[from].proven = false;
  }

  private readAlert(from: Side, alert: number | undefined): void {
    // Java announces an ordinary close with user_canceled.
    if (!this.established || (alert !== ALERT.close_notify && alert !== ALERT.user_canceled))
      this.decrypted.step(from, { step: 'alert', alert });
    else if (alert === ALERT.close_notify) this.decrypted.close(from);
  }

  private readMessages(from: Side, content: Uint8Array, sealed: boolean): boolean {
    const { messages } = this.directions[from];
    messages.push(content);
    while (messages.bytes.length >= MESSAGE_HEADER_BYTES) {
      const { bytes } = messages;
      const end = MESSAGE_HEADER_BYTES + (int32At(bytes, 0) & 0xffffff);
      if (end > MAX_TLS_MESSAGE_BYTES) return false;
      if (bytes.length < end) break;
      messages.drop(end);
      this.readMessage(from, bytes[0] ?? 0, bytes.subarray(MESSAGE_HEADER_BYTES, end), sealed);
    }
    return true;
  }

  private readMessage(from: Side, type: number, body: Uint8Array, sealed: boolean): void {
    const direction = this.directions[from];
    const step = sealed && stepOf(type, body, from === 'client', this.tls13);
    if (step) this.decrypted.step(from, step);
    if (type === (from === 'client' ? HANDSHAKE.clientHello : HANDSHAKE.serverHello)) {
      this.readHello(from, copyOf(body));
    } else if (type === HANDSHAKE.newSessionTicket && !this.tls13) {
      this.newTicket = copyOf(body.subarray(TICKET_AT));
    } else if (type === HANDSHAKE.keyUpdate && sealed && this.tls13 && this.suite) {
      direction.secret = updatedSecret(this.suite, direction.secret);
      direction.open = tls13Cipher(this.suite, direction.secret);
    } else if (type === HANDSHAKE.finished && sealed && !direction.finished) {
      direction.finished = true;
      if (this.tls13) this.changeKeys(from);
      this.establish();
    }
  }

  /** After a HelloRetryRequest or a renegotiation, the later hello counts. */
  private readHello(from: Side, body: Uint8Array): void {
    const hello = readHello(body, from === 'client');
    this.hellos[from] = hello;
    if (from === 'client' || !hello) return;
    this.tls13 = hello.version === VERSION.tls13;
    this.suite = this.tls13 || hello.version === VERSION.tls12 ? suiteOf(hello.suite) : undefined;
  }

  private establish(): void {
    const { client, broker } = this.directions;
    const hello = this.hellos.broker;
    if (!client.finished || !broker.finished || !hello) return;
    this.established = true;
    const step = { protocol: protocolName(hello.version), cipher: cipherName(hello.suite) };
    // It is the client's step, whoever finished last: the rules take it for the certificate's acceptance.
    this.decrypted.step('client', { step: 'established', ...step });
  }
}
