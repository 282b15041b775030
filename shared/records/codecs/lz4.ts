// The LZ4 frame format, version 1.
import { corrupt, verify } from '../batch.ts';
import { Input, Output } from './output.ts';
import { xxhash32 } from './xxhash32.ts';

const FRAME_MAGIC = 0x184d2204;
const FLAG = { independent: 32, blockChecksum: 16, contentSize: 8, contentChecksum: 4, dictionary: 1 };
const STORED = 2 ** 31;
const SHORTEST_MATCH = 4;

function extended(input: Input, nibble: number): number {
  let length = nibble;
  for (let more = nibble === 15; more; ) {
    const byte = input.unsigned(1);
    length += byte;
    more = byte === 255;
  }
  return length;
}

function readBlock(input: Input, output: Output, floor: number): void {
  for (;;) {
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

/** Under magic 0, Kafka computed the header's checksum wrongly (KIP-57), so it proves nothing there. */
export function unlz4(bytes: Uint8Array, magic: number): Uint8Array {
  const [input, output] = [new Input(bytes), new Output()];
  do readFrame(input, output, magic > 0);
  while (!input.done);
  return output.bytes();
}
