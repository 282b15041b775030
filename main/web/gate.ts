// Decides who may talk to the web front. Every request and socket passes here before it is routed.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { hostOf, isLoopback } from '../../shared/address.ts';

export type Admission =
  | { kind: 'admitted'; url: URL }
  /** The token came in the address, and is exchanged for this cookie. */
  | { kind: 'first-visit'; cookie: string }
  | { kind: 'refused'; status: 401 | 403; reason: string };

const NO_TOKEN = 'Kaftap needs its token. Open the whole address that it printed, with ?token=… at its end.';

export class Gate {
  readonly token = randomBytes(24).toString('hex');
  private readonly listenHost: string;

  constructor(listenHost: string) {
    this.listenHost = listenHost;
  }

  admit({ headers, url: path = '' }: Pick<IncomingMessage, 'headers' | 'url'>): Admission {
    const address = `http://${headers.host}${path}`;
    const url = path.startsWith('/') && URL.canParse(address) ? new URL(address) : null;
    if (!url || !this.answersTo(hostOf(url.hostname))) {
      return { kind: 'refused', status: 403, reason: 'Kaftap does not answer to this name. Use localhost.' };
    }
    // Behind a tunnel the port is not ours, but it is the same in Origin and Host.
    if (headers.origin !== undefined && headers.origin !== url.origin) {
      return { kind: 'refused', status: 403, reason: 'Kaftap answers only its own page.' };
    }
    // Browsers share cookies among ports, and two Kaftaps may be open at once.
    const name = `kaftap-${url.port}`;
    if (this.isToken(url.searchParams.get('token'))) {
      return { kind: 'first-visit', cookie: `${name}=${this.token}; Path=/; HttpOnly; SameSite=Lax` };
    }
    const cookie = headers.cookie?.split(/;\s*/).find((pair) => pair.startsWith(`${name}=`));
    if (this.isToken(cookie?.slice(name.length + 1))) return { kind: 'admitted', url };
    return { kind: 'refused', status: 401, reason: NO_TOKEN };
  }

  /** DNS rebinding needs a name, so beyond loopback any plain IP address will do. */
  private answersTo(host: string): boolean {
    return isLoopback(host) || host === this.listenHost || (!isLoopback(this.listenHost) && isIP(host) !== 0);
  }

  private isToken(given: string | null | undefined): boolean {
    const bytes = Buffer.from(given ?? '');
    return bytes.length === this.token.length && timingSafeEqual(bytes, Buffer.from(this.token));
  }
}
