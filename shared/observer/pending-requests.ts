import { MAX_PENDING_REQUESTS, MAX_UNACKNOWLEDGED_REQUESTS } from '../limits.ts';

/** Responses carry no API key or version, so each request is remembered until its answer. */
export interface PendingRequest {
  /** The request's frame id; 0 if it was not recorded. */
  id: number;
  apiKey: number;
  version: number;
  correlationId: number;
  /** Its response may need rewriting, and is held until whole. */
  held: boolean;
  /** Secrets in the request, which an error message might quote. */
  secrets: readonly string[] | undefined;
  metadataLog: boolean;
}

/** A broker answers in order. Looking further ahead than this only serves a peer that is not a broker. */
const SEARCH_DEPTH = 1024;

export class PendingRequests {
  /** How many of the pending requests have `held`. */
  held = 0;

  private queue: PendingRequest[] = [];
  private head = 0;
  private readonly unacknowledged: PendingRequest[] = [];
  private unacknowledgedCount = 0;

  get oldest(): PendingRequest | undefined {
    return this.queue[this.head];
  }

  add(request: PendingRequest): void {
    if (this.queue.length - this.head >= MAX_PENDING_REQUESTS) this.shift();
    this.queue.push(request);
    if (request.held) this.held++;
  }

  /** For `acks=0`: no answer is due, but one is understood if it comes. */
  addUnacknowledged(request: PendingRequest): void {
    request.held = false;
    this.unacknowledged[this.unacknowledgedCount++ % MAX_UNACKNOWLEDGED_REQUESTS] = request;
  }

  /** Correlation ids repeat (Java reuses a few for SASL), so the oldest match is the right one. */
  find(correlationId: number): PendingRequest | undefined {
    const end = Math.min(this.queue.length, this.head + SEARCH_DEPTH);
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
    const request = this.queue[this.head++];
    if (request?.held) this.held--;
    if (
      this.head * 2 >= this.queue.length &&
      (this.head >= SEARCH_DEPTH || this.head === this.queue.length)
    ) {
      this.queue = this.queue.slice(this.head);
      this.head = 0;
    }
    return request;
  }
}
