// The observer turns the bytes of one connection into masked frames and events, whatever their source: the
// proxy, a packet capture or a hook in a client. It does no I/O and never forwards anything. Time is an input,
// and the results do not depend on how the bytes are split.
//
// A *chunk* is the bytes of one read. A *frame* is one size-prefixed request, response or SASL token, and its
// *head* is its first few bytes, which say what it is. A *raw token* is a SASL token without a Kafka header,
// as sent after SaslHandshake v0.
//
// `splitter.ts` cuts chunks into frames, `pending-requests.ts` pairs responses with requests, `login.ts` follows
// the login and `frame-masker.ts` labels and masks each frame. `gap-tolerant-observer.ts` is for sources that
// can lose bytes.
import { copyOf, int32At } from '../bytes.ts';
import type { CloseEvent } from '../capture/events.ts';
import { type Frame, LABEL, NO_API, newFrame, type Side } from '../capture/frame.ts';
import { knownLayout } from '../capture/frame-layout.ts';
import type { Recorder, Spool } from '../capture/recorder.ts';
import { formatBytes } from '../format.ts';
import {
  MAX_DEFERRED_FRAMES,
  MAX_FRAME_BYTES,
  MAX_LOGIN_FRAME_BYTES,
  SPARE_GATHERED_BYTES,
} from '../limits.ts';
import { keepNothing, maskWhole, note } from '../masking/mask-frame.ts';
import { secretFieldsOf } from '../masking/secret-fields.ts';
import { API, isLoginApi } from '../protocol/api-keys.ts';
import type { Layout } from '../protocol/layout.ts';
import { SIZE_PREFIX } from '../protocol/reader.ts';
import {
  hasKnownHead,
  hasPlausibleHead,
  isRequest,
  RESPONSE_BODY_AT,
  RESPONSE_CORRELATION_AT,
} from '../protocol/request-head.ts';
import { findLayout } from '../protocol/schemas.ts';
import { carriesRecords } from '../records/drop-records.ts';
import type { IdentifySecret } from '../sasl/mechanism.ts';
import { TlsObserver } from '../tls/observer.ts';
import { FrameMasker } from './frame-masker.ts';
import { addIntervention, type Intervention } from './intervention.ts';
import { Login } from './login.ts';
import { Claim, type MemoryBudget } from './memory-budget.ts';
import {
  identifyRequest,
  identifyResponse,
  type PendingRequest,
  PendingRequests,
  readRequestHead,
} from './pending-requests.ts';
import { Sifter } from './sifter.ts';
import { type Foreign, type Oversize, Splitter } from './splitter.ts';
import { NO_MEMORY, StreamedFrame } from './streamed-frame.ts';

/** What a live source shares among its connections, so that large frames take bounded memory. */
export interface LargeFrames {
  readonly budget: MemoryBudget;
  /** Undefined if the frame's records are not to be kept. */
  openSpool(from: Side, size: number, time: number): Spool | undefined;
}

export interface ObserverOptions {
  connection: number;
  recorder: Recorder;
  identify: IdentifySecret;
  /** Without it, every frame is gathered whole. */
  largeFrames?: LargeFrames;
  /** Whether a large frame should be gathered while there is memory for it. `request` is itself, or what it answers. */
  wantsWhole?(from: Side, request: PendingRequest): boolean;
  /** Gives each request its `wantedBy`. Only a relay has a use for it. */
  responseWantedBy?(request: PendingRequest): number;
}

/**
 * A source that only watches calls `receive`. A relay must decide on each frame before it is recorded, so it
 * takes the same steps one by one: `feed`, then `request`, `response` or `unframed` for each piece.
 */
export class Observer {
  readonly login: Login;
  readonly splitters: Record<Side, Splitter>;

