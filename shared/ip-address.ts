import { int16At } from './bytes.ts';

export function formatIp(bytes: Uint8Array): string {
  if (bytes.length !== 16) return bytes.join('.');
  const groups = Array.from({ length: 8 }, (_, index) => (int16At(bytes, index * 2) & 0xffff).toString(16));
  return new URL(`http://[${groups.join(':')}]`).hostname.slice(1, -1);
}

/** Undefined for a host name. */
export function parseIp(host: string): Uint8Array | undefined {
  const ipv4 = /^(?:::ffff:)?(\d{1,3}(?:\.\d{1,3}){3})$/i.exec(host)?.[1];
  if (ipv4) return Uint8Array.from(ipv4.split('.'), Number);
  if (!/^[\da-f:]+$/i.test(host) || !URL.canParse(`http://[${host}]`)) return undefined;
  const [left = [], right = []] = host.split('::').map((half) => half.split(':').filter(Boolean));
  const groups = [...left, ...Array<string>(8 - left.length - right.length).fill('0'), ...right];
  return Uint8Array.from(
    groups.map((group) => Number.parseInt(group, 16)).flatMap((word) => [word >> 8, word]),
  );
}
