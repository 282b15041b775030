import { once } from 'node:events';
import { createServer, type Server, type Socket } from 'node:net';
import { networkInterfaces } from 'node:os';
import { type Address, formatAddress, isLoopback, isWildcard } from '../../shared/address.ts';
import { UserError } from '../../shared/user-error.ts';
import { errorCode, errorReason } from '../system-error.ts';

const BACKLOG = 4096;
/** How often to pick another free port when IPv6 loopback has the first one taken. */
const FREE_PORT_ATTEMPTS = 10;

type Accept = (socket: Socket) => void;

function isLocalAddress(ip: string): boolean {
  const interfaces = Object.values(networkInterfaces()).flat();
  return isLoopback(ip) || interfaces.some((entry) => entry?.address === ip);
}

/** One end of a socket, with an IPv4 address in its usual form even on an IPv6 listener. */
export function socketAddress(host: string | undefined, port: number | undefined): Address {
  return { host: host?.replace(/^::ffff:(?=\d+\.)/, '') ?? 'unknown', port: port ?? 0 };
}

/** All of the proxy's listening sockets, which share one host. */
export class Listeners {
  private readonly host: string;
  private readonly servers: Server[] = [];
  /** The address of each server, in the same order. */
  private readonly bound: Address[] = [];
  private readonly onError: (error: Error) => void;
  private closed = false;

  /** `onError` hears of connections that could not be accepted. */
  constructor(host: string, onError: (error: Error) => void) {
    this.host = host;
    this.onError = onError;
  }

  /** Listens on `port`, or on a free one for 0, and returns it. Rejects with the system's error. */
  async open(port: number, accept: Accept): Promise<number> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.openOnEachFamily(port, accept);
      } catch (error) {
        if (port !== 0 || attempt === FREE_PORT_ATTEMPTS || errorCode(error) !== 'EADDRINUSE') throw error;
      }
    }
  }

  /** Whether dialling this IP address and port would reach Kaftap itself. */
  includes({ host, port }: Address): boolean {
    return this.bound.some(
      (own) =>
        own.port === port &&
        (own.host === host ||
          (isWildcard(own.host) && isLocalAddress(host)) ||
          (isWildcard(host) && isLoopback(own.host))),
    );
  }

  /** Frees the ports while `action` runs, and takes them again if it fails. Open connections are left alone. */
  async lend<Result>(action: () => Promise<Result>): Promise<Result> {
    const lent = this.servers.map((server, at) => ({ server: server.close(), address: this.bound[at] }));
    try {
      return await action();
    } catch (error) {
      // `onError` hears of a port that another program has taken meanwhile.
      await Promise.allSettled(
        lent.map(({ server, address }) => once(server.listen({ ...address, backlog: BACKLOG }), 'listening')),
      );
      throw error;
    }
  }

  close(): void {
    this.closed = true;
    for (const server of this.servers.splice(0)) server.close();
  }

  // Clients disagree on whether "localhost" is 127.0.0.1 or ::1, so it means both.
  private async openOnEachFamily(port: number, accept: Accept): Promise<number> {
    const both = this.host === 'localhost';
    const first = await this.bind(both ? '127.0.0.1' : this.host, port, accept);
    const opened = [first];
    try {
      if (both) opened.push(await this.bind('::1', first.address.port, accept));
    } catch (error) {
      // Any other failure means that this machine has no IPv6.
      if (errorCode(error) === 'EADDRINUSE') {
        first.server.close();
        throw error;
      }
    }
    this.servers.push(...opened.map(({ server }) => server));
    this.bound.push(...opened.map(({ address }) => address));
    if (this.closed) this.close();
    return first.address.port;
  }

  private async bind(
    host: string,
    port: number,
    accept: Accept,
  ): Promise<{ server: Server; address: Address }> {
    const server = createServer({ allowHalfOpen: true, noDelay: true }, accept);
    await once(server.listen({ host, port, backlog: BACKLOG }), 'listening');
    server.on('error', this.onError);
    const bound = server.address();
    if (!bound || typeof bound === 'string') throw new Error('A TCP server has no TCP address');
    return { server, address: { host: bound.address, port: bound.port } };
  }
}

const LISTEN_FAILURES: Record<string, string> = {
  EADDRINUSE: 'the port is in use. Stop what holds it, or listen on another',
  EACCES: 'permission denied. Use a port above 1023',
  EADDRNOTAVAIL: 'it is not an address of this machine',
  ENOTFOUND: 'the host name is unknown',
  EAI_AGAIN: 'the host name could not be looked up',
};

export function listenError(error: unknown, address: Address): UserError {
  const reason = LISTEN_FAILURES[errorCode(error) ?? ''] ?? errorReason(error);
  return new UserError(`Cannot listen on ${formatAddress(address)}: ${reason}`, 'listen');
}
