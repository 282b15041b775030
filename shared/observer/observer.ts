import { copyOf, int32At } from '../bytes.ts';
import type { CloseEvent } from '../capture/events.ts';
import type { Side } from '../capture/frame.ts';
import { knownLayout } from '../capture/frame-layout.ts';
import type { Recorder } from '../capture/recorder.ts';
import type { Layout } from '../protocol/layout.ts';
import { SIZE_PREFIX } from '../protocol/reader.ts';
import { RESPONSE_BODY_AT } from '../protocol/request-head.ts';
import type { Broker } from '../rewrite/addresses.ts';
import type { RewriteRules } from '../rewrite/rewriter.ts';
import type { IdentifySecret } from '../sasl/mechanism.ts';
import { TlsObserver } from '../tls/observer.ts';
import { type Foreign, type Oversize, Splitter } from './splitter.ts';
import { Transcriber } from './transcriber.ts';

/** The orders that a conversation gives to whoever owns its sockets. */
export interface Wire {
  rules: RewriteRules;
  /** Passes on bytes that came from `from`. They may be a view of the chunk being received. */
  forward(from: Side, bytes: Uint8Array): void;
  /** Whether bytes forwarded from `from` are still being written, and so must stay as they are. */
  isWriting(from: Side): boolean;
  /** Passes on a close, after the last byte before it. */
  forwardClose(from: Side, how: CloseEvent['how']): void;
  /** The broker's bytes wait until these brokers can be located and `resume` is called. */
  openListeners(brokers: Broker[]): void;
}

export interface ObserverOptions {
  connection: number;
  recorder: Recorder;
  identify: IdentifySecret;
  /** Absent when the traffic is only observed, as from a packet capture. */
  wire?: Wire;
}

/**
 * One connection's state machine. It takes bytes, closes and the time, and gives orders and masked
 * frames. It does no I/O, and its results do not depend on how the bytes are split.
 */
export class Observer {
  private readonly connection: number;
  private readonly recorder: Recorder;
  private readonly wire: Wire | undefined;
  private readonly transcriber: Transcriber;
  private readonly splitters: Record<Side, Splitter>;
  private readonly tls: Partial<Record<Side, TlsObserver>> = {};
  /** The broker's partial frame has not been forwarded, because it may yet be rewritten. */
  private holding = false;
  /** What the broker did while a listener was being opened. */
  private backlog: (() => void)[] | undefined;
  private closed = false;

  constructor({ connection, recorder, identify, wire }: ObserverOptions) {
    this.connection = connection;
    this.recorder = recorder;
    this.wire = wire;
    this.transcriber = new Transcriber(connection, recorder, identify, wire?.rules);
    const { annotator } = this.transcriber;
    this.splitters = {
      client: new Splitter(() => annotator.frameLimit('client')),
      broker: new Splitter(() => annotator.frameLimit('broker')),
    };
  }

  /** `chunk` is never altered, and is not referred to after the call except through `Wire.forward`. */
  receive(from: Side, chunk: Uint8Array, time: number): void {
    if (from === 'broker' && this.backlog) {
      this.postpone(copyOf(chunk), time);
    } else if (from === 'broker' && this.wire && (this.holding || this.transcriber.expectsRewrite)) {
      this.receiveRewritable(chunk, time, this.wire);
    } else {
      this.wire?.forward(from, chunk);
      this.observe(from, chunk, time);
    }
  }

  resume(): void {
    const backlog = this.backlog ?? [];
    this.backlog = undefined;
    for (const replay of backlog) replay();
  }

  close(from: Side, how: CloseEvent['how'], time: number): void {
    if (from === 'broker' && this.backlog) {
      this.backlog.push(() => this.close(from, how, time));
      return;
    }
    if (from === 'broker') this.stopAwaitingBroker();
    this.flushPartial(from, time, true);
    this.tls[from]?.close();
    this.recordClose({ by: from, how }, time);
    this.wire?.forwardClose(from, how);
  }

  /** Nothing more will come from either side. `reason` says why, if Kaftap itself is closing. */
  finish(time: number, reason?: string, how: CloseEvent['how'] = 'fin'): void {
    this.backlog = undefined;
    this.stopAwaitingBroker();
    this.flushPartial('client', time, false);
    this.flushPartial('broker', time, false);
    if (reason !== undefined) this.recordClose({ by: 'kaftap', how, reason }, time);
  }

  /**
   * A packet capture lacks the next `missing` bytes from `from`. Returns false if that loses track of
   * where frames start: the next chunk must then begin with one.
   */
  lose(from: Side, missing: number, time: number): boolean {
    const splitter = this.splitters[from];
    this.tls[from] = undefined;
    if (splitter.abandoned) return true;
    const { partial } = splitter;
    const sized = partial.length >= SIZE_PREFIX;
    const rest = sized ? int32At(partial, 0) + SIZE_PREFIX - partial.length : splitter.skipping;
    this.transcriber.lost(from, sized ? partial : undefined, time);
    splitter.reset();
    splitter.skipping = Math.max(0, rest - missing);
    return missing <= rest;
  }

