import type { ConnectionEvent } from './events.ts';
import type { Frame } from './frame.ts';

/** Takes the masked frames and the events of connections, such as to write them to a capture. */
export interface Recorder {
  /** Copies what it keeps. Returns the frame's id, or 0 if it was not recorded. */
  frame(frame: Frame): number;
  event(event: ConnectionEvent): void;
}