  private readonly connection: number;
  private readonly recorder: Recorder;
  private readonly responseWantedBy: ObserverOptions['responseWantedBy'];
  private readonly wantsWhole: ObserverOptions['wantsWhole'];
  private readonly claims: Record<Side, Claim> | undefined;
  private readonly masker: FrameMasker;
  private readonly sifter: Sifter | undefined;
  private readonly pending = new PendingRequests();
  private readonly tls: Partial<Record<Side, TlsObserver>> = {};
  /** Client frames that are tokens or requests, depending on what the broker says next. */
  private readonly deferred: { frame: Frame; intervention: Intervention | undefined }[] = [];
  /** The frame id of the client's last raw token, which the broker's next one answers. */
  private rawRequestId = 0;
  /** Bytes were lost, so a frame that makes no sense is not its sender's fault, and may be a token. */
  private incomplete = false;
  /** A frame was malformed, so those after it may start anywhere. */
  private damaged = false;
  private closed = false;
  /** When the latest chunk arrived. */
  private time = 0;

  constructor({
    connection,
    recorder,
    identify,
    largeFrames,
    wantsWhole,
    responseWantedBy,
  }: ObserverOptions) {
    const claims = largeFrames && {
      client: new Claim(largeFrames.budget),
      broker: new Claim(largeFrames.budget),
    };
    const splitter = (from: Side): Splitter =>
      new Splitter(
        () => this.frameLimit(from),
        claims && ((head, size) => this.planLarge(from, head, size, claims[from], largeFrames)),
      );
    this.splitters = { client: splitter('client'), broker: splitter('broker') };
    this.claims = claims;
    this.wantsWhole = wantsWhole;
    this.connection = connection;
    this.recorder = recorder;
    this.responseWantedBy = responseWantedBy;
    this.login = new Login(identify);
    this.masker = new FrameMasker(this.login);
    this.sifter = recorder.sieve && new Sifter(connection, recorder.sieve, this.login, this.pending);
  }

  /** Whether any response that is now due may be one that `responseWantedBy` marks. */
  get expectsWantedResponse(): boolean {
    return this.pending.wanted > 0 || this.deferred.length > 0;
  }

  /** Whether the broker owes the client a response or a token. */
  get awaitsResponse(): boolean {
    return this.pending.oldest !== undefined || this.login.awaitsBroker;
  }

  /** `chunk` is never altered, and is not referred to after the call. */
  receive(from: Side, chunk: Uint8Array, time: number): void {
    const { sifter, splitters } = this;
    const isOneFrame = sifter && (from === 'client' ? splitters.client : splitters.broker).isOneFrame(chunk);
    if (isOneFrame && sifter.passesOver(from, chunk, time, this.incomplete)) return;
    const splitter = this.feed(from, chunk, time);
    for (let piece = splitter.next(); piece; piece = splitter.next()) {
      if (!(piece instanceof Uint8Array)) this.unframed(from, piece, chunk, time);
      else if (!isOneFrame && sifter?.passesOver(from, piece, time, this.incomplete)) continue;
      else if (from === 'client') this.request(piece, time);
      else this.response(piece, this.requestFor(piece), time);
    }
  }

  /** With `largeFrames`, the source calls this once the frames that `from` has sent are no longer in memory. */
  releaseMemory(from: Side): void {
    if (from === 'client') this.claims?.client.release(this.splitters.client.isInLargeFrame);
    else this.claims?.broker.release(this.splitters.broker.isInLargeFrame);
  }

  close(from: Side, how: CloseEvent['how'], time: number): void {
    if (from === 'broker') this.releaseDeferred(true);
    this.recordPartial(from, time, true);
    this.tls[from]?.close();
    this.recordClose({ by: from, how }, time);
  }

  /** Nothing more will come from either side. `reason` says why, if Kaftap itself is closing. */
  finish(time: number, reason?: string, how: CloseEvent['how'] = 'fin'): void {
    this.releaseDeferred(true);
    this.recordPartial('client', time, false);
    this.recordPartial('broker', time, false);
    this.releaseMemory('client');
    this.releaseMemory('broker');
    if (reason !== undefined) this.recordClose({ by: 'kaftap', how, reason }, time);
  }

