// The bytes of a hook's channel. Each message is a big-endian uint32 length, then a kind and a payload.

/** Names the file that holds `PORT HOOK_TOKEN KAFTAP_TOKEN`. Without it, a hook does nothing. */
export const CHANNEL_VARIABLE = 'KAFTAP_HOOK';

/** In place of plaintext, `skipped` has a uint32 count of the broker's bytes: fetched records that Kaftap did not want. */
export const MESSAGE_KIND = { json: 1, clientBytes: 2, brokerBytes: 3, skipped: 4 } as const;

export const KIND_AT = 4;
export const JSON_AT = 5;
/** Plaintext comes after a uint32 connection and a float64 time. */
export const CONNECTION_AT = 5;
export const TIME_AT = 9;
export const PLAINTEXT_AT = 17;

export const MAX_PLAINTEXT_BYTES = 1024 * 1024;

function newMessage(kind: number, length: number): DataView<ArrayBuffer> {
  const view = new DataView(new ArrayBuffer(length));
  view.setUint32(0, length - KIND_AT);
  view.setUint8(KIND_AT, kind);
  return view;
}

export function jsonMessage(message: object): Uint8Array<ArrayBuffer> {
  const json = new TextEncoder().encode(JSON.stringify(message));
  const bytes = new Uint8Array(newMessage(MESSAGE_KIND.json, JSON_AT + json.length).buffer);
  bytes.set(json, JSON_AT);
  return bytes;
}

export function plaintextMessage(
  from: 'client' | 'broker',
  connection: number,
  time: number,
  plaintext: Uint8Array,
): Uint8Array<ArrayBuffer> {
  const view = newMessage(MESSAGE_KIND[`${from}Bytes`], PLAINTEXT_AT + plaintext.length);
  view.setUint32(CONNECTION_AT, connection);
  view.setFloat64(TIME_AT, time);
  const bytes = new Uint8Array(view.buffer);
  bytes.set(plaintext, PLAINTEXT_AT);
  return bytes;
}
