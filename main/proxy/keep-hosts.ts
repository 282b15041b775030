// With --keep-hosts, the hosts file sends brokers' names to Kaftap. Kaftap itself must look past it.
import type { LookupAddress } from 'node:dns';
import dns from 'node:dns/promises';
import { isIP } from 'node:net';
import { type Address, isLoopback, isWildcard } from '../../shared/address.ts';
import type { Lookup } from './dial.ts';

/** An IP address cannot be redirected by a hosts file, so it is rewritten as usual. */
export function canKeep(host: string): boolean {
  return isIP(host) === 0;
}

/** Asks the DNS servers themselves. Some serve the hosts file too, so a loopback answer is ignored. */
async function lookupPastHostsFile(host: string): Promise<LookupAddress[]> {
  if (!canKeep(host) || isLoopback(host)) return dns.lookup(host, { all: true });
  const answers = await Promise.allSettled([dns.resolve4(host), dns.resolve6(host)]);
  const addresses = answers
    .flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []))
    .filter((address) => !isLoopback(address));
  if (addresses.length === 0) throw Object.assign(new Error(), { code: 'NOT_IN_DNS' });
  return addresses.map((address) => ({ address, family: isIP(address) }));
}

/** A host that a route names is the user's own choice, and is looked up as usual. */
export function lookupFor(broker: Address, routed: Address, keepHosts: boolean): Lookup | undefined {
  return keepHosts && routed.host.toLowerCase() === broker.host.toLowerCase()
    ? lookupPastHostsFile
    : undefined;
}

/** The advice for those of `hosts` that would not lead a client on this machine to Kaftap's `listen`. */
export async function hostsFileAdvice(
  hosts: string[],
  listen: Address,
  isOwn: (address: Address) => boolean,
): Promise<string | undefined> {
  const astray: string[] = [];
  for (const host of new Set(hosts.filter(canKeep))) {
    const found = await dns.lookup(host, { all: true }).catch(() => []);
    if (!found.some(({ address }) => isOwn({ host: address, port: listen.port }))) astray.push(host);
  }
  if (astray.length === 0) return undefined;
  const ip = isIP(listen.host) && !isWildcard(listen.host) ? listen.host : '127.0.0.1';
  return `Host names are kept, but on this machine they do not lead to Kaftap. Add this line to the client's hosts file: ${ip} ${astray.join(' ')}`;
}