  /**
   * The source lacks the next `missing` bytes from `from`. Returns false if that loses track of where
   * frames start: the next chunk must then begin with one.
   */
  lose(from: Side, missing: number, time: number): boolean {
    const splitter = this.splitters[from];
    this.tls[from] = undefined;
    if (splitter.abandoned) return true;
    const { head, received } = this.unfinished(from);
    const sized = received >= SIZE_PREFIX;
    const rest = sized ? int32At(head, 0) + SIZE_PREFIX - received : splitter.skipping;
    this.incomplete = true;
    if (sized) this.recordCutByGap(from, head, time);
    this.login.lose();
    this.releaseDeferred(true);
    splitter.reset();
    splitter.skipping = Math.max(0, rest - missing);
    return missing <= rest;
  }

  /** The layout of the response with this correlation id, if one is due. */
  awaitedLayout(correlationId: number): Layout | undefined {
    const request = this.pending.find(correlationId);
    return request && knownLayout(request.apiKey, request.version, 'response');
  }

  /** The request that the broker's next frame answers, given its first eight bytes. */
  requestFor(head: Uint8Array): PendingRequest | undefined {
    if (this.login.awaitsRawToken || head.length < RESPONSE_BODY_AT) return undefined;
    return this.pending.find(int32At(head, RESPONSE_CORRELATION_AT));
  }

  /** Returns the splitter that gives the pieces of `chunk`. */
  feed(from: Side, chunk: Uint8Array, time: number): Splitter {
    // Quicker than `splitters[from]`, and every chunk comes through here.
    const splitter = from === 'client' ? this.splitters.client : this.splitters.broker;
    if (splitter.abandoned) this.observeTls(from, chunk, time);
    this.time = time;
    splitter.feed(chunk);
    return splitter;
  }

  /** Records a whole frame from the client. */
  request(bytes: Uint8Array, time: number, intervention?: Intervention): void {
    if (!this.login.awaitsBroker) {
      this.recordRequest(newFrame(this.connection, 'client', bytes, time), intervention);
      return;
    }
    this.deferred.push({ frame: newFrame(this.connection, 'client', copyOf(bytes), time), intervention });
    if (this.deferred.length > MAX_DEFERRED_FRAMES) this.releaseDeferred(true);
  }

  /** Records a whole frame from the broker. `request` is what `requestFor` gave for it. */
  response(
    bytes: Uint8Array,
    request: PendingRequest | undefined,
    time: number,
    intervention?: Intervention,
    streamed?: StreamedFrame,
  ): void {
    const frame = newFrame(this.connection, 'broker', bytes, time);
    if (request) {
      identifyResponse(frame, bytes, request);
      this.pending.settle(request);
      this.masker.response(frame, request);
    } else if (this.login.allowsRawToken) {
      frame.requestId = this.rawRequestId;
      this.masker.rawToken(frame, 'broker');
    } else if (this.incomplete) {
      keepNothing(frame, 'The capture lacks the request that this frame answers');
    } else {
      maskWhole(frame, 'The frame answers no request that was seen');
    }
    if (intervention) addIntervention(frame, intervention);
    streamed?.complete(frame);
    this.damaged ||= (frame.labels & LABEL.malformed) !== 0;
    this.recorder.frame(frame);
    if (this.deferred.length > 0) this.releaseDeferred(false);
  }

  /** Records a frame whose last byte has been streamed. An intervention applies to its outline. */
  streamed(from: Side, streamed: StreamedFrame, time: number, intervention?: Intervention): void {
    const { head, outline } = streamed;
    if (outline.failure) {
      const frame = newFrame(this.connection, from, head, time);
      const request = this.identifyByHead(frame, from, head);
      streamed.complete(frame);
      this.recordAndAwait(frame, request);
    } else if (from === 'broker') {
      this.response(outline.bytes, this.requestFor(head), time, intervention, streamed);
    } else {
      this.recordRequest(newFrame(this.connection, from, outline.bytes, time), intervention, streamed);
    }
  }

