import { toHex } from '../bytes.ts';
import type { PayloadFormat } from './payload.ts';

const LINE_BYTES = 8;

function dump(bytes: Uint8Array): string {
  return Array.from({ length: Math.ceil(bytes.length / LINE_BYTES) }, (_, line) => {
    const part = bytes.subarray(line * LINE_BYTES, (line + 1) * LINE_BYTES);
    const offset = (line * LINE_BYTES).toString(16).padStart(4, '0');
    const digits = toHex(part).replace(/../g, '$& ');
    const letters = String.fromCharCode(...part).replace(/[^ -~]/g, '.');
    return `${offset}  ${digits.padEnd(LINE_BYTES * 3)} ${letters}`;
  }).join('\n');
}

/** Unlike the other formats, it shows and copies a schema id too. */
export const hex: PayloadFormat = {
  title: 'Hex',
  suits: () => 'fits',
  line: ({ bytes }) => `0x${toHex(bytes)}`,
  text: ({ bytes }) => toHex(bytes),
  display: ({ bytes }) => dump(bytes),
};
