// Puts a watcher on each socket that the program dials.
import { Socket } from 'node:net';
import tls from 'node:tls';
import type { Address } from '../../shared/address.ts';
import type { Channel } from './channel.ts';
import { callingLibrary } from './recognise.ts';
import { WatchedSocket } from './watched-socket.ts';

/** `connect` takes options, or a port and a host. Node's own callers wrap its arguments in an array. */
function dialledBy(args: unknown[]): Address | undefined {
  const [first, second] = args.flat();
  const options = typeof first === 'object' && first ? first : { port: first, host: second };
  if ('path' in options && options.path) return undefined;
  const port = 'port' in options ? Number(options.port) : Number.NaN;
  const host = 'host' in options && typeof options.host === 'string' ? options.host : '';
  return Number.isInteger(port) ? { host: host || 'localhost', port } : undefined;
}

function isOptions(value: unknown): value is tls.ConnectionOptions {
  return typeof value === 'object' && value !== null;
}

export function watchSockets(channel: Channel): void {
  const watchers = new WeakMap<object, WatchedSocket>();
  const watch = (socket: Socket, address: Address): WatchedSocket => {
    const watcher = new WatchedSocket(socket, channel, address, callingLibrary());
    watchers.set(socket, watcher);
    watcher.watch();
    return watcher;
  };

  const dial = Socket.prototype.connect;
  Socket.prototype.connect = function connect(this: Socket, ...args: unknown[]): Socket {
    // The dial comes first, as it puts back the socket's own `write`. Its outcome is never synchronous.
    const socket: Socket = Reflect.apply(dial, this, args);
    try {
      const address = !channel.closed && dialledBy(args);
      if (address) watch(this, address);
    } catch {
      // The dial goes on unwatched.
    }
    return socket;
  };

  // TLS over a socket of the program's own, such as a tunnel through a proxy, dials nothing.
  const startTls = tls.connect;
  tls.connect = function connect(...args: unknown[]): tls.TLSSocket {
    const secure: tls.TLSSocket = Reflect.apply(startTls, tls, args);
    try {
      const options = args.find(isOptions);
      const { socket, servername, host, port } = options ?? {};
      if (!(socket instanceof Socket) || channel.closed || watchers.get(socket)?.moveTo(secure))
        return secure;
      const address = {
        host: servername ?? host ?? socket.remoteAddress ?? '',
        port: port ?? socket.remotePort ?? 0,
      };
      const watcher = watch(secure, address);
      if (!socket.connecting) watcher.connected();
    } catch {
      // The session goes on unwatched.
    }
    return secure;
  };
}
