import type { Direction } from '../protocol/layout.ts';
import type { ConnectionEvent } from './events.ts';
import type { Frame, FrameNotes } from './frame.ts';

/** Takes the bytes of one large frame while they arrive. */
export interface Spool {
  /** Copies what it keeps. */
  write(bytes: Uint8Array): void;
  /** To be called once. Returns where the bytes are, if they are `wanted` and were all kept. */
  close(wanted: boolean): FrameNotes['pieces'];
}

/** An ordinary frame as it came, before masking. For a response, `request` is what it answers. */
export interface OfferedFrame {
  connection: number;
  time: number;
  direction: Direction;
  bytes: Uint8Array;
  request: { id: number; apiKey: number; version: number; correlationId: number };
}

/** Lets a recorder that wants few frames decline the others, before any work is spent on them. */
export interface Sieve {
  /** Returns the frame's id, having kept none of its bytes, or 0 if it is to be masked and recorded. */
  passOver(frame: OfferedFrame): number;
}

/** Takes the masked frames and the events of connections, such as to write them to a capture. */
export interface Recorder {
  /** Copies what it keeps. Returns the frame's id, or 0 if it was not recorded. */
  frame(frame: Frame): number;
  event(event: ConnectionEvent): void;
  readonly sieve?: Sieve;
}
