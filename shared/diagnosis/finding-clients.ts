import { counted } from '../format.ts';
import type { Finding } from './findings.ts';

const NAMED_CLIENTS = 5;

/** "client billing", or "1,100 clients (a, b, c, d, e and 1,095 more)". */
export function clientsInWords(
  { clients, clientCount }: Finding,
  quote: (name: string) => string = String,
): string {
  const names = clients.slice(0, NAMED_CLIENTS).map((name) => quote(name));
  if (clientCount === 1) return `client ${names[0]}`;
  const rest =
    clientCount > names.length ? ` and ${counted(clientCount - names.length, 'more', 'more')}` : '';
  return `${counted(clientCount, 'client')} (${names.join(', ')}${rest})`;
}
