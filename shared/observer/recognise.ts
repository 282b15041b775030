// Tells Kafka from other traffic, and the start of a frame from the middle of one.

import { int16At, int32At, toBinaryText } from '../bytes.ts';
import { MAX_SOUGHT_FRAME_BYTES } from '../limits.ts';
import type { Layout } from '../protocol/layout.ts';
import { readMessage, SIZE_PREFIX } from '../protocol/reader.ts';
import { CLIENT_ID_AT, hasPlausibleHead, KEY_AT, VERSION_AT } from '../protocol/request-head.ts';
import { FOUND, scanMessage } from '../protocol/scan.ts';
import { findApi, findLayout } from '../protocol/schemas.ts';
import { isKerberosToken } from '../sasl/gssapi.ts';
import { isTlsRecord } from '../tls/observer.ts';

export const REQUEST_HEAD_BYTES = CLIENT_ID_AT + 2;
/** librdkafka leaves a few spare bytes after some requests. */
const MAX_TRAILING_BYTES = 8;
const TLS_HANDSHAKE = 22;
/** The protocols that a web client offers in its ClientHello (ALPN). Kafka clients offer none. */
const WEB_PROTOCOLS = ['\x08http/1.1', '\x00\x03\x02h2', '\x08grpc-exp'];

export function frameSizeAt(bytes: Uint8Array, at: number): number {
  return int32At(bytes, at) + SIZE_PREFIX;
}

/** The layout of the request that may start at `at`. */
export function requestLayoutAt(bytes: Uint8Array, at: number): Layout | undefined {
  const layout = findLayout(int16At(bytes, at + KEY_AT), int16At(bytes, at + VERSION_AT), 'request');
  const idLength = int16At(bytes, at + CLIENT_ID_AT);
  if (!layout || idLength < -1 || REQUEST_HEAD_BYTES + idLength > frameSizeAt(bytes, at)) return undefined;
  // A size and then zeros, which much binary data has, would read as Produce v0.
  return layout.apiKey === 0 && layout.version === 0 && idLength <= 0 ? undefined : layout;
}

/** Whether a request has a client id that is text, as far as the bytes go. */
export function namesClient(frame: Uint8Array): boolean {
  const length = int16At(frame, CLIENT_ID_AT);
  const id = frame.subarray(REQUEST_HEAD_BYTES, REQUEST_HEAD_BYTES + Math.max(0, length));
  return id.length > 0 && id.every((byte) => byte >= 0x20 && byte < 0x7f);
}

/** Whether the layout accounts for the whole frame. */
export function isSound(frame: Uint8Array, layout: Layout): boolean {
  const found = scanMessage(frame, layout);
  if (found & FOUND.malformed) return false;
  if (!(found & FOUND.trailing)) return true;
  const excused = layout.direction === 'request' && namesClient(frame);
  return excused && readMessage(frame, layout).trailing.length <= MAX_TRAILING_BYTES;
}

export function isClientHello(bytes: Uint8Array): boolean {
  return isTlsRecord(bytes) && bytes[0] === TLS_HANDSHAKE && bytes[5] === 1;
}

/** What a client's first bytes say of its connection. With `last`, no more will follow them. */
export function judgeOpening(bytes: Uint8Array, last: boolean): 'kafka' | 'tls' | 'other' | 'undecided' {
  const wait = last ? 'other' : 'undecided';
  if (bytes.length < REQUEST_HEAD_BYTES) return wait;
  if (isClientHello(bytes)) {
    const end = 5 + (int16At(bytes, 3) & 0xffff);
    if (bytes.length < end && !last) return 'undecided';
    const hello = toBinaryText(bytes.subarray(0, end));
    return WEB_PROTOCOLS.some((name) => hello.includes(name)) ? 'other' : 'tls';
  }
  const size = frameSizeAt(bytes, 0);
  if (size < REQUEST_HEAD_BYTES || size > MAX_SOUGHT_FRAME_BYTES) return 'other';
  const idEnd = REQUEST_HEAD_BYTES + int16At(bytes, CLIENT_ID_AT);
  const hasHeader = hasPlausibleHead(bytes) && findApi(int16At(bytes, KEY_AT)) && idEnd <= size;
  if (hasHeader && (idEnd <= bytes.length || last) && namesClient(bytes)) return 'kafka';
  if (!hasHeader && bytes[SIZE_PREFIX] !== 0x60) return 'other';
  if (bytes.length < size) return wait;
  const frame = bytes.subarray(0, size);
  const layout = requestLayoutAt(frame, 0);
  return (layout ? isSound(frame, layout) : isKerberosToken(frame.subarray(SIZE_PREFIX))) ? 'kafka' : 'other';
}
