// Not snappyjs: it pads a block that is cut short with zeros, and a negative literal length sends it round for ever.
import { int32At, toBinaryText } from '../../bytes.ts';
import { MAX_BATCH_BYTES } from '../../limits.ts';
import { corrupt } from '../batch.ts';
import { Input, Output, tooLarge } from './output.ts';

const XERIAL_MAGIC = '\x82SNAPPY\0';
const XERIAL_HEADER_BYTES = 16;
const LONGEST_INLINE_LITERAL = 60;

function declaredLength(input: Input): number {
  let length = 0;
  for (let shift = 0; shift < 35; shift += 7) {
    const byte = input.unsigned(1);
    length += (byte & 0x7f) * 2 ** shift;
    if (byte < 0x80) return length;
  }
  return corrupt('A snappy block has no valid length');
}

function readBlock(input: Input, output: Output): void {
  const floor = output.length;
  const length = declaredLength(input);
  if (floor + length > MAX_BATCH_BYTES) tooLarge();
  while (!input.done) {
    const tag = input.unsigned(1);
    const [kind, count] = [tag & 3, (tag >> 2) + 1];
    if (kind === 0) {
      const extra = count - LONGEST_INLINE_LITERAL;
      output.append(input.take(extra > 0 ? input.unsigned(extra) + 1 : count));
    } else if (kind === 1) output.repeat(((tag >> 5) << 8) | input.unsigned(1), ((tag >> 2) & 7) + 4, floor);
    else output.repeat(input.unsigned(kind === 2 ? 2 : 4), count, floor);
  }
  if (output.length - floor !== length) corrupt('A snappy block is not as long as it says');
}

/** Java and kafka-python wrap blocks in xerial's framing; librdkafka and franz-go send one bare block. */
export function unsnappy(bytes: Uint8Array): Uint8Array {
  const [input, output] = [new Input(bytes), new Output()];
  const atHeader = (): boolean => toBinaryText(bytes.subarray(input.at, input.at + 8)) === XERIAL_MAGIC;
  if (!atHeader()) readBlock(input, output);
  while (!input.done) {
    if (atHeader()) input.take(XERIAL_HEADER_BYTES);
    else readBlock(new Input(input.take(int32At(input.take(4), 0))), output);
  }
  return output.bytes();
}
