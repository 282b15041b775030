// `#encodings` in a window.

declare global {
  interface Uint8Array<TArrayBuffer extends ArrayBufferLike> {
    /** Node 20 has neither of these: use them in this file only. */
    toHex(): string;
    toBase64(options: { alphabet: 'base64url'; omitPadding: boolean }): string;
  }
}

export function toHex(bytes: Uint8Array): string {
  return bytes.toHex();
}

export function toBase64Url(bytes: Uint8Array): string {
  return bytes.toBase64({ alphabet: 'base64url', omitPadding: true });
}
