import type { CloseEvent } from '../capture/events.ts';
import type { Replacement } from '../observer/observer.ts';
import type { Direction } from '../protocol/layout.ts';

/** What is known of a frame before its body arrives. A response has the head of its request. */
export interface FrameHead {
  readonly apiKey: number;
  readonly version: number;
  readonly correlationId: number;
}

export type Outcome =
  | { kind: 'pass' }
  /** Later frame hooks see the new bytes. They must keep the head, by which responses are paired. */
  | ({ kind: 'replace' } & Replacement)
  /**
   * Holds this frame and all that its sender does after it. `until` is called at once, and calls `resume` when
   * the wait is over. The frame is then offered to every frame hook again.
   */
  | { kind: 'wait'; until(resume: () => void): void }
  /** The frame is recorded, but not forwarded. */
  | { kind: 'drop' }
  /** Drops the frame, and closes both sockets after the bytes before it. */
  | { kind: 'close'; how: CloseEvent['how']; reason: string };

export const PASS: Outcome = { kind: 'pass' };

/**
 * Decides what the relay does with some frames of one direction. It is never offered a raw SASL token, a
 * frame past the size limit, or one that may have a token inside it by damage.
 */
export interface FrameHook {
  direction: Direction;
  /** Whether to hold the frame until it is whole. It may be asked more than once, and must have no effects. */
  wants(head: FrameHead): boolean;
  /** `frame` has its size prefix and is not masked. It is only lent, and must not be altered. */
  handle(frame: Uint8Array, head: FrameHead): Outcome;
}