  /** Records a piece of `chunk` that is not in memory as a whole, or is not Kafka at all. */
  unframed(from: Side, piece: StreamedFrame | Oversize | Foreign, chunk: Uint8Array, time: number): void {
    if (piece.kind === 'streamed') {
      this.streamed(from, piece, time);
    } else if (piece.kind === 'oversize') {
      this.recordOversize(from, piece, time);
    } else if (piece.protocol === 'tls') {
      this.tls[from] = new TlsObserver();
      this.observeTls(from, piece.head, time);
      this.observeTls(from, chunk.subarray(this.splitters[from].position), time);
    } else {
      this.recordForeign(from, piece, time);
    }
  }

  /** Ordinary traffic may still be in flight around a re-authentication, and keeps the ordinary limit. */
  private frameLimit(from: Side): number {
    const { login } = this;
    if (!login.underWay) return MAX_FRAME_BYTES;
    const { oldest } = this.pending;
    const ordinary =
      from === 'client' ? login.reauth && !login.usesRawTokens : oldest && !isLoginApi(oldest.apiKey);
    return ordinary ? MAX_FRAME_BYTES : MAX_LOGIN_FRAME_BYTES;
  }

  /** A frame with records is streamed, unless masking or a frame hook needs all of it and there is memory for that. */
  private planLarge(
    from: Side,
    head: Uint8Array,
    size: number,
    claim: Claim,
    largeFrames: LargeFrames,
  ): StreamedFrame | 'gather' | 'skip' {
    const { login } = this;
    const direction = from === 'client' ? 'request' : 'response';
    const request =
      from === 'broker' ? this.requestFor(head) : login.underWay ? undefined : readRequestHead(head);
    const layout =
      request &&
      carriesRecords({ apiKey: request.apiKey, direction }) &&
      !secretFieldsOf(request.apiKey, direction) &&
      findLayout(request.apiKey, request.version, direction);
    claim.beginFrame();
    if (!layout) return claim.take(size) ? 'gather' : 'skip';
    const nearLogin = login.usesSasl && !login.established && size <= MAX_LOGIN_FRAME_BYTES;
    const mayBeSecret = request.metadataLog || nearLogin || this.damaged || this.incomplete;
    if ((mayBeSecret || this.wantsWhole?.(from, request)) && claim.take(size, SPARE_GATHERED_BYTES))
      return 'gather';
    const spool = mayBeSecret ? undefined : largeFrames.openSpool(from, size, this.time);
    return new StreamedFrame(head, size, layout, claim, spool);
  }

  /** The start of the frame whose end has not arrived, and how many of its bytes have. */
  private unfinished(from: Side): { head: Uint8Array; received: number } {
    const { streamed, partial } = this.splitters[from];
    return { head: streamed?.head ?? partial, received: streamed?.outline.received ?? partial.length };
  }

  /** Records the deferred frames that can now be told apart or, with `all`, every one. */
  private releaseDeferred(all: boolean): void {
    while (all || !this.login.awaitsBroker) {
      const next = this.deferred.shift();
      if (!next) return;
      this.recordRequest(next.frame, next.intervention);
    }
  }

  private recordRequest(
    frame: Frame,
    intervention: Intervention | undefined,
    streamed?: StreamedFrame,
  ): void {
    const unclear = this.incomplete && !this.login.exchanging && !isRequest(frame.bytes);
    if (unclear) keepNothing(frame, 'The capture lacks the packets that would tell what this frame is');
    const request = unclear ? undefined : this.masker.request(frame);
    if (intervention) addIntervention(frame, intervention);
    streamed?.complete(frame);
    this.recordAndAwait(frame, request);
  }

  private recordAndAwait(frame: Frame, request: PendingRequest | undefined): void {
    this.damaged ||= (frame.labels & LABEL.malformed) !== 0;
    const id = this.recorder.frame(frame);
    if (frame.labels & LABEL['raw-sasl']) this.rawRequestId = id;
    if (!request) return;
    request.id = id;
    if (this.responseWantedBy) request.wantedBy = this.responseWantedBy(request);
    if (frame.labels & LABEL['no-response-expected']) this.pending.addUnacknowledged(request);
    else this.pending.add(request);
  }

