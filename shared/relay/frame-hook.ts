import type { CloseEvent } from '../capture/events.ts';
import type { Fault } from '../capture/fault.ts';
import type { Replacement } from '../observer/intervention.ts';
import type { Login } from '../observer/login.ts';
import { API } from '../protocol/api-keys.ts';
import type { Direction } from '../protocol/layout.ts';

/** What is known of a frame before its body arrives. A response has the head of its request. */
export interface FrameHead {
  readonly apiKey: number;
  readonly version: number;
  readonly correlationId: number;
}

/** Stands for the head that a raw SASL token lacks. Tell it from others by identity. */
export const RAW_TOKEN: FrameHead = { apiKey: API.SaslAuthenticate, version: 0, correlationId: -1 };

/** With a `fault`, the frame is recorded with the label `injected`. */
export type Outcome = { fault?: Fault } & (
  | { kind: 'pass' }
  /** Later frame hooks see the new bytes. They must keep the head, by which responses are paired. */
  | ({ kind: 'replace' } & Replacement)
  /**
   * Holds this frame and all that its sender does after it. `until` is called at once, and calls `resume` when
   * the wait is over. The frame is then offered to every frame hook again. Responses that wait for a fault are
   * recorded with the time at which the wait ended.
   */
  | { kind: 'wait'; until(resume: () => void): void }
  /** The frame is recorded, but not forwarded. */
  | { kind: 'drop' }
  /** Drops the frame, and closes both sockets after the bytes before it. */
  | { kind: 'close'; how: CloseEvent['how']; reason: string }
  /**
   * The client gets `bytes` as the response, and the capture has them as the only one. They take the place of a
   * response or, on an idle connection, answer a request, which is then dropped. `closing` is a reason to close after.
   */
  | { kind: 'answer'; bytes: Uint8Array; closing?: string }
);

/** What a frame hook may know of its connection, as it stood before the frame. */
export interface RelayState {
  readonly login: Readonly<Login>;
  /** Every response that is due has been forwarded whole. */
  readonly idle: boolean;
  /** For the `until` of a request's wait. */
  whenIdle(resume: () => void): void;
}

export const PASS: Outcome = { kind: 'pass' };

/**
 * Decides what the relay does with some frames of one direction. It is never offered a frame past the size
 * limit, or one that may have a token inside it by damage.
 */
export interface FrameHook {
  direction: Direction;
  /** Without this, it is never offered a raw SASL token. */
  takesRawTokens?: boolean;
  /** Whether to hold the frame until it is whole. It may be asked more than once, and must have no effects. */
  wants(head: FrameHead): boolean;
  /** `frame` has its size prefix and is not masked. It is only lent, and must not be altered. */
  handle(frame: Uint8Array, head: FrameHead, state: RelayState): Outcome;
  /**
   * For a hook that needs only the end of a large response with records, which is then streamed. `outline` is the
   * frame without its records, and all but its last `tailSize` bytes have been forwarded. A replacement may differ only
   * in those, and has the same length.
   *
   * Without this, such a frame is held while there is memory for it. Past that, a request is not offered, and `handle`
   * gets a response's outline, which it may delay or cut off but not change.
   */
  handleTail?(outline: Uint8Array, head: FrameHead, tailSize: number): Outcome;
}
