// The relay passes the bytes of one proxied connection between client and broker, and shows them to an observer.
// It does no I/O: whoever owns the sockets feeds it, and carries out its calls to `RelaySockets`.
//
// A *frame hook* (`frame-hook.ts`) may change what happens to a frame. It has nothing to do with the hooks that
// run inside a client. A frame that some frame hook wants is *held* until it is whole. Every other frame is
// *streamed*: its bytes are forwarded as they arrive. Of a large response with records, only the tail is held.
import { copyOf, NO_BYTES } from '../bytes.ts';
import type { CloseEvent } from '../capture/events.ts';
import type { Side } from '../capture/frame.ts';
import type { Login } from '../observer/login.ts';
import { Observer, type ObserverOptions } from '../observer/observer.ts';
import { readRequestHead } from '../observer/pending-requests.ts';
import type { StreamedFrame } from '../observer/streamed-frame.ts';
import { CLIENT_ID_AT, hasPlausibleHead, isRequest, RESPONSE_BODY_AT } from '../protocol/request-head.ts';
import {
  type FrameHead,
  type FrameHook,
  type Outcome,
  PASS,
  RAW_TOKEN,
  type RelayState,
} from './frame-hook.ts';

export interface RelaySockets {
  /** Passes on bytes that came from `from`. They may be a view of the chunk being received. */
  forward(from: Side, bytes: Uint8Array): void;
  /** Whether bytes forwarded from `from` are still being written, and so must stay as they are. */
  isWriting(from: Side): boolean;
  /** Passes on a close, after the last byte before it. */
  forwardClose(from: Side, how: CloseEvent['how']): void;
  /** Stops reading from `from` until `until` calls back, and then calls `Relay.resume`. */
  pause(from: Side, until: (resume: () => void) => void): void;
  /** Closes both sockets after the bytes forwarded so far, and calls `Relay.finish`. */
  closeBoth(how: CloseEvent['how'], reason: string): void;
}

export interface RelayOptions extends Omit<ObserverOptions, 'responseWantedBy' | 'wantsWhole'> {
  sockets: RelaySockets;
  /** In the order in which they see a frame. At most 31 for each direction, as each is a bit of `wantedBy`. */
  frameHooks: readonly FrameHook[];
}

/** The relay's state for what one side sends. */
interface Sender {
  frameHooks: readonly FrameHook[];
  /** The start of its current frame has not been forwarded, because a frame hook may want it. */
  holding: boolean;
  /** Bytes of the tail of its current frame that have not been forwarded. */
  heldTail: number;
  /** What it has done since a frame hook said to wait. */
  backlog: (() => void)[] | undefined;
  /** When its last wait ended. */
  resumedAt: number;
  /** Its last wait was for a fault. */
  delayed: boolean;
}

/** One bit for each of the frame hooks that wants the frame. */
function wantedBy(frameHooks: readonly FrameHook[], head: FrameHead): number {
  let bits = 0;
  for (let index = 0; index < frameHooks.length; index++) {
    const frameHook = frameHooks[index];
    if ((head !== RAW_TOKEN || frameHook?.takesRawTokens) && frameHook?.wants(head)) bits |= 1 << index;
  }
  return bits;
}

export class Relay implements RelayState {
  private readonly sockets: RelaySockets;
  private readonly observer: Observer;
  private readonly client: Sender;
  private readonly broker: Sender;
  private onIdle: (() => void) | undefined;
  /** A streamed response whose end waits for a frame hook. */
  private waitingTail: StreamedFrame | undefined;
  private finished = false;

  constructor({ sockets, frameHooks, ...observed }: RelayOptions) {
    const sender = (): Sender => ({
      frameHooks: [],
      holding: false,
      heldTail: 0,
      backlog: undefined,
      resumedAt: 0,
      delayed: false,
    });
    this.sockets = sockets;
    this.client = sender();
    this.broker = sender();
    this.addFrameHooks(frameHooks);
    this.observer = new Observer({
      ...observed,
      responseWantedBy: (request) => wantedBy(this.broker.frameHooks, request),
      wantsWhole: (from, request) => {
        const { frameHooks } = this.senderAt(from);
        const wanting = from === 'broker' ? request.wantedBy : wantedBy(frameHooks, request);
        return frameHooks.some(({ handleTail }, index) => wanting & (1 << index) && !handleTail);
      },
    });
  }