  /** Unless the frame's head makes sense, the rest of the stream is no longer taken for Kafka. */
  private recordOversize(from: Side, { size, limit, head }: Oversize, time: number): void {
    const frame = newFrame(this.connection, from, head, time);
    frame.size = size;
    const request = this.identifyByHead(frame, from, head);
    const problem = `The frame declares ${formatBytes(size)}, past the limit of ${formatBytes(limit)}`;
    if (size <= limit) {
      keepNothing(frame, NO_MEMORY);
      if (request?.apiKey === API.Fetch) request.metadataLog = true;
    } else if (frame.apiKey === NO_API) {
      frame.labels |= LABEL.malformed;
      keepNothing(frame, `${problem}; the rest is relayed unread`);
      note(frame, { foreign: 'unknown' });
      this.splitters[from].abandoned = true;
    } else {
      keepNothing(frame, `${problem}; it was relayed but not kept`);
    }
    this.recordAndAwait(frame, request);
  }

  private recordForeign(from: Side, { protocol, head }: Foreign, time: number): void {
    const frame = newFrame(this.connection, from, head, time);
    frame.labels |= LABEL.malformed;
    const what =
      protocol === 'http'
        ? 'This is HTTP, not Kafka'
        : `The frame declares the negative size ${int32At(head, 0)}`;
    keepNothing(frame, `${what}; the rest is relayed unread`);
    note(frame, { foreign: protocol === 'http' ? 'http' : 'unknown' });
    this.recorder.frame(frame);
  }

  /** Records the start of a frame whose end never came. It is `malformed` only if its sender closed. */
  private recordPartial(from: Side, time: number, bySender: boolean): void {
    const { head: partial, received } = this.unfinished(from);
    this.splitters[from].reset();
    if (received === 0) return;
    const frame = newFrame(this.connection, from, partial, time);
    frame.size = received;
    this.identifyByHead(frame, from, partial);
    const declared = partial.length < SIZE_PREFIX ? 'its size' : `${int32At(partial, 0) + SIZE_PREFIX} bytes`;
    const problem = `The connection ended after ${received} of ${declared}`;
    if (bySender && this.login.underWay && partial.length >= SIZE_PREFIX) maskWhole(frame, problem);
    else keepNothing(frame, problem);
    if (bySender) frame.labels |= LABEL.malformed;
    this.recorder.frame(frame);
  }

  private recordCutByGap(from: Side, partial: Uint8Array, time: number): void {
    const frame = newFrame(this.connection, from, partial, time);
    frame.size = int32At(partial, 0) + SIZE_PREFIX;
    const request = this.identifyByHead(frame, from, partial);
    // Its topics are unknown, so the answer could be the metadata log, which holds secrets.
    if (request?.apiKey === API.Fetch) request.metadataLog = true;
    keepNothing(frame, `The capture holds only part of this frame's ${formatBytes(frame.size)}`);
    this.recordAndAwait(frame, request);
  }

  /** Names and pairs a frame whose bytes are not kept. Returns the request to await an answer to, if it is one. */
  private identifyByHead(frame: Frame, from: Side, head: Uint8Array): PendingRequest | undefined {
    // The head of a raw token is part of a secret.
    if (this.login.usesRawTokens) return undefined;
    const credible = this.incomplete ? hasKnownHead : hasPlausibleHead;
    if (from === 'client') return credible(head) ? identifyRequest(frame, head) : undefined;
    const request = this.requestFor(head);
    if (!request) return undefined;
    identifyResponse(frame, head, request);
    this.pending.settle(request);
    return undefined;
  }

  private recordClose(close: Pick<CloseEvent, 'by' | 'how' | 'reason'>, time: number): void {
    if (!this.closed) this.recorder.event({ type: 'close', time, connection: this.connection, ...close });
    this.closed = true;
  }

  private observeTls(from: Side, bytes: Uint8Array, time: number): void {
    const peer = this.tls[from === 'client' ? 'broker' : 'client'];
    for (const step of this.tls[from]?.feed(bytes, peer) ?? []) {
      this.recorder.event({ type: 'tls', time, connection: this.connection, leg: 'relayed', from, ...step });
    }
  }
}
