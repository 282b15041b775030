import { copyOf, int32At } from '../bytes.ts';
import { type Frame, LABEL, NO_API, newFrame, type Side } from '../capture/frame.ts';
import { knownLayout } from '../capture/frame-layout.ts';
import type { Recorder } from '../capture/recorder.ts';
import { formatBytes } from '../format.ts';
import { MAX_DEFERRED_FRAMES } from '../limits.ts';
import { maskedCopy } from '../masking/mask.ts';
import { keepNothing, maskWhole, note } from '../masking/mask-frame.ts';
import { API } from '../protocol/api-keys.ts';
import { SIZE_PREFIX } from '../protocol/reader.ts';
import { hasKnownHead, hasPlausibleHead, isRequest } from '../protocol/request-head.ts';
import {
  mayRewrite,
  type NeedsListeners,
  type RewriteRules,
  type Rewritten,
  rewriteResponse,
} from '../rewrite/rewriter.ts';
import type { IdentifySecret } from '../sasl/mechanism.ts';
import { Annotator, identifyRequest, identifyResponse } from './frame-masker.ts';
import type { PendingRequest } from './pending-requests.ts';
import type { Foreign, Oversize } from './splitter.ts';

/** Turns the pieces of one connection's two streams into recorded frames. */
export class Transcriber {
  readonly annotator: Annotator;

  private readonly connection: number;
  private readonly recorder: Recorder;
  private readonly rules: RewriteRules | undefined;
  /** Client frames that are tokens or requests depending on what the broker says next. */
  private readonly deferred: Frame[] = [];
  /** Bytes were lost, so a frame that makes no sense is not its sender's fault, and may be a token. */
  private incomplete = false;

  constructor(
    connection: number,
    recorder: Recorder,
    identify: IdentifySecret,
    rules: RewriteRules | undefined,
  ) {
    this.connection = connection;
    this.recorder = recorder;
    this.rules = rules;
    this.annotator = new Annotator(identify);
  }

  /** Whether any response that is now due might be rewritten. */
  get expectsRewrite(): boolean {
    return this.annotator.pending.held > 0 || (this.rules !== undefined && this.deferred.length > 0);
  }

  request(bytes: Uint8Array, time: number): void {
    if (!this.annotator.login.awaitsBroker) {
      this.recordRequest(newFrame(this.connection, 'client', bytes, time));
      return;
    }
    this.deferred.push(newFrame(this.connection, 'client', copyOf(bytes), time));
    if (this.deferred.length > MAX_DEFERRED_FRAMES) this.releaseDeferred(true);
  }

  /** Returns what to do in place of forwarding `bytes`. After `needs-listeners`, nothing has changed. */
  response(bytes: Uint8Array, time: number, unsent: boolean): Rewritten | NeedsListeners | undefined {
    const frame = newFrame(this.connection, 'broker', bytes, time);
    const request = this.annotator.requestFor(bytes);
    if (request) identifyResponse(frame, bytes, request);
    const rewritable = request?.held && unsent && !this.annotator.hidesToken(frame);
    const layout = rewritable ? knownLayout(frame.apiKey, frame.version, 'response') : undefined;
    const rewrite = layout && this.rules && rewriteResponse(bytes, layout, this.rules);
    if (rewrite?.kind === 'needs-listeners') return rewrite;
    if (request || !this.incomplete || this.annotator.login.allowsRawToken)
      this.annotator.response(frame, request);
    else keepNothing(frame, 'The capture lacks the request that this frame answers');
    if (rewrite) this.addRewrite(frame, rewrite);
    this.recorder.frame(frame);
    if (this.deferred.length > 0) this.releaseDeferred(false);
    return rewrite;
  }

  /** Returns false if the stream is no longer to be taken for Kafka. */
  oversize(from: Side, { size, limit, head }: Oversize, time: number): boolean {
    const frame = newFrame(this.connection, from, head, time);
    frame.size = size;
    const request = this.identifyByHead(frame, from, head);
    const plausible = frame.apiKey !== NO_API;
    if (!plausible) frame.labels |= LABEL.malformed;
    const problem = `The frame declares ${formatBytes(size)}, past the limit of ${formatBytes(limit)}`;
    keepNothing(
      frame,
      plausible ? `${problem}; it was relayed but not kept` : `${problem}; the rest is relayed unread`,
    );
    if (!plausible) note(frame, { foreign: 'unknown' });
    this.remember(frame, request);
    return plausible;
  }

