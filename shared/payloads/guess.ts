import { MAX_DECODED_BYTES } from './limits.ts';
import { guessPrefix, type Reading } from './payload.ts';
import { guessFields, readIndexes } from './protobuf-wire.ts';

/** A timestamp or a counter, which would pass for a schema id and three bytes. */
export function looksLong(bytes: Uint8Array): boolean {
  return bytes.length === 8 && bytes[0] === 0;
}

/** What the bytes alone suggest. */
export function guessReading(bytes: Uint8Array): Reading {
  if (looksLong(bytes)) {
    const long = new DataView(bytes.buffer, bytes.byteOffset).getBigInt64(0);
    return { decoded: { format: 'Long', json: String(long) } };
  }
  const prefix = guessPrefix(bytes);
  const message = prefix.start ? readIndexes(bytes.subarray(prefix.start))?.rest : bytes;
  const json = message && message.length <= MAX_DECODED_BYTES ? guessFields(message) : undefined;
  return json === undefined ? prefix : { ...prefix, decoded: { format: 'Protobuf', json, guessed: true } };
}
