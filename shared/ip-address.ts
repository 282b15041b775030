import ipaddr from 'ipaddr.js';

export function formatIp(bytes: Uint8Array): string {
  return ipaddr.fromByteArray([...bytes]).toString();
}

/** Undefined for a host name. An IPv4 address inside an IPv6 one gives its four bytes. */
export function parseIp(host: string): Uint8Array | undefined {
  // The library would also take a bare number such as "7" for an IPv4 address.
  if (!ipaddr.IPv4.isValidFourPartDecimal(host) && !ipaddr.IPv6.isValid(host)) return undefined;
  return Uint8Array.from(ipaddr.process(host).toByteArray());
}
