import { ByteQueue } from '../byte-queue.ts';
import { MAX_SOUGHT_FRAME_BYTES } from '../limits.ts';
import type { Layout } from '../protocol/layout.ts';
import { frameSizeAt, isSound, namesClient, REQUEST_HEAD_BYTES } from './recognise.ts';

/** Possible frames whose end is awaited at once. Past it, the oldest is dropped, sparing those that start a segment. */
const MAX_CANDIDATES = 64;
const RESPONSE_HEAD_BYTES = 8;

export interface Sought {
  direction: Layout['direction'];
  /** The layout of a frame that may start at `at`, judged by its head. */
  layoutAt(bytes: Uint8Array, at: number): Layout | undefined;
  /** Whether a request without a client id counts, when it starts a segment. */
  anonymous: boolean;
}

interface Candidate {
  /** Counted from the first byte that the seeker was given. */
  start: number;
  size: number;
  layout: Layout;
  startsSegment: boolean;
}

/** Looks for the next well-formed frame in a stream that was joined midway. What lies before it is thrown away. */
export class FrameSeeker {
  /** Bytes thrown away, which is also where `queue` starts. */
  private skipped = 0;
  private readonly queue = new ByteQueue();
  private candidates: Candidate[] = [];
  private searched = 0;
  private readonly sought: Sought;

  constructor(sought: Sought) {
    this.sought = sought;
  }

  /** How many of the bytes that it was given it has not returned. */
  get unread(): number {
    return this.skipped + this.queue.bytes.length;
  }

  /** Once a frame is found, returns all bytes from its start on. */
  feed(segment: Uint8Array): Uint8Array | undefined {
    const { queue, sought, skipped } = this;
    const segmentAt = queue.bytes.length;
    queue.push(segment);
    const { bytes } = queue;
    const end = skipped + bytes.length;
    const found = this.candidates.find(
      (candidate) => candidate.start + candidate.size <= end && this.holds(candidate),
    );
    if (found) return this.takeFrom(found);
    this.candidates = this.candidates.filter(({ start, size }) => start + size > end);

    const headBytes = sought.direction === 'request' ? REQUEST_HEAD_BYTES : RESPONSE_HEAD_BYTES;
    let at = this.searched - skipped;
    for (; at + headBytes <= bytes.length; at++) {
      if (bytes[at] !== 0) continue;
      const size = frameSizeAt(bytes, at);
      const layout = size >= headBytes && size <= MAX_SOUGHT_FRAME_BYTES && sought.layoutAt(bytes, at);
      if (!layout) continue;
      const candidate = { start: skipped + at, size, layout, startsSegment: at === segmentAt };
      if (at + size > bytes.length) this.await(candidate);
      else if (this.holds(candidate)) return this.takeFrom(candidate);
    }
    this.searched = skipped + at;
    this.discard((this.candidates[0]?.start ?? this.searched) - skipped);
    return undefined;
  }

  /** The stream breaks off. Returns the start of a frame that was cut, if its head can be trusted. */
  breakOff(): Uint8Array | undefined {
    const cut = this.candidates.find(
      (candidate) =>
        candidate.startsSegment &&
        (this.sought.direction === 'response' || namesClient(this.bytesOf(candidate))),
    );
    if (cut) return this.takeFrom(cut);
    this.discard(this.queue.bytes.length);
    this.searched = this.skipped;
    this.candidates = [];
    return undefined;
  }

  private await(candidate: Candidate): void {
    const { candidates } = this;
    if (!this.isCredible(candidate) && this.bytesOf(candidate).length > REQUEST_HEAD_BYTES) return;
    if (candidates.length >= MAX_CANDIDATES) {
      const weakest = candidates.findIndex(({ startsSegment }) => !startsSegment);
      candidates.splice(Math.max(0, weakest), 1);
    }
    candidates.push(candidate);
  }

  private isCredible(candidate: Candidate): boolean {
    const { direction, anonymous } = this.sought;
    return (
      direction === 'response' ||
      (anonymous && candidate.startsSegment) ||
      namesClient(this.bytesOf(candidate))
    );
  }

  private holds(candidate: Candidate): boolean {
    return this.isCredible(candidate) && isSound(this.bytesOf(candidate), candidate.layout);
  }

  private bytesOf({ start, size }: Candidate): Uint8Array {
    return this.queue.bytes.subarray(start - this.skipped, start - this.skipped + size);
  }

  private takeFrom({ start }: Candidate): Uint8Array {
    this.discard(start - this.skipped);
    return this.queue.take();
  }

  private discard(count: number): void {
    this.queue.drop(count);
    this.skipped += count;
  }
}
