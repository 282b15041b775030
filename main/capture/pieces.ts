// A large frame's bytes reach the log while they arrive, as *pieces*: entries between those of other connections.
// The frame's own entry follows its last byte. It holds the frame without records, and says where the pieces are.
import { NO_BYTES } from '../../shared/bytes.ts';
import { type FrameNotes, LABEL, type RecordedFrame } from '../../shared/capture/frame.ts';
import type { Spool } from '../../shared/capture/recorder.ts';
import { MAX_FRAME_BYTES } from '../../shared/limits.ts';
import { ENTRY_HEADER_BYTES, writePieceEntry } from './format.ts';
import type { LogReader } from './log-reader.ts';
import type { LogWriter } from './log-writer.ts';

type Log = Pick<LogReader, 'copyInto'>;
type Pieces = NonNullable<FrameNotes['pieces']>;

/** Smaller reads are put together first, which bounds the number of pieces. */
const MIN_PIECE_BYTES = 16 * 1024;

interface SpoolOwner {
  /** Whether so many bytes may be appended now. */
  admits(bytes: number): boolean;
  /** Of the frame's size, so many bytes were never appended. */
  closed(unused: number, lost: boolean): void;
}

export class PieceWriter implements Spool {
  private readonly writer: Pick<LogWriter, 'block' | 'appended' | 'reserve'>;
  private readonly owner: SpoolOwner;
  private unused: number;
  /** Undefined once a piece was refused. */
  private pieces: Pieces | undefined = [];
  private small = NO_BYTES;
  private smallBytes = 0;

  constructor(writer: PieceWriter['writer'], size: number, owner: SpoolOwner) {
    this.writer = writer;
    this.unused = size;
    this.owner = owner;
  }

  write(bytes: Uint8Array): void {
    if (this.smallBytes + bytes.length > MIN_PIECE_BYTES) {
      this.append(bytes);
      return;
    }
    if (this.small.length === 0) this.small = Buffer.allocUnsafe(MIN_PIECE_BYTES);
    this.small.set(bytes, this.smallBytes);
    this.smallBytes += bytes.length;
  }

  close(wanted: boolean): Pieces | undefined {
    if (wanted && this.smallBytes > 0) this.append(NO_BYTES);
    this.owner.closed(this.unused, wanted && !this.pieces);
    return wanted ? this.pieces : undefined;
  }

  private append(bytes: Uint8Array): void {
    const { writer, smallBytes } = this;
    const length = smallBytes + bytes.length;
    this.smallBytes = 0;
    if (!this.pieces || !this.owner.admits(length)) {
      this.pieces = undefined;
      return;
    }
    const at = writer.reserve(ENTRY_HEADER_BYTES + length);
    writePieceEntry(writer.block, at, this.small.subarray(0, smallBytes), bytes);
    this.pieces.push([writer.appended - length, length]);
    this.unused -= length;
  }
}

/** Whether the pieces of the frame at `offset` lie before it, and with the end of its entry make up its size. */
export function piecesFit(
  { size, bytes, forwarded }: RecordedFrame,
  pieces: Pieces,
  offset: number,
): boolean {
  const tail = pieces.reduce((left, [, length]) => left - length, size);
  return (
    size <= MAX_FRAME_BYTES &&
    tail >= 0 &&
    tail <= Math.min(bytes.length, forwarded?.length ?? Infinity) &&
    pieces.every(([start, length]) => start + length <= offset)
  );
}

function join(log: Log, pieces: Pieces, outline: Uint8Array, size: number): Uint8Array {
  const whole = new Uint8Array(size);
  let at = 0;
  for (const [offset, length] of pieces) {
    log.copyInto(whole.subarray(at, at + length), offset);
    at += length;
  }
  whole.set(outline.subarray(outline.length - (size - at)), at);
  return whole;
}

/** The frame with its records, which are read from the log only if someone asks for its bytes. */
export function withPieces(log: Log, frame: RecordedFrame, pieces: Pieces): RecordedFrame {
  const { bytes: outline, forwarded, size } = frame;
  let bytes: Uint8Array | undefined;
  return {
    ...frame,
    labels: frame.labels & ~LABEL['records-dropped'],
    get bytes(): Uint8Array {
      bytes ??= join(log, pieces, outline, size);
      return bytes;
    },
    get forwarded(): Uint8Array | undefined {
      return forwarded && join(log, pieces, forwarded, size);
    },
  };
}

/** The frame as if it had been recorded in one entry, and so fit for another log. */
export function joined(log: Log, frame: RecordedFrame): RecordedFrame {
  if (!frame.notes?.pieces) return frame;
  const { pieces, recordBytes: _, ...notes } = frame.notes;
  return { ...withPieces(log, frame, pieces), notes: Object.keys(notes).length > 0 ? notes : undefined };
}
