// A call that stops, closes, replaces, saves, exports or changes a capture passes the id of the capture that the
// user saw. By the time that it arrives, another tab or a second launch may have replaced that capture.
import type { CaptureStatus } from './status.ts';

/** A `CaptureStatus.id`, or null for a call made while no capture was open. */
export type NamedCapture = number | null;

export const ORDER_LAPSED = 'Nothing was done: a capture was closed or opened in the meantime';

export function named(capture: CaptureStatus | null): NamedCapture {
  return capture?.id ?? null;
}