  get login(): Login {
    return this.observer.login;
  }

  get idle(): boolean {
    return !this.observer.awaitsResponse && !this.broker.backlog;
  }

  whenIdle(resume: () => void): void {
    this.onIdle = resume;
  }

  /** They come after those that it has, and apply from the next request on. */
  addFrameHooks(added: readonly FrameHook[]): void {
    for (const frameHook of added) {
      const sender = frameHook.direction === 'request' ? this.client : this.broker;
      sender.frameHooks = [...sender.frameHooks, frameHook];
    }
  }

  /** `chunk` is never altered, and is not referred to after the call except through `RelaySockets.forward`. */
  receive(from: Side, chunk: Uint8Array, time: number): void {
    const sender = this.senderAt(from);
    if (sender.backlog) {
      this.postpone(from, chunk, time);
    } else if (sender.holding || this.mayBeWanted(from)) {
      this.receiveFrameByFrame(from, chunk, time);
    } else {
      this.sockets.forward(from, chunk);
      this.observer.receive(from, chunk, time);
    }
    const { onIdle } = this;
    if (onIdle && this.idle) {
      this.onIdle = undefined;
      onIdle();
    }
  }

  /** To be called whenever nothing from `from` waits to be written. Held frames count until then. */
  releaseMemory(from: Side): void {
    if (!this.senderAt(from).backlog) this.observer.releaseMemory(from);
  }

  /** Ends a frame hook's wait. */
  resume(from: Side, time = 0): void {
    const sender = this.senderAt(from);
    sender.resumedAt = time;
    const backlog = sender.backlog ?? [];
    sender.backlog = undefined;
    for (const replay of backlog) if (!this.finished) replay();
  }

  close(from: Side, how: CloseEvent['how'], time: number): void {
    const { backlog } = this.senderAt(from);
    if (backlog) {
      backlog.push(() => this.close(from, how, time));
      return;
    }
    this.stopHolding(from);
    this.observer.close(from, how, time);
    this.sockets.forwardClose(from, how);
  }

  /** Nothing more will come from either side. `reason` says why, if Kaftap itself is closing. */
  finish(time: number, reason?: string, how?: CloseEvent['how']): void {
    this.finished = true;
    for (const from of ['client', 'broker'] as const) {
      this.senderAt(from).backlog = undefined;
      this.stopHolding(from);
    }
    this.waitingTail?.abandon();
    this.observer.finish(time, reason, how);
  }

  private senderAt(side: Side): Sender {
    return side === 'client' ? this.client : this.broker;
  }

  /** Whether a frame hook could want the next frame, of which nothing is known yet. */
  private mayBeWanted(from: Side): boolean {
    if (from === 'client') return this.client.frameHooks.length > 0;
    const { expectsWantedResponse, login } = this.observer;
    return (expectsWantedResponse || login.awaitsRawToken) && this.broker.frameHooks.length > 0;
  }