  foreign(from: Side, { protocol, head }: Foreign, time: number): void {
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

  /** Lists the start of a frame whose end never came. It is `malformed` only if its sender closed. */
  cut(from: Side, partial: Uint8Array, time: number, bySender: boolean): void {
    const frame = newFrame(this.connection, from, partial, time);
    this.identifyByHead(frame, from, partial);
    const declared = partial.length < SIZE_PREFIX ? 'its size' : `${int32At(partial, 0) + SIZE_PREFIX} bytes`;
    const problem = `The connection ended after ${partial.length} of ${declared}`;
    if (bySender && this.annotator.login.underWay && partial.length >= SIZE_PREFIX) maskWhole(frame, problem);
    else keepNothing(frame, problem);
    if (bySender) frame.labels |= LABEL.malformed;
    this.recorder.frame(frame);
  }

  /** Bytes never reached the capture. `partial` is the start of the frame that they cut. */
  lost(from: Side, partial: Uint8Array | undefined, time: number): void {
    this.incomplete = true;
    if (partial) {
      const frame = newFrame(this.connection, from, partial, time);
      frame.size = int32At(partial, 0) + SIZE_PREFIX;
      const request = this.identifyByHead(frame, from, partial);
      // Its topics are unknown, so the answer could be the metadata log, which holds secrets.
      if (request?.apiKey === API.Fetch) request.metadataLog = true;
      keepNothing(frame, `The capture holds only part of this frame's ${formatBytes(frame.size)}`);
      this.remember(frame, request);
    }
    this.annotator.login.lose();
    this.releaseDeferred(true);
  }

  /** With `all`, the broker's word is no longer awaited. */
  releaseDeferred(all: boolean): void {
    while (all || !this.annotator.login.awaitsBroker) {
      const frame = this.deferred.shift();
      if (!frame) return;
      this.recordRequest(frame);
    }
  }

  /** For a frame that is not kept. Returns what to remember of a request. */
  private identifyByHead(frame: Frame, from: Side, head: Uint8Array): PendingRequest | undefined {
    const { login } = this.annotator;
    // The head of a bare token is part of a secret.
    if (login.raw && login.underWay) return undefined;
    const credible = this.incomplete ? hasKnownHead : hasPlausibleHead;
    if (from === 'client') return credible(head) ? identifyRequest(frame, head) : undefined;
    const request = this.annotator.requestFor(head);
    if (!request) return undefined;
    identifyResponse(frame, head, request);
    this.annotator.pending.settle(request);
    return undefined;
  }

  private recordRequest(frame: Frame): void {
    const { annotator } = this;
    const unclear = this.incomplete && !annotator.login.exchanging && !isRequest(frame.bytes);
    if (unclear) keepNothing(frame, 'The capture lacks the packets that would tell what this frame is');
    this.remember(frame, unclear ? undefined : annotator.request(frame));
  }

  private remember(frame: Frame, request: PendingRequest | undefined): void {
    const { annotator, rules } = this;
    const id = this.recorder.frame(frame);
    if (frame.labels & LABEL['raw-sasl']) annotator.rawRequestId = id;
    if (!request) return;
    request.id = id;
    request.held = rules !== undefined && mayRewrite(request.apiKey, request.version, rules);
    if (frame.labels & LABEL['no-response-expected']) annotator.pending.addUnacknowledged(request);
    else annotator.pending.add(request);
  }

  private addRewrite(frame: Frame, { bytes, label, changes }: Rewritten): void {
    // Records come before the addresses and keep their offsets; trailing bytes keep theirs from the end.
    const growth = bytes.length - frame.size;
    const masks = (frame.notes?.masks ?? []).map(([start, end]): [number, number] =>
      end === frame.size ? [start + growth, end + growth] : [start, end],
    );
    frame.forwarded = masks.length > 0 ? maskedCopy(bytes, masks) : bytes;
    frame.labels |= label;
    note(frame, { changes });
  }
}
