// What passes between `kaftap web` and its page, beside the calls that every front answers.
import { parse, stringify } from 'devalue';
import { fromBinaryText, toBinaryText } from '../bytes.ts';

export const SOCKET_PATH = '/socket';

/** How often the server shows that it is there. */
export const HEARTBEAT_MS = 1500;

/** Asks the page for what only a browser can do. */
export type BrowserOrder =
  /** Comes first on every socket. A page that meets another `run` is stale, and loads itself again. */
  | { order: 'hello'; run: string }
  | { order: 'heartbeat' }
  /** Lets the user pick a file, then PUTs it to `url`, or DELETEs `url` when they cancel. */
  | { order: 'upload'; url: string }
  | { order: 'download'; url: string }
  | { order: 'copy'; text: string };

export function isOrder(message: unknown): message is BrowserOrder {
  return typeof message === 'object' && message !== null && 'order' in message;
}

/** Keeps what JSON would lose: bytes, undefined and errors. An error travels without its stack. */
export function encodeMessage(message: unknown): string {
  return stringify(message, {
    Bytes: (value) => value instanceof Uint8Array && [btoa(toBinaryText(value))],
    Failure: (value) => value instanceof Error && [value.message],
  });
}

export function decodeMessage(text: string): unknown {
  return parse(text, {
    Bytes: ([base64]) => fromBinaryText(atob(base64)),
    Failure: ([message]) => new Error(message),
  });
}
