import { int32At } from '../bytes.ts';
import { API } from './api-keys.ts';
import type { Layout } from './layout.ts';
import { readMessage } from './reader.ts';
import { RESPONSE_BODY_AT } from './request-head.ts';
import { asNumber } from './value.ts';

const FIELD = 'ThrottleTimeMs';

/** Whether the bytes show a throttle time of 0 where most responses have it: first, or last before the tags. */
function isPlainlyZero(bytes: Uint8Array, { header, body }: Layout): boolean {
  const { fields, flexible } = body;
  if (fields[0]?.name === FIELD) {
    const untagged = !header.flexible || bytes[RESPONSE_BODY_AT] === 0;
    return untagged && int32At(bytes, RESPONSE_BODY_AT + Number(header.flexible)) === 0;
  }
  if (fields[fields.length - 1]?.name !== FIELD) return !fields.some(({ name }) => name === FIELD);
  return bytes[bytes.length - 1] === 0 && int32At(bytes, bytes.length - 4 - Number(flexible)) === 0;
}

/** The milliseconds for which a response tells its client to wait. Only a throttled response is decoded. */
export function throttleTimeOf(bytes: Uint8Array, layout: Layout): number {
  // ApiVersions has the field before its tags. Every connection asks it, and a broker throttles its later requests too.
  if (layout.apiKey === API.ApiVersions || isPlainlyZero(bytes, layout)) return 0;
  return Math.max(0, asNumber(readMessage(bytes, layout).body[FIELD]) ?? 0);
}
