// The LZ4 frame format, version 1.
import { NO_BYTES } from '../../bytes.ts';
import { corrupt, verify } from '../batch.ts';
import { Input, Output } from './output.ts';
import { xxhash32 } from './xxhash32.ts';

const FRAME_MAGIC = 0x184d2204;
const FLAG = { independent: 32, blockChecksum: 16, contentSize: 8, contentChecksum: 4, dictionary: 1 };
const STORED = 2 ** 31;
const SHORTEST_MATCH = 4;
const STEP = 8;
/** Past this many bytes, a native copy repays its call. */
const LONG_RUN = 128;
/** A first guess at how much larger the output is. */
const USUAL_RATIO = 6;
const SLAB_BYTES = 1024 * 1024;

/** Outputs are cut from one slab after another, as a buffer for each batch costs about as much as unpacking it. */
let slab: Uint8Array = NO_BYTES;
let reused: Uint8Array | undefined;

function extended(input: Input, nibble: number): number {
  let length = nibble;
  for (let more = nibble === 15; more; ) {
    const byte = input.unsigned(1);
    length += byte;
    more = byte === 255;
  }
  return length;
}

function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/**
 * Decodes sequences for as long as they are valid and far from the end of both buffers. It copies `STEP` bytes at
 * a time, which may overrun a run's end: what is written next covers that.
 */
function readInnerSequences(input: Input, output: Output, floor: number): void {
  // Plain locals: values from a destructured array or from the module's scope are checked at each use.
  const step = STEP | 0;
  const longRun = LONG_RUN | 0;
  const shortestMatch = SHORTEST_MATCH | 0;
  const source = input.bytes;
  const target = output.buffer;
  const reader = viewOf(source);
  const writer = viewOf(target);
  const sourceEnd = (source.length - step) | 0;
  const targetEnd = (target.length - step) | 0;
  let next = input.at | 0;
  let written = output.length | 0;
  while (next < sourceEnd) {
    let at = next;
    const token = source[at++] ?? 0;
    let literals = token >> 4;
    if (literals === 15) for (let byte = 255; byte === 255; literals += byte) byte = source[at++] ?? 0;
    const literalsAt = at;
    at += literals;
    if (at >= sourceEnd) break;
    const distance = reader.getUint16(at, true);
    at += 2;
    let match = (token & 15) + shortestMatch;
    if ((token & 15) === 15) for (let byte = 255; byte === 255; match += byte) byte = source[at++] ?? 0;
    const matchAt = written + literals;
    const end = matchAt + match;
    if (at >= sourceEnd || end >= targetEnd || distance === 0 || matchAt - distance < floor) break;

    writer.setInt32(written, reader.getInt32(literalsAt, true), true);
    writer.setInt32(written + 4, reader.getInt32(literalsAt + 4, true), true);
    if (literals > longRun) target.set(source.subarray(literalsAt, literalsAt + literals), written);
    else if (literals > step)
      for (let done = step; done < literals; done += 4)
        writer.setInt32(written + done, reader.getInt32(literalsAt + done, true), true);
    if (distance < 4) for (let to = matchAt; to < end; to++) target[to] = target[to - distance] ?? 0;
    else if (match > longRun && distance >= match)
      target.copyWithin(matchAt, matchAt - distance, end - distance);
    else
      for (let to = matchAt; to < end; to += step) {
        writer.setInt32(to, writer.getInt32(to - distance, true), true);
        writer.setInt32(to + 4, writer.getInt32(to + 4 - distance, true), true);
      }
    next = at;
    written = end;
  }
  input.at = next;
  output.length = written;
}

function readBlock(input: Input, output: Output, floor: number): void {
  for (;;) {
    readInnerSequences(input, output, floor);
    // The sequence that it stopped at grows the output, ends the block or is refused.
    const token = input.unsigned(1);
    output.append(input.take(extended(input, token >> 4)));
    if (input.done) return;
    output.repeat(input.unsigned(2), extended(input, token & 15) + SHORTEST_MATCH, floor);
  }
}

function readFrame(input: Input, output: Output, checkHeader: boolean): void {
  if (input.unsigned(4) !== FRAME_MAGIC) corrupt('The data is not an LZ4 frame');
  const descriptor = input.at;
  const flags = input.unsigned(1);
  input.take(1);
  if (flags >> 6 !== 1) corrupt('The LZ4 frame has an unknown version');
  if (flags & FLAG.dictionary) corrupt('The LZ4 frame needs a dictionary');
  const size = flags & FLAG.contentSize ? input.unsigned(8) : undefined;
  const headerHash = (xxhash32(input.bytes.subarray(descriptor, input.at)) >> 8) & 0xff;
  const storedHash = input.unsigned(1);
  if (checkHeader) verify("The LZ4 header's checksum", storedHash, headerHash);

  const first = output.length;
  for (let word = input.unsigned(4); word !== 0; word = input.unsigned(4)) {
    const block = input.take(word % STORED);
    if (flags & FLAG.blockChecksum) verify("An LZ4 block's checksum", input.unsigned(4), xxhash32(block));
    if (word >= STORED) output.append(block);
    else readBlock(new Input(block), output, flags & FLAG.independent ? output.length : first);
  }
  const content = output.bytes().subarray(first);
  if (size !== undefined && size !== content.length) corrupt('The LZ4 frame is not as long as it says');
  if (flags & FLAG.contentChecksum)
    verify("The LZ4 content's checksum", input.unsigned(4), xxhash32(content));
}

function readFrames(bytes: Uint8Array, magic: number, output: Output): Uint8Array {
  const input = new Input(bytes);
  // Under magic 0, Kafka computed the header's checksum wrongly (KIP-57), so it proves nothing there.
  do readFrame(input, output, magic > 0);
  while (!input.done);
  return output.bytes();
}

export function unlz4(bytes: Uint8Array, magic: number): Uint8Array {
  if (slab.length < Math.min(bytes.length * USUAL_RATIO, SLAB_BYTES)) slab = new Uint8Array(SLAB_BYTES);
  const output = new Output(slab);
  const unpacked = readFrames(bytes, magic, output);
  if (output.buffer === slab) slab = slab.subarray(output.length);
  return unpacked;
}

/** Quicker, as it takes no fresh memory: each call overwrites the result of the last. */
export function unlz4Briefly(bytes: Uint8Array, magic: number): Uint8Array {
  reused ??= new Uint8Array(SLAB_BYTES);
  return readFrames(bytes, magic, new Output(reused));
}
