// The web front: serves the desktop app's page over HTTP, and its API over a WebSocket. `gate.ts` decides who may
// connect. A *tab* is one page's socket, and all tabs share one engine. A *transfer* is an upload or a download,
// which takes the place of a file dialog.

import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import { type Address, formatAddress, isWildcard } from '../../shared/address.ts';
import { SOCKET_PATH } from '../../shared/api/browser.ts';
import { serveWindow } from '../../shared/api/serve-window.ts';
import { MAX_CALL_BYTES } from '../../shared/limits.ts';
import { readPageFiles } from '../page-files.ts';
import { Listeners, listenError } from '../proxy/listeners.ts';
import { errorCode, fileError } from '../system-error.ts';
import { Gate } from './gate.ts';
import { type WebEngine, webHost } from './host.ts';
import { KeptCaptures } from './kept-captures.ts';
import { reply } from './reply.ts';
import { Tab } from './tab.ts';
import { Transfers } from './transfers.ts';

const DEFAULT_ADDRESS: Address = { host: 'localhost', port: 19080 };

const PRIVATE = new Map([
  ['cache-control', 'no-store'],
  ['referrer-policy', 'no-referrer'],
  ['x-content-type-options', 'nosniff'],
  ['cross-origin-resource-policy', 'same-origin'],
  ['cross-origin-opener-policy', 'same-origin'],
]);

export interface WebOptions {
  engine: WebEngine;
  /** The folder of the built window. */
  page: URL;
  /** Without it, the default port is used, or a free one if that is taken. */
  listen?: Address;
}

export interface WebFront {
  /** Holds the token. */
  url: string;
  /** What would be lost on `close`, as sentences for a warning. */
  losses(): string[];
  /** Ends every connection, and removes the uploads and kept captures. The engine is left to its owner. */
  close(): Promise<void>;
}

export async function serveWeb({ engine, page, listen }: WebOptions): Promise<WebFront> {
  const address = listen ?? DEFAULT_ADDRESS;
  const files = await readPageFiles(page);
  const folder = await mkdtemp(join(tmpdir(), 'kaftap-web-')).catch((error) => {
    throw fileError(error, 'write to', tmpdir());
  });
  const gate = new Gate(address.host);
  const transfers = new Transfers(folder);
  const kept = new KeptCaptures();
  const hostFor = webHost(engine, transfers, kept);
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_CALL_BYTES });
  const run = randomUUID();

  function answer(request: IncomingMessage, response: ServerResponse): void {
    response.setHeaders(PRIVATE);
    const admission = gate.admit(request);
    if (admission.kind === 'refused') {
      reply(response, 403, admission.reason);
    } else if (admission.url.pathname === SOCKET_PATH) {
      // A browser hides why a WebSocket failed, so the page asks here whether its token is good.
      response.writeHead(admission.hasToken ? 204 : 401).end();
    } else {
      const { url } = admission;
      const file = files.get(url.pathname === '/' ? '/index.html' : url.pathname);
      if (file) response.writeHead(200, file.headers).end(file.body);
      else if (!transfers.answer({ request, response, url })) reply(response, 404, 'There is no such page.');
    }
  }

  function upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    const admission = gate.admit(request);
    if (admission.kind === 'admitted' && admission.hasToken && admission.url.pathname === SOCKET_PATH) {
      sockets.handleUpgrade(request, socket, head, (webSocket) => {
        const tab = new Tab(webSocket);
        tab.post({ order: 'hello', run });
        serveWindow(tab, engine, hostFor(tab));
      });
    } else {
      const status = admission.kind === 'refused' ? 403 : admission.hasToken ? 404 : 401;
      socket.on('error', () => socket.destroy());
      socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\n\r\n`, () =>
        socket.destroy(),
      );
    }
  }

  const http = createServer(answer).on('upgrade', upgrade);
  const listeners = new Listeners(address.host, console.error);
  const connections = new Set<Socket>();
  function accept(socket: Socket): void {
    connections.add(socket.once('close', () => connections.delete(socket)));
    http.emit('connection', socket);
  }

  async function close(): Promise<void> {
    listeners.close();
    for (const socket of connections) socket.destroy();
    await rm(folder, { recursive: true, force: true });
  }

  const port = await listeners
    .open(address.port, accept)
    .catch((error) =>
      !listen && errorCode(error) === 'EADDRINUSE' ? listeners.open(0, accept) : Promise.reject(error),
    )
    .catch(async (error) => {
      await close();
      throw listenError(error, address);
    });
  const host = isWildcard(address.host) ? 'localhost' : address.host;
  return {
    url: `http://${formatAddress({ host, port })}/?token=${gate.token}`,
    losses: () => kept.losses(),
    close,
  };
}
