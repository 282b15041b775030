// fzstd trusts a frame: it allocates the declared window and shifts all of it after every block.
// So each frame is measured first (RFC 8878, section 3.1.1), and given no larger a window than it can fill.
import { Decompress } from 'fzstd';
import { copyOf } from '../../bytes.ts';
import { MAX_BATCH_BYTES } from '../../limits.ts';
import { BatchProblem, corrupt } from '../batch.ts';
import { Input, Output, tooLarge } from './output.ts';

const FRAME_MAGIC = 0xfd2fb528;
const SKIPPABLE_MAGIC = 0x184d2a5;
const WINDOW_AT = 5;
const BLOCK_BYTES = 128 * 1024;
const BLOCK = { repeated: 1, compressed: 2 };
/** Bytes shifted for one batch: a second's work, and enough for a full batch at level 19. */
const MAX_SHIFTED_BYTES = 64 * MAX_BATCH_BYTES;

interface Frame {
  bytes: Uint8Array;
  contentSize: number | undefined;
  shiftedBytes: number;
}

function measureBlocks(input: Input): { blocks: number; mostBytes: number } {
  let [blocks, mostBytes] = [0, 0];
  for (let last = false; !last; blocks++) {
    const header = input.unsigned(3);
    const [type, size] = [(header >> 1) & 3, header >> 3];
    last = (header & 1) === 1;
    input.take(type === BLOCK.repeated ? 1 : size);
    mostBytes += type === BLOCK.compressed ? BLOCK_BYTES : size;
  }
  return { blocks, mostBytes };
}

function measureFrame(input: Input, start: number): Frame {
  const flags = input.unsigned(1);
  const windowByte = flags & 32 ? undefined : input.unsigned(1);
  if (input.unsigned(flags & 3 ? 2 ** ((flags & 3) - 1) : 0) !== 0)
    corrupt('The zstd frame needs a dictionary');
  const sizeWidth = flags >> 6 ? 2 ** (flags >> 6) : Number(windowByte === undefined);
  const contentSize = sizeWidth ? input.unsigned(sizeWidth) + (sizeWidth === 2 ? 256 : 0) : undefined;
  if ((contentSize ?? 0) > MAX_BATCH_BYTES) tooLarge();
  const { blocks, mostBytes } = measureBlocks(input);
  if ((contentSize ?? 0) > mostBytes) corrupt('The zstd frame is not as long as it says');
  input.take(flags & 4 ? 4 : 0);

  const bytes = copyOf(input.bytes.subarray(start, input.at));
  if (windowByte === undefined) return { bytes, contentSize, shiftedBytes: blocks * (contentSize ?? 0) };
  const enough = Math.ceil(Math.log2(Math.min(MAX_BATCH_BYTES, Math.max(1024, mostBytes))));
  const window = Math.min(windowByte, (enough - 10) << 3);
  bytes[WINDOW_AT] = window;
  return { bytes, contentSize, shiftedBytes: blocks * 2 ** (10 + (window >> 3)) };
}

function inflate({ bytes, contentSize }: Frame, output: Output): void {
  const first = output.length;
  try {
    new Decompress((block) => output.append(block)).push(bytes, true);
  } catch (error) {
    if (error instanceof BatchProblem) throw error;
    corrupt('The zstd data is damaged');
  }
  if (contentSize !== undefined && contentSize !== output.length - first)
    corrupt('The zstd frame is not as long as it says');
}

export function unzstd(bytes: Uint8Array): Uint8Array {
  const [input, output] = [new Input(bytes), new Output()];
  let shiftedBytes = 0;
  while (!input.done) {
    const start = input.at;
    const magic = input.unsigned(4);
    if (magic >>> 4 === SKIPPABLE_MAGIC) {
      input.take(input.unsigned(4));
      continue;
    }
    if (magic !== FRAME_MAGIC) corrupt('The data is not a zstd frame');
    const frame = measureFrame(input, start);
    shiftedBytes += frame.shiftedBytes;
    if (shiftedBytes > MAX_SHIFTED_BYTES)
      throw new BatchProblem('too-large', 'The batch has too many zstd blocks to unpack in good time');
    inflate(frame, output);
  }
  return output.bytes();
}
