// A TLS connection of a packet capture for which there may be keys. What it sends in the clear goes to the *outer*
// observer, as it would without a key log, and so does everything if its first encrypted record cannot be opened.
// Its plaintext goes to the *inner* observer. Once a later record is lost or cannot be opened, the rest is a gap.
import { ByteQueue } from '../byte-queue.ts';
import { copyOf, int16At } from '../bytes.ts';
import type { CloseEvent } from '../capture/events.ts';
import { LABEL, type Side } from '../capture/frame.ts';
import type { Recorder } from '../capture/recorder.ts';
import { KEY_WAIT_MS, MAX_KEY_WAIT_BYTES } from '../limits.ts';
import type { GapTolerantObserver, Loss } from '../observer/gap-tolerant-observer.ts';
import { judgeOpening } from '../observer/recognise.ts';
import { type Obstacle, TlsDecrypter } from '../tls/decrypter.ts';
import { RECORD_HEADER_BYTES } from '../tls/messages.ts';
import { isTlsRecord } from '../tls/observer.ts';
import { type Decryption, type KeyWaiter, REASONS, type Undecrypted } from './decryption.ts';
import type { FlowObserver } from './flow-reader.ts';

export interface TlsFlowOptions {
  connection: number;
  recorder: Recorder;
  decryption: Decryption;
  newObserver(recorder: Recorder): GapTolerantObserver;
  /** Told whether the client's first plaintext is Kafka's. Returns whether to read it. */
  admit(isKafka: boolean): boolean;
}

/** What a held call is counted as, beside its bytes. */
const HELD_CALL_BYTES = 256;

export class TlsFlow implements FlowObserver, KeyWaiter {
  private state: 'handshake' | 'ciphertext' | 'decrypting' | 'stopped' = 'handshake';
  private readonly options: TlsFlowOptions;
  private readonly outer: GapTolerantObserver;
  private inner: GapTolerantObserver | undefined;
  private readonly decrypter: TlsDecrypter;
  /** The start of each side's next record. */
  private readonly partial: Record<Side, ByteQueue> = { client: new ByteQueue(), broker: new ByteQueue() };
  /** The client's first plaintext, until it shows whether it is Kafka's. */
  private opening: ByteQueue | undefined = new ByteQueue();
  /** Why the connection stays ciphertext, until that is recorded. */
  private reason: Undecrypted | undefined;
  /** What keeps the broker's records from being read, while the handshake may yet fail and make them moot. */
  private brokerObstacle: Obstacle | undefined;
  /** The calls that wait for a key, and how many keys there were. */
  private held: { calls: (() => void)[]; bytes: number; since: number; keys: number } | undefined;
  private mayWait = true;
  private time = 0;

  constructor(options: TlsFlowOptions) {
    const { connection, recorder, decryption, newObserver } = options;
    this.options = options;
    this.outer = newObserver({
      frame: (frame) => recorder.frame(frame),
      event: (event) => {
        const reason = event.type === 'tls' && event.step === 'encrypted' && this.takeReason();
        recorder.event(reason ? { ...event, message: reason } : event);
      },
    });
    this.decrypter = new TlsDecrypter(decryption.keys, decryption.resumable, {
      step: (from, step) => {
        const { time } = this;
        recorder.event({ type: 'tls', time, connection, leg: 'relayed', from, decrypted: true, ...step });
      },
      data: (from, bytes) => this.plaintext(from, bytes),
      close: (from) => this.recordClose(from, 'fin'),
    });
  }

  joinLate(time: number, encrypted: boolean, skipped: number): void {
    this.outer.joinLate(time, encrypted, skipped);
  }

  receive(from: Side, bytes: Uint8Array, time: number): void {
    if (this.held) {
      const copy = copyOf(bytes);
      this.hold(() => this.receive(from, copy, time), time, copy.length);
    } else if (this.state === 'ciphertext') {
      this.outer.receive(from, bytes, time);
    } else if (this.state !== 'stopped') {
      this.time = time;
      this.readRecords(from, bytes);
    }
  }

  gap(from: Side, missing: number, loss: Loss, time: number): void {
    if (this.held) {
      this.hold(() => this.gap(from, missing, loss, time), time);
      return;
    }
    this.time = time;
    this.giveUp('gap');
    if (this.state !== 'ciphertext') return;
    this.takeReason();
    this.outer.gap(from, missing, loss, time);
  }

  close(from: Side, how: CloseEvent['how'], time: number): void {
    if (this.held) {
      this.hold(() => this.close(from, how, time), time);
      return;
    }
    this.time = time;
    if (this.state === 'handshake') this.outer.receive(from, this.partial[from].take(), time);
    this.recordClose(from, how);
  }

  endOfPackets(time: number, silent: Side | undefined): void {
    if (this.held) this.hold(() => this.endOfPackets(time, silent), time);
    else (this.inner ?? this.outer).endOfPackets(time, silent);
  }

