// An order that stops, closes, replaces, saves, exports or changes a capture names the capture that the user
// saw when they gave it. By the time it arrives, another tab or a second launch may have put another in its place.
import type { CaptureStatus } from './status.ts';

/** A `CaptureStatus.id`, or null for an order given while no capture was open. */
export type NamedCapture = number | null;

export const ORDER_LAPSED = 'Nothing was done: a capture was closed or opened in the meantime';

export function named(capture: CaptureStatus | null): NamedCapture {
  return capture?.id ?? null;
}
