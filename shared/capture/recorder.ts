import type { ConnectionEvent } from './events.ts';
import type { Frame, FrameNotes } from './frame.ts';

/** Takes the bytes of one large frame while they arrive. */
export interface Spool {
  /** Copies what it keeps. */
  write(bytes: Uint8Array): void;
  /** To be called once. Returns where the bytes are, if they are `wanted` and were all kept. */
  close(wanted: boolean): FrameNotes['pieces'];
}

/** Takes the masked frames and the events of connections, such as to write them to a capture. */
export interface Recorder {
  /** Copies what it keeps. Returns the frame's id, or 0 if it was not recorded. */
  frame(frame: Frame): number;
  event(event: ConnectionEvent): void;
}
