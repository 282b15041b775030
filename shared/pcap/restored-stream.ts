import { fromBase64, int32At, NO_BYTES } from '../bytes.ts';
import { ALL_LABELS, type Frame, LABEL, newFrame, senderOf } from '../capture/frame.ts';
import type { Recorder } from '../capture/recorder.ts';
import { MAX_FRAME_BYTES } from '../limits.ts';
import { keepNothing } from '../masking/mask-frame.ts';
import {
  identifyRequest,
  identifyResponse,
  type PendingRequest,
  PendingRequests,
} from '../observer/pending-requests.ts';
import { frameSizeAt } from '../observer/recognise.ts';
import { Splitter } from '../observer/splitter.ts';
import { headerEnd, RESPONSE_CORRELATION_AT } from '../protocol/request-head.ts';
import type { FrameAnnotation } from './annotation.ts';
import type { FlowSide, StreamReader } from './tcp-flow.ts';

/**
 * Reads back a connection that Kaftap exported. Its secrets are masked already, so its logins cannot be
 * read again: what was found in them comes from the comments.
 */
export class RestoredStream implements StreamReader {
  readonly connection: number;
  /** Describes the frame that ends in the packet being read. */
  annotation: FrameAnnotation | undefined;

  private readonly recorder: Recorder;
  private readonly splitters = [
    new Splitter(() => MAX_FRAME_BYTES),
    new Splitter(() => MAX_FRAME_BYTES),
  ] as const;
  private readonly lost = [false, false];
  private readonly pending = new PendingRequests();
  private rawRequestId = 0;

  constructor(connection: number, recorder: Recorder) {
    this.connection = connection;
    this.recorder = recorder;
  }

  data(from: FlowSide, bytes: Uint8Array, time: number): void {
    if (this.lost[from] && frameSizeAt(bytes, 0) !== bytes.length) return;
    this.lost[from] = false;
    const splitter = this.splitters[from];
    splitter.feed(bytes);
    for (let piece = splitter.next(); piece; piece = splitter.next()) {
      if (!(piece instanceof Uint8Array)) continue;
      if (this.annotation) this.restore(this.annotation, piece, time);
      else this.ordinary(newFrame(this.connection, from === 0 ? 'client' : 'broker', piece, time));
      this.annotation = undefined;
    }
  }

  gap(from: FlowSide, _missing: number, _loss: unknown, time: number): void {
    const reason = 'packets were removed after the export';
    if (!this.lost[from]) this.recorder.event({ type: 'gap', time, connection: this.connection, reason });
    this.lost[from] = true;
    this.splitters[from].reset();
  }

  /** Closes are among the comments, with who closed and why. */
  close(): void {}

  finish(): void {}

  restore(annotation: FrameAnnotation, bytes: Uint8Array, time: number): void {
    const { direction, apiKey, version, correlationId, size, notes, forwarded } = annotation;
    const frame: Frame = {
      ...newFrame(this.connection, senderOf(annotation), bytes, time),
      apiKey,
      version,
      correlationId,
      size,
      labels: ALL_LABELS.reduce(
        (bits, name) => (annotation.labels.includes(name) ? bits | LABEL[name] : bits),
        0,
      ),
      forwarded: forwarded === undefined ? undefined : (fromBase64(forwarded) ?? NO_BYTES),
      notes,
    };
    const raw = (frame.labels & LABEL['raw-sasl']) !== 0;
    if (direction === 'response') {
      const request = correlationId === null ? undefined : this.pending.find(correlationId);
      if (request?.apiKey === apiKey) this.answer(frame, request);
      else this.recorder.frame({ ...frame, requestId: raw ? this.rawRequestId : 0 });
    } else if (correlationId !== null) {
      this.ask(frame, {
        id: 0,
        apiKey,
        version,
        correlationId,
        wantedBy: 0,
        secrets: undefined,
        metadataLog: false,
      });
    } else {
      const id = this.recorder.frame(frame);
      if (raw) this.rawRequestId = id;
    }
  }

  private ordinary(frame: Frame): void {
    const { bytes, direction } = frame;
    const request = direction === 'response' && this.pending.find(int32At(bytes, RESPONSE_CORRELATION_AT));
    if (request) {
      identifyResponse(frame, bytes, request);
      this.answer(frame, request);
    } else if (direction === 'request' && headerEnd(bytes) > 0) {
      this.ask(frame, identifyRequest(frame, bytes));
    } else {
      keepNothing(
        frame,
        'What the frame is cannot be told without the packets or comments that were removed',
      );
      this.recorder.frame(frame);
    }
  }

  private ask(frame: Frame, request: PendingRequest): void {
    request.id = this.recorder.frame(frame);
    if (frame.labels & LABEL['no-response-expected']) this.pending.addUnacknowledged(request);
    else this.pending.add(request);
  }

  private answer(frame: Frame, request: PendingRequest): void {
    frame.requestId = request.id;
    this.pending.settle(request);
    this.recorder.frame(frame);
  }
}
