// Conversions between bytes and text. Each works without Node and without a DOM.

// package.json maps this to the runtime's own conversions: Node's, or a window's.
export { toBase64Url, toHex } from '#encodings';

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
const encoder = new TextEncoder();

export const NO_BYTES: Uint8Array = new Uint8Array(0);

/** `source[start, end)`, for where making a view would cost more than reading the bytes. */
export interface ByteRange {
  source: Uint8Array;
  start: number;
  end: number;
}

export function rangeOf(bytes: Uint8Array): ByteRange {
  return { source: bytes, start: 0, end: bytes.length };
}

/** Whether two frames have the same length, and the same bytes from `first` on. */
export function isSameFrom(first: number, bytes: Uint8Array, { source, start, end }: ByteRange): boolean {
  const { length } = bytes;
  if (length !== end - start) return false;
  for (let at = first; at < length; at++) if (bytes[at] !== source[start + at]) return false;
  return true;
}

export function fromUtf8(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

export function toUtf8(text: string): Uint8Array {
  return encoder.encode(text);
}

/** One character per byte, so that a position in the text is a position in the bytes. */
export function toBinaryText(bytes: Uint8Array): string {
  let text = '';
  for (const byte of bytes) text += String.fromCharCode(byte);
  return text;
}

export function fromBinaryText(text: string): Uint8Array {
  return Uint8Array.from(text, (character) => character.charCodeAt(0));
}

/** Undefined unless the text is base64, of either alphabet. */
export function fromBase64(text: string): Uint8Array | undefined {
  try {
    return fromBinaryText(atob(text.replaceAll('-', '+').replaceAll('_', '/')));
  } catch {
    return undefined;
  }
}

export function int16At(bytes: Uint8Array, at: number): number {
  return (((bytes[at] ?? 0) << 24) >> 16) | (bytes[at + 1] ?? 0);
}

export function int32At(bytes: Uint8Array, at: number): number {
  return (
    ((bytes[at] ?? 0) << 24) |
    ((bytes[at + 1] ?? 0) << 16) |
    ((bytes[at + 2] ?? 0) << 8) |
    (bytes[at + 3] ?? 0)
  );
}

/** A copy even of a Node Buffer, whose own `slice` shares memory. */
export function copyOf(bytes: Uint8Array): Uint8Array {
  return new Uint8Array(bytes);
}