  /** The layout of the response with this correlation id, if one is due. */
  awaitedLayout(correlationId: number): Layout | undefined {
    const request = this.transcriber.annotator.pending.find(correlationId);
    return request && knownLayout(request.apiKey, request.version, 'response');
  }

  private stopAwaitingBroker(): void {
    if (this.holding) this.forwardHeld(this.splitters.broker.partial);
    this.holding = false;
    this.transcriber.releaseDeferred(true);
  }

  private forwardHeld(bytes: Uint8Array): void {
    this.wire?.forward('broker', bytes);
    if (this.wire?.isWriting('broker')) this.splitters.broker.giveUpBuffer();
  }

  private recordClose(close: Pick<CloseEvent, 'by' | 'how' | 'reason'>, time: number): void {
    if (!this.closed) this.recorder.event({ type: 'close', time, connection: this.connection, ...close });
    this.closed = true;
  }

  private flushPartial(from: Side, time: number, bySender: boolean): void {
    const { partial } = this.splitters[from];
    if (partial.length > 0) this.transcriber.cut(from, partial, time, bySender);
    this.splitters[from].reset();
  }

  private postpone(bytes: Uint8Array, time: number): void {
    this.backlog ??= [];
    this.backlog.push(() => this.receive('broker', bytes, time));
  }

  private observe(from: Side, chunk: Uint8Array, time: number): void {
    const splitter = this.splitters[from];
    if (splitter.abandoned) this.observeTls(from, chunk, time);
    splitter.feed(chunk);
    for (let piece = splitter.next(); piece; piece = splitter.next()) {
      if (!(piece instanceof Uint8Array)) this.unframed(from, piece, chunk, time);
      else if (from === 'client') this.transcriber.request(piece, time);
      else this.transcriber.response(piece, time, false);
    }
  }

  /** Forwards the chunk in as few writes as it can, around the frames that are rewritten or held. */
  private receiveRewritable(chunk: Uint8Array, time: number, wire: Wire): void {
    const splitter = this.splitters.broker;
    if (splitter.abandoned) this.observeTls('broker', chunk, time);
    let sent = 0;
    const sendUpTo = (end: number): void => {
      if (end > sent) wire.forward('broker', end - sent === chunk.length ? chunk : chunk.subarray(sent, end));
      sent = Math.max(sent, end);
    };
    splitter.feed(chunk);
    for (let piece = splitter.next(); piece; piece = splitter.next()) {
      const bytes = piece instanceof Uint8Array ? piece : piece.head;
      const start = splitter.position - bytes.length;
      const held = this.holding;
      this.holding = false;
      let replacement = held ? bytes : undefined;
      if (piece instanceof Uint8Array) {
        const rewrite = this.transcriber.response(piece, time, held || start >= 0);
        if (rewrite?.kind === 'needs-listeners') {
          sendUpTo(start);
          this.postpone(copyOf(piece), time);
          this.postpone(copyOf(chunk.subarray(splitter.position)), time);
          wire.openListeners(rewrite.brokers);
          return;
        }
        replacement = rewrite?.bytes ?? replacement;
      } else {
        this.unframed('broker', piece, chunk, time);
      }
      if (!replacement) continue;
      sendUpTo(start);
      if (replacement === bytes) this.forwardHeld(bytes);
      else wire.forward('broker', replacement);
      sent = splitter.position;
    }
    const { partial } = splitter;
    const start = chunk.length - partial.length;
    const hold = partial.length > 0 && (this.holding || start >= 0) && this.mustHold(partial);
    if (this.holding && !hold) this.forwardHeld(partial);
    else sendUpTo(hold ? start : chunk.length);
    this.holding = hold;
  }

  private mustHold(partial: Uint8Array): boolean {
    const { annotator, expectsRewrite } = this.transcriber;
    if (partial.length < RESPONSE_BODY_AT) return expectsRewrite && !annotator.login.awaitsRawToken;
    return annotator.requestFor(partial)?.held ?? false;
  }

  private unframed(from: Side, piece: Oversize | Foreign, chunk: Uint8Array, time: number): void {
    const splitter = this.splitters[from];
    if (piece.kind === 'oversize') {
      splitter.abandoned = !this.transcriber.oversize(from, piece, time);
    } else if (piece.protocol === 'tls') {
      this.tls[from] = new TlsObserver();
      this.observeTls(from, piece.head, time);
      this.observeTls(from, chunk.subarray(splitter.position), time);
    } else {
      this.transcriber.foreign(from, piece, time);
    }
  }

  private observeTls(from: Side, bytes: Uint8Array, time: number): void {
    const peer = this.tls[from === 'client' ? 'broker' : 'client'];
    for (const step of this.tls[from]?.feed(bytes, peer) ?? []) {
      this.recorder.event({ type: 'tls', time, connection: this.connection, leg: 'relayed', from, ...step });
    }
  }
}
