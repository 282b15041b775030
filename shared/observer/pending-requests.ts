// Pairs responses with requests, by correlation id.
import { int16At, int32At } from '../bytes.ts';
import type { Frame } from '../capture/frame.ts';
import { MAX_PENDING_REQUESTS, MAX_UNACKNOWLEDGED_REQUESTS } from '../limits.ts';
import { API } from '../protocol/api-keys.ts';
import { ERROR } from '../protocol/error-codes.ts';
import { KEY_AT, REQUEST_CORRELATION_AT, RESPONSE_BODY_AT, VERSION_AT } from '../protocol/request-head.ts';

/** Responses carry no API key or version, so each request is remembered until its answer. */
export interface PendingRequest {
  /** The request's frame id; 0 if it was not recorded. */
  id: number;
  apiKey: number;
  version: number;
  correlationId: number;
  /** One bit for each of a relay's frame hooks that wants the response. 0 without a relay. */
  wantedBy: number;
  /** Secrets in the request, which an error message might quote. */
  secrets: readonly string[] | undefined;
  /** It fetches the metadata log, whose records hold secrets. */
  metadataLog: boolean;
}

/** Reads a request's first twelve bytes. */
export function readRequestHead(head: Uint8Array): PendingRequest {
  return {
    id: 0,
    apiKey: int16At(head, KEY_AT),
    version: int16At(head, VERSION_AT),
    correlationId: int32At(head, REQUEST_CORRELATION_AT),
    wantedBy: 0,
    secrets: undefined,
    metadataLog: false,
  };
}

/** Fills in a frame's API, version and correlation id, and returns what to remember until its response. */
export function identifyRequest(frame: Frame, head: Uint8Array): PendingRequest {
  const request = readRequestHead(head);
  frame.apiKey = request.apiKey;
  frame.version = request.version;
  frame.correlationId = request.correlationId;
  return request;
}

/** A broker refuses a too-new ApiVersions in the form of v0, the only one that every client can read. */
export function responseVersion(
  head: Uint8Array,
  request: Pick<PendingRequest, 'apiKey' | 'version'>,
): number {
  const refused =
    request.apiKey === API.ApiVersions && int16At(head, RESPONSE_BODY_AT) === ERROR.UNSUPPORTED_VERSION;
  return refused ? 0 : request.version;
}

export function identifyResponse(frame: Frame, head: Uint8Array, request: PendingRequest): void {
  frame.apiKey = request.apiKey;
  frame.correlationId = request.correlationId;
  frame.requestId = request.id;
  frame.version = responseVersion(head, request);
}

/** A broker answers in order. Looking further ahead than this only serves a peer that is not a broker. */
const SEARCH_DEPTH = 1024;

export class PendingRequests {
  /** How many of the pending requests have a response that a frame hook wants. */
  wanted = 0;

  /** The pending requests are those from `head` up to `tail`. The places are used again. */
  private readonly queue: (PendingRequest | undefined)[] = [];
  private head = 0;
  private tail = 0;
  private readonly unacknowledged: PendingRequest[] = [];
  private unacknowledgedCount = 0;

  get oldest(): PendingRequest | undefined {
    return this.head < this.tail ? this.queue[this.head] : undefined;
  }

  add(request: PendingRequest): void {
    if (this.tail - this.head >= MAX_PENDING_REQUESTS) this.shift();
    this.queue[this.tail++] = request;
    if (request.wantedBy) this.wanted++;
  }

  /** For `acks=0`: no answer is due, but one is understood if it comes. */
  addUnacknowledged(request: PendingRequest): void {
    request.wantedBy = 0;
    this.unacknowledged[this.unacknowledgedCount++ % MAX_UNACKNOWLEDGED_REQUESTS] = request;
  }

  /** Correlation ids repeat (Java reuses a few for SASL), so the oldest match is the right one. */
  find(correlationId: number): PendingRequest | undefined {
    const end = Math.min(this.tail, this.head + SEARCH_DEPTH);
    for (let index = this.head; index < end; index++) {
      if (this.queue[index]?.correlationId === correlationId) return this.queue[index];
    }
    return this.unacknowledged.find((request) => request.correlationId === correlationId);
  }

  /** Removes an answered request and those before it, which the broker has passed over. */
  settle(request: PendingRequest): void {
    if (request !== this.oldest && this.unacknowledged.includes(request)) return;
    while (this.oldest && this.shift() !== request);
  }

  private shift(): PendingRequest | undefined {
    const request = this.queue[this.head];
    this.queue[this.head++] = undefined;
    if (request?.wantedBy) this.wanted--;
    if (this.head >= SEARCH_DEPTH && this.head * 2 >= this.tail) {
      this.queue.splice(0, this.head);
      this.tail -= this.head;
      this.head = 0;
    }
    if (this.head === this.tail) this.head = this.tail = 0;
    return request;
  }
}