  /** Forwards the chunk in as few writes as it can, around the frames that are held, replaced or dropped. */
  private receiveFrameByFrame(from: Side, chunk: Uint8Array, time: number): void {
    const { observer, sockets } = this;
    const sender = this.senderAt(from);
    const splitter = observer.feed(from, chunk, time);
    let sent = 0;
    const sendUpTo = (end: number): void => {
      if (end > sent) sockets.forward(from, end - sent === chunk.length ? chunk : chunk.subarray(sent, end));
      sent = Math.max(sent, end);
    };
    for (let piece = splitter.next(); piece; piece = splitter.next()) {
      if (!(piece instanceof Uint8Array) && piece.kind === 'streamed') {
        this.forwardHeldHead(from, piece, splitter.position);
        if (!this.holdsTailOf(from, piece)) {
          observer.streamed(from, piece, time);
          continue;
        }
        // Where there is no tail, the last byte keeps the response from its client.
        const { tail } = piece.outline;
        const end = tail.length > 0 ? tail : copyOf(chunk.subarray(splitter.position - 1, splitter.position));
        sendUpTo(splitter.position - end.length);
        sent = splitter.position;
        if (this.endStreamed(piece, end, time, chunk.subarray(sent))) continue;
        return;
      }
      const bytes = piece instanceof Uint8Array ? piece : piece.head;
      // Negative for a frame that began in an earlier chunk.
      const start = splitter.position - bytes.length;
      const held = sender.holding;
      sender.holding = false;
      let outcome = PASS;
      if (piece instanceof Uint8Array) outcome = this.decideAndRecord(from, piece, held || start >= 0, time);
      else observer.unframed(from, piece, chunk, time);
      if (outcome.kind === 'pass' && !held) continue;
      sendUpTo(start);
      sent = splitter.position;
      switch (outcome.kind) {
        case 'pass':
          this.forwardHeld(from, bytes);
          break;
        case 'replace':
          sockets.forward(from, outcome.bytes);
          break;
        case 'drop':
          break;
        case 'answer':
          sockets.forward('broker', outcome.bytes);
          if (outcome.closing === undefined) break;
          sockets.closeBoth('fin', outcome.closing);
          return;
        case 'wait':
          sender.delayed = outcome.fault !== undefined;
          this.postpone(from, bytes, time);
          this.postpone(from, chunk.subarray(sent), time);
          sockets.pause(from, outcome.until);
          return;
        case 'close':
          sockets.closeBoth(outcome.how, outcome.reason);
          return;
      }
    }
    const { partial, streamed } = splitter;
    if (streamed) {
      this.forwardHeldHead(from, streamed, chunk.length);
      sender.heldTail = this.holdsTailOf(from, streamed) ? streamed.outline.tail.length : 0;
      sendUpTo(chunk.length - sender.heldTail);
      return;
    }
    const start = chunk.length - partial.length;
    const hold = partial.length > 0 && (sender.holding || start >= 0) && this.mustHold(from, partial);
    if (sender.holding && !hold) this.forwardHeld(from, partial);
    else sendUpTo(hold ? start : chunk.length);
    sender.holding = hold;
  }

  /** `inChunk` of the frame's bytes so far are in the current chunk. */
  private forwardHeldHead(from: Side, { head, outline }: StreamedFrame, inChunk: number): void {
    const sender = this.senderAt(from);
    if (sender.holding) this.sockets.forward(from, head.subarray(0, outline.received - inChunk));
    sender.holding = false;
  }

  private holdsTailOf(from: Side, { head, outline }: StreamedFrame): boolean {
    return from === 'broker' && !outline.failure && !!this.observer.requestFor(head)?.wantedBy;
  }

  /** Decides on the unsent `end` of a streamed response. False if the `rest` of its chunk must not follow now. */
  private endStreamed(frame: StreamedFrame, end: Uint8Array, time: number, rest: Uint8Array): boolean {
    const { observer, sockets, broker } = this;
    const { bytes, tailSize } = frame.outline;
    const request = observer.requestFor(frame.head);
    const outcome = request ? this.runFrameHooks('broker', request.wantedBy, bytes, request, tailSize) : PASS;
    broker.heldTail = 0;
    this.waitingTail = outcome.kind === 'wait' ? frame : undefined;
    if (outcome.kind === 'wait') {
      broker.delayed = outcome.fault !== undefined;
      broker.backlog = [
        () => this.endStreamed(frame, end, broker.delayed ? broker.resumedAt : time, NO_BYTES),
      ];
      this.postpone('broker', rest, time);
      sockets.pause('broker', outcome.until);
      return false;
    }
    const replacement = outcome.kind === 'replace' ? outcome : undefined;
    observer.streamed('broker', frame, time, { fault: outcome.fault, replacement });
    if (outcome.kind === 'close') sockets.closeBoth(outcome.how, outcome.reason);
    else sockets.forward('broker', replacement?.bytes.subarray(-tailSize) ?? end);
    return outcome.kind !== 'close';
  }

