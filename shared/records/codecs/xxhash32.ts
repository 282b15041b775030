const [PRIME_1, PRIME_2, PRIME_3, PRIME_4, PRIME_5] = [
  0x9e3779b1, 0x85ebca77, 0xc2b2ae3d, 0x27d4eb2f, 0x165667b1,
];

function rotate(value: number, bits: number): number {
  return (value << bits) | (value >>> (32 - bits));
}

/** XXH32 with seed 0, the checksum of LZ4 frames. */
export function xxhash32(bytes: Uint8Array): number {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let at = 0;
  const mix = (state: number, inner: number, bits: number, outer: number): number => {
    at += 4;
    return Math.imul(rotate((state + Math.imul(view.getInt32(at - 4, true), inner)) | 0, bits), outer);
  };
  let hash = PRIME_5;
  if (bytes.length >= 16) {
    let [a, b, c, d] = [PRIME_1 + PRIME_2, PRIME_2, 0, -PRIME_1];
    while (at + 16 <= bytes.length) {
      a = mix(a, PRIME_2, 13, PRIME_1);
      b = mix(b, PRIME_2, 13, PRIME_1);
      c = mix(c, PRIME_2, 13, PRIME_1);
      d = mix(d, PRIME_2, 13, PRIME_1);
    }
    hash = rotate(a, 1) + rotate(b, 7) + rotate(c, 12) + rotate(d, 18);
  }
  hash += bytes.length;
  while (at + 4 <= bytes.length) hash = mix(hash, PRIME_3, 17, PRIME_4);
  for (const byte of bytes.subarray(at))
    hash = Math.imul(rotate((hash + Math.imul(byte, PRIME_5)) | 0, 11), PRIME_1);
  hash = Math.imul(hash ^ (hash >>> 15), PRIME_2);
  hash = Math.imul(hash ^ (hash >>> 13), PRIME_3);
  return (hash ^ (hash >>> 16)) >>> 0;
}
