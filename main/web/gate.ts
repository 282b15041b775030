// Decides who may talk to the web front. Every request and socket passes here before it is routed.
// The page's own files hold nothing of the user's and need no token. The socket needs it, and a transfer needs
// a one-time address that only the socket gives out. There is no cookie: a browser would send it to every port.
import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { hostOf, isLoopback } from '../../shared/address.ts';
import { isToken, newToken } from '../token.ts';

export type Admission =
  { kind: 'admitted'; url: URL; hasToken: boolean } | { kind: 'refused'; reason: string };

export class Gate {
  readonly token = newToken();
  private readonly listenHost: string;

  constructor(listenHost: string) {
    this.listenHost = listenHost;
  }

  admit({ headers, url: path = '' }: Pick<IncomingMessage, 'headers' | 'url'>): Admission {
    const address = `http://${headers.host}${path}`;
    const url = path.startsWith('/') && URL.canParse(address) ? new URL(address) : null;
    if (!url || !this.answersTo(hostOf(url.hostname))) {
      return { kind: 'refused', reason: 'Kaftap does not answer to this name. Use localhost.' };
    }
    // Behind a tunnel the port is not ours, but it is the same in Origin and Host.
    if (headers.origin !== undefined && headers.origin !== url.origin) {
      return { kind: 'refused', reason: 'Kaftap answers only its own page.' };
    }
    return { kind: 'admitted', url, hasToken: isToken(url.searchParams.get('token') ?? '', this.token) };
  }

  /** DNS rebinding needs a name, so beyond loopback any plain IP address will do. */
  private answersTo(host: string): boolean {
    return isLoopback(host) || host === this.listenHost || (!isLoopback(this.listenHost) && isIP(host) !== 0);
  }
}
