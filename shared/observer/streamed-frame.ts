// A large frame with records is never in memory as a whole. Its bytes go to a *spool* in the log as they arrive,
// and only its outline (`protocol/outline.ts`) is gathered, masked and recorded as the frame.
import { type Frame, LABEL } from '../capture/frame.ts';
import type { Spool } from '../capture/recorder.ts';
import { LARGE_FRAME_BYTES } from '../limits.ts';
import { keepNothing, note } from '../masking/mask-frame.ts';
import type { Layout } from '../protocol/layout.ts';
import { Outline } from '../protocol/outline.ts';
import type { Claim } from './memory-budget.ts';

export const NO_MEMORY =
  'Other large frames took all the memory set aside for them; it was relayed but not kept';

export class StreamedFrame {
  readonly kind = 'streamed';
  readonly head: Uint8Array;
  readonly size: number;
  readonly outline: Outline;
  private readonly spool: Spool | undefined;

  /** Without a spool, the records are not kept. */
  constructor(head: Uint8Array, size: number, layout: Layout, claim: Claim, spool: Spool | undefined) {
    this.head = head;
    this.size = size;
    this.spool = spool;
    // An outline no larger than an ordinary frame is as free as one.
    const charged = (bytes: number): number => Math.max(0, bytes - LARGE_FRAME_BYTES);
    this.outline = new Outline(layout, size, (from, to) => claim.take(charged(to) - charged(from)));
    this.feed(head);
  }

  get missing(): number {
    return this.size - this.outline.received;
  }

  /**
   * Only bytes that the layout accounts for are spooled. Whatever a damaged size takes in falls into the tail, which
   * is masked before it is recorded.
   */
  feed(bytes: Uint8Array): void {
    const count = this.outline.feed(bytes);
    if (count > 0) this.spool?.write(count === bytes.length ? bytes : bytes.subarray(0, count));
  }

  /** Its end will not come. */
  abandon(): void {
    this.spool?.close(false);
  }

  /** Makes `frame`, which holds the masked outline, stand for the whole. */
  complete(frame: Frame): void {
    const { failure, recordBytes } = this.outline;
    frame.size = this.size;
    if (failure === 'malformed') {
      frame.labels |= LABEL.malformed;
      keepNothing(frame, 'The frame does not follow its layout; it was relayed but not kept');
    } else if (failure) keepNothing(frame, NO_MEMORY);
    const sound = !(frame.labels & (LABEL.masked | LABEL['not-kept']));
    const pieces = this.spool?.close(sound);
    if (frame.labels & LABEL['not-kept'] || !recordBytes.some(Boolean)) return;
    frame.labels |= LABEL['records-dropped'];
    note(frame, { recordBytes, pieces });
  }
}
