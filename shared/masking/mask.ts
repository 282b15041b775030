// Masking overwrites a secret with asterisks of the same length, in a copy, so that the frame still decodes.
// An *echo* is a place where a reply, such as an error message, repeats a secret from its request.
// This file works on byte ranges, `mask-frame.ts` on whole frames. `secret-fields.ts` lists the fields to mask.
import { copyOf, toBinaryText } from '../bytes.ts';

/** Bytes [start, end). */
export type Range = [number, number];

/** An asterisk, so that a masked string is still a string. */
export const MASK_BYTE = 0x2a;
export const MASKED_TEXT = '(masked)';

/** Shorter secrets are not looked for in replies: they occur inside ordinary words, where a mask would reveal them. */
export const MIN_ECHO_LENGTH = 6;

/** Never alters `bytes`, which a socket may still be sending. */
export function maskedCopy(bytes: Uint8Array, ranges: readonly Range[]): Uint8Array {
  const copy = copyOf(bytes);
  for (const [start, end] of ranges) copy.fill(MASK_BYTE, start, end);
  return copy;
}

export function shifted(ranges: readonly Range[], by: number): Range[] {
  return ranges.map(([start, end]) => [start + by, end + by]);
}

/** The secrets in `ranges`, in the form that `findEchoes` takes. */
export function secretsAt(bytes: Uint8Array, ranges: readonly Range[]): string[] {
  return ranges
    .map(([start, end]) =>
      toBinaryText(bytes.subarray(start, end))
        .replace(/^["'\s]+/, '')
        .trimEnd(),
    )
    .map((secret) => secret.replace(/["']$/, ''))
    .filter((secret) => secret.length >= MIN_ECHO_LENGTH);
}

/** Where a reply quotes one of the secrets that it answers. */
export function findEchoes(reply: Uint8Array, secrets: readonly string[]): Range[] {
  if (secrets.length === 0) return [];
  const text = toBinaryText(reply);
  const ranges: Range[] = [];
  for (const secret of secrets) {
    for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + secret.length)) {
      ranges.push([at, at + secret.length]);
    }
  }
  return ranges;
}

/** Where bytes hold a SCRAM proof or signature, or a bearer token. */
export function findTokenText(bytes: Uint8Array): Range[] {
  const found = toBinaryText(bytes).matchAll(/(?<=,p=|(?<![a-z])v=|auth=Bearer )[\w+/.~=-]{10,}/g);
  return [...found].map(({ index, 0: token }) => [index, index + token.length]);
}

/** Whether bytes end as a PLAIN token does: NUL, a user, NUL and a password. */
export function endsLikePlainToken(bytes: Uint8Array): boolean {
  const second = bytes.lastIndexOf(0);
  const first = second > 0 ? bytes.lastIndexOf(0, second - 1) : -1;
  // In an ordinary frame, the byte after a NUL is usually the low byte of a length, and seldom printable.
  return (
    first >= 0 &&
    (bytes[first + 1] ?? 0) >= 0x20 &&
    (bytes[second + 1] ?? 0) >= 0x20 &&
    bytes.length - second > MIN_ECHO_LENGTH
  );
}
