/** One ASN.1 DER element with a one-byte tag, which is all that Kerberos tokens and key stores need. */
export interface DerElement {
  tag: number;
  content: Uint8Array;
  /** What follows the element. */
  rest: Uint8Array;
}

export function readDer(bytes: Uint8Array | undefined): DerElement | undefined {
  const [tag, first] = bytes ?? [];
  if (!bytes || tag === undefined || first === undefined) return undefined;
  const start = first < 0x80 ? 2 : 2 + (first & 0x7f);
  const end = start + (first < 0x80 ? first : derNumber(bytes.subarray(2, start)));
  if (end > bytes.length) return undefined;
  return { tag, content: bytes.subarray(start, end), rest: bytes.subarray(end) };
}

export function derChildren(parent: DerElement | undefined): DerElement[] {
  const children: DerElement[] = [];
  for (let child = readDer(parent?.content); child; child = readDer(child.rest)) children.push(child);
  return children;
}

export function derNumber(content: Uint8Array): number {
  return content.reduce((value, byte) => value * 256 + byte, 0);
}
