import { formatAddress, hostOf, isWildcard, unquoted } from '../address.ts';
import type { ProxySetup } from './status.ts';

const isName = (host: string): boolean => !/^[\d.]+$|:/.test(host);

/** What a client's `bootstrap.servers` should be. Its host matters to Kerberos and to a certificate's names. */
export function clientAddress({ listen, targets, options }: ProxySetup): string {
  const [host, port] = [hostOf(listen), Number(listen.split(':').at(-1))];
  const kept = options.keepHosts ? targets.map(hostOf).find(isName) : undefined;
  const advertised = unquoted(options.advertiseHost ?? '').replace(/[[\]]/g, '');
  return formatAddress({ host: kept ?? (advertised || (isWildcard(host) ? 'localhost' : host)), port });
}
