import { formatAddress, hostOf, isHostName, isWildcard, portOf, unquoted } from '../address.ts';
import type { ProxySetup } from '../options/proxy-options.ts';

/** What a client's `bootstrap.servers` should be. Its host matters to Kerberos and to a certificate's names. */
export function clientAddress({ listen, targets, options }: ProxySetup): string {
  const [host, port] = [hostOf(listen), portOf(listen)];
  const kept = options.keepHosts ? targets.map(hostOf).find(isHostName) : undefined;
  const advertised = unquoted(options.advertiseHost ?? '').replace(/[[\]]/g, '');
  return formatAddress({ host: kept ?? (advertised || (isWildcard(host) ? 'localhost' : host)), port });
}
