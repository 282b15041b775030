// `#encodings` outside a window. Node 20 has these conversions only on Buffer.

function view({ buffer, byteOffset, length }: Uint8Array): Buffer {
  return Buffer.from(buffer, byteOffset, length);
}

export function toHex(bytes: Uint8Array): string {
  return view(bytes).toString('hex');
}

export function toBase64Url(bytes: Uint8Array): string {
  return view(bytes).toString('base64url');
}
