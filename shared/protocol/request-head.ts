// What can be read from the first bytes of a frame without decoding it. Offsets count the size prefix.
import { int16At } from '../bytes.ts';
import { API } from './api-keys.ts';
import { BadBytes, Cursor } from './cursor.ts';
import type { Layout } from './layout.ts';
import { FOUND, scanMessage } from './scan.ts';
import { findLayout } from './schemas.ts';

export const KEY_AT = 4;
export const VERSION_AT = 6;
export const REQUEST_CORRELATION_AT = 8;
export const CLIENT_ID_AT = 12;
export const RESPONSE_CORRELATION_AT = 4;
export const RESPONSE_BODY_AT = 8;

/** When text is misread as an API key or a version, it gives a number above these. */
const MAX_CONTROL_CHARACTER = 31;
const MAX_PLAUSIBLE_VERSION = 127;

export function hasPlausibleHead(bytes: Uint8Array): boolean {
  const key = int16At(bytes, KEY_AT);
  const version = int16At(bytes, VERSION_AT);
  if (bytes.length < CLIENT_ID_AT || key < 0 || version < 0) return false;
  return key <= MAX_CONTROL_CHARACTER || version <= MAX_PLAUSIBLE_VERSION;
}

/** Whether the frame starts as a request whose layout we know. */
export function hasKnownHead(bytes: Uint8Array): boolean {
  return (
    bytes.length >= CLIENT_ID_AT &&
    !!findLayout(int16At(bytes, KEY_AT), int16At(bytes, VERSION_AT), 'request')
  );
}

/** Where the client id ends; -1 if the frame does not start with a request header. */
export function headerEnd(bytes: Uint8Array): number {
  if (!hasPlausibleHead(bytes)) return -1;
  if (int16At(bytes, KEY_AT) === API.ControlledShutdown && int16At(bytes, VERSION_AT) === 0)
    return CLIENT_ID_AT;
  const length = int16At(bytes, CLIENT_ID_AT);
  const end = CLIENT_ID_AT + 2 + Math.max(0, length);
  return length >= -1 && end <= bytes.length ? end : -1;
}

/** Whether the frame parses whole as a known request. No SASL token does. */
export function isRequest(bytes: Uint8Array): boolean {
  const layout =
    headerEnd(bytes) > 0 && findLayout(int16At(bytes, KEY_AT), int16At(bytes, VERSION_AT), 'request');
  return !!layout && !(scanMessage(bytes, layout) & FOUND.malformed);
}

/** Whether a Produce request has `acks=0`. `start` is the end of its client id. */
export function expectsNoResponse(bytes: Uint8Array, layout: Layout, start: number): boolean {
  const cursor = new Cursor(bytes, start);
  try {
    for (let tags = layout.header.flexible ? cursor.unsignedVarint() : 0; tags > 0; tags--) {
      cursor.unsignedVarint();
      cursor.skip(cursor.unsignedVarint());
    }
    const first = layout.body.fields[0];
    if (first?.name === 'TransactionalId') cursor.skip(Math.max(0, cursor.length(first.compact, true)));
    return cursor.int16() === 0;
  } catch (error) {
    if (error instanceof BadBytes) return false;
    throw error;
  }
}