  /** A frame that must wait is not recorded yet. `unsent` is false if its first bytes are forwarded already. */
  private decideAndRecord(from: Side, frame: Uint8Array, unsent: boolean, time: number): Outcome {
    const { observer } = this;
    const sender = this.senderAt(from);
    const request = from === 'broker' ? observer.requestFor(frame) : undefined;
    const head = from === 'broker' ? (request ?? this.rawResponseHead()) : this.requestHead(frame);
    let outcome = PASS;
    if (head && unsent) {
      const wanting = request ? request.wantedBy : wantedBy(sender.frameHooks, head);
      if (wanting !== 0 && !observer.login.hidesToken(from, head.apiKey, frame))
        outcome = this.runFrameHooks(from, wanting, frame, head);
    }
    if (outcome.kind === 'wait') return outcome;
    const { fault } = outcome;
    const intervention =
      outcome === PASS ? undefined : { fault, replacement: outcome.kind === 'replace' ? outcome : undefined };
    if (from === 'client') observer.request(frame, time, intervention);
    if (outcome.kind === 'answer') {
      const answered = { fault: fault && { ...fault, withheld: undefined } };
      const { bytes } = outcome;
      observer.response(bytes, observer.requestFor(bytes), Math.max(time, sender.resumedAt), answered);
    } else if (from === 'broker') {
      observer.response(frame, request, time, intervention);
    }
    return outcome;
  }

  /**
   * Replacements add up. The first frame hook that does anything else to the frame decides alone. With a
   * `tailSize`, `frame` is an outline.
   */
  private runFrameHooks(
    from: Side,
    wanting: number,
    frame: Uint8Array,
    head: FrameHead,
    tailSize?: number,
  ): Outcome {
    const { frameHooks } = this.senderAt(from);
    let replaced: Extract<Outcome, { kind: 'replace' }> | undefined;
    let fault: Outcome['fault'];
    for (let index = 0; index < frameHooks.length; index++) {
      const frameHook = frameHooks[index];
      if (!frameHook || !(wanting & (1 << index))) continue;
      const bytes = replaced?.bytes ?? frame;
      const ofTail = tailSize === undefined ? undefined : frameHook.handleTail?.(bytes, head, tailSize);
      const outcome = ofTail ?? frameHook.handle(bytes, head, this);
      fault ??= outcome.fault;
      const tooLate =
        tailSize !== undefined && !ofTail && outcome.kind !== 'wait' && outcome.kind !== 'close';
      if (outcome.kind === 'pass' || tooLate) continue;
      if (outcome.kind !== 'replace') return outcome;
      replaced = replaced
        ? {
            ...outcome,
            labels: replaced.labels | outcome.labels,
            changes: [...replaced.changes, ...outcome.changes],
          }
        : outcome;
    }
    return fault ? { ...(replaced ?? PASS), fault } : (replaced ?? PASS);
  }

  private requestHead(bytes: Uint8Array): FrameHead | undefined {
    if (this.login.usesRawTokens) return isRequest(bytes) ? undefined : RAW_TOKEN;
    return hasPlausibleHead(bytes) ? readRequestHead(bytes) : undefined;
  }

  private rawResponseHead(): FrameHead | undefined {
    return this.login.awaitsRawToken ? RAW_TOKEN : undefined;
  }

  /** A frame whose head is not yet whole is held too, if it could turn out to be wanted. */
  private mustHold(from: Side, partial: Uint8Array): boolean {
    const { observer } = this;
    if (from === 'broker' ? this.login.awaitsRawToken : this.login.usesRawTokens)
      return wantedBy(this.senderAt(from).frameHooks, RAW_TOKEN) !== 0;
    if (from === 'broker') {
      if (partial.length < RESPONSE_BODY_AT) return this.mayBeWanted(from);
      return (observer.requestFor(partial)?.wantedBy ?? 0) !== 0;
    }
    if (partial.length < CLIENT_ID_AT) return true;
    const head = this.requestHead(partial);
    return head !== undefined && wantedBy(this.client.frameHooks, head) !== 0;
  }

  private stopHolding(from: Side): void {
    const sender = this.senderAt(from);
    const { partial, streamed } = this.observer.splitters[from];
    if (sender.holding) this.forwardHeld(from, partial);
    if (streamed && sender.heldTail > 0) this.sockets.forward(from, streamed.outline.tail);
    sender.holding = false;
    sender.heldTail = 0;
  }

  private forwardHeld(from: Side, bytes: Uint8Array): void {
    this.sockets.forward(from, bytes);
    if (this.sockets.isWriting(from)) this.observer.splitters[from].giveUpBuffer();
  }

  private postpone(from: Side, lent: Uint8Array, time: number): void {
    const sender = this.senderAt(from);
    const bytes = copyOf(lent);
    sender.backlog ??= [];
    sender.backlog.push(() => this.receive(from, bytes, sender.delayed ? sender.resumedAt : time));
  }
}