  retry(now: number): void {
    const { held } = this;
    const { decryption } = this.options;
    if (!held) return;
    if (now - held.since >= KEY_WAIT_MS) this.mayWait = false;
    else if (decryption.keys.entries === held.keys) return;
    this.held = undefined;
    decryption.waiting.delete(this);
    decryption.heldBytes -= held.bytes;
    for (const call of held.calls) call();
  }

  private hold(call: () => void, time: number, bytes = 0): void {
    const { decryption } = this.options;
    this.held ??= { calls: [], bytes: 0, since: time, keys: decryption.keys.entries };
    this.held.calls.push(call);
    this.held.bytes += bytes + HELD_CALL_BYTES;
    decryption.heldBytes += bytes + HELD_CALL_BYTES;
    decryption.waiting.add(this);
    if (decryption.heldBytes > MAX_KEY_WAIT_BYTES) this.retry(Infinity);
  }

  private readRecords(from: Side, chunk: Uint8Array): void {
    const partial = this.partial[from];
    const queued = partial.bytes.length > 0;
    if (queued) partial.push(chunk);
    const bytes = queued ? partial.bytes : chunk;
    let at = 0;
    let obstacle: Obstacle | undefined;
    while (!obstacle && bytes.length - at >= RECORD_HEADER_BYTES) {
      const end = at + RECORD_HEADER_BYTES + (int16At(bytes, at + 3) & 0xffff);
      const record = at === 0 && end >= bytes.length ? bytes : bytes.subarray(at, end);
      if (!isTlsRecord(record)) obstacle = this.state === 'handshake' ? 'no-handshake' : 'damaged';
      else if (end > bytes.length) break;
      else obstacle = this.readRecord(from, record);
      if (!obstacle) at = end;
    }
    if (queued) partial.drop(at);
    else if (at < bytes.length) partial.push(bytes.subarray(at));
    if (obstacle === 'no-key' && this.waits) {
      const { time } = this;
      const rest = partial.take();
      this.hold(() => this.receive(from, rest, time), time, rest.length);
    } else if (obstacle) {
      this.giveUp(obstacle);
    } else if (this.brokerObstacle && this.decrypter.established) {
      this.giveUp(this.brokerObstacle);
    }
  }

  private get waits(): boolean {
    return this.mayWait && this.options.decryption.keys.growing;
  }

  private readRecord(from: Side, record: Uint8Array): Obstacle | undefined {
    if (this.brokerObstacle && from === 'broker') return undefined;
    const outcome = this.decrypter.read(from, record);
    if (outcome === 'clear') {
      this.outer.receive(from, record, this.time);
    } else if (outcome === 'decrypted') {
      this.state = 'decrypting';
    } else {
      // A server may send a ticket before the client's Finished. A client that refuses the certificate logs no key for it.
      const early = from === 'broker' && this.state === 'decrypting' && !this.decrypter.established;
      if (outcome !== 'no-key' || !early || this.waits) return outcome;
      this.brokerObstacle = outcome;
    }
    return undefined;
  }

  private giveUp(reason: Undecrypted): void {
    const { time, options } = this;
    const { connection } = options;
    if (this.state === 'handshake') {
      this.state = 'ciphertext';
      this.reason = reason;
      for (const from of ['client', 'broker'] as const) {
        const rest = this.partial[from].take();
        if (rest.length > 0) this.outer.receive(from, rest, time);
      }
    } else if (this.state === 'decrypting') {
      this.state = 'stopped';
      this.inner?.end(time);
      options.decryption.failed(connection, reason);
      const words = `the rest of this connection is not decrypted: ${REASONS[reason]}`;
      options.recorder.event({ type: 'gap', time, connection, reason: words });
    }
  }

  /** It is reported with the first encrypted record, as a connection that has none lacks nothing. */
  private takeReason(): string | undefined {
    const { reason, options } = this;
    this.reason = undefined;
    if (!reason || !options.decryption.keys.given) return undefined;
    options.decryption.failed(options.connection, reason);
    return REASONS[reason];
  }

  private plaintext(from: Side, bytes: Uint8Array): void {
    if (from === 'client' && this.opening) this.opening.push(bytes);
    if (this.opening) {
      this.judge(from === 'broker');
      if (from === 'client') return;
    }
    this.inner?.receive(from, bytes, this.time);
  }

  /** A key log also opens a program's other TLS, such as that to its database, which must not be recorded. */
  private judge(last: boolean): void {
    const bytes = this.opening?.bytes;
    const verdict = bytes && judgeOpening(bytes, last);
    if (!bytes || verdict === 'undecided') return;
    const { recorder, admit, newObserver } = this.options;
    this.opening = undefined;
    if (!admit(verdict === 'kafka')) return;
    this.inner = newObserver({
      event: (event) => recorder.event(event),
      frame: (frame) => {
        frame.labels |= LABEL.decrypted;
        return recorder.frame(frame);
      },
      sieve: recorder.sieve,
    });
    this.inner.receive('client', bytes, this.time);
  }

  private recordClose(from: Side, how: CloseEvent['how']): void {
    this.judge(true);
    (this.inner ?? this.outer).close(from, how, this.time);
  }
}
