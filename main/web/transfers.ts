// Uploads and downloads stand in for the desktop's file dialogs. The server makes every path, in a folder of
// its own, and each transfer has an address that works once.
import { randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdtemp, rm, stat } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { dirname, join, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Outcome } from '../../shared/api/engine.ts';
import { formatBytes } from '../../shared/format.ts';
import { errorReason } from '../system-error.ts';
import { reply } from './reply.ts';
import type { Tab } from './tab.ts';

type Refusal = Extract<Outcome, { ok: false }>;

interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  url: URL;
}

/** Characters of up to 4 bytes each, where a file system allows 255 bytes. */
const MAX_NAME_LENGTH = 60;

/** The name is only for show, so whatever a file system could misread is replaced. */
function harmlessName(name: string): string {
  const kept = [...name].slice(-MAX_NAME_LENGTH).join('');
  return kept.replace(/[^\p{L}\p{M}\p{N} ()+,.=@_-]|[. ]$/gu, '_') || 'upload';
}

function refusal(message: string): Refusal {
  return { ok: false, message };
}

/** The user knows a file by its name, not by where the server put it. */
function withoutFolder<Result extends { ok: true }>(
  result: Result | Refusal,
  path: string,
): Result | Refusal {
  return result.ok ? result : { ...result, message: result.message.replaceAll(dirname(path) + sep, '') };
}

/** Windows may keep the folder of a file that is open. It then goes at the end of the run. */
export async function removeTransfer(path: string): Promise<void> {
  await rm(dirname(path), { recursive: true, force: true }).catch(() => {});
}

export class Transfers {
  private readonly folder: string;
  private readonly awaited = new Map<string, (exchange: Exchange | null) => void>();

  /** Whoever made `folder` removes it. */
  constructor(folder: string) {
    this.folder = folder;
  }

  /**
   * Has the user pick a file, and passes its copy to `use`. Null when they cancel. The copy may hold
   * secrets, so it is removed once `use` has opened it.
   */
  async upload<Result extends { ok: true }>(
    tab: Tab,
    maxBytes: number,
    use: (path: string) => Promise<Result | Refusal>,
  ): Promise<Result | Refusal | null> {
    const exchange = await this.order(tab, 'upload');
    if (!exchange) return null;
    const { request, response, url } = exchange;
    if (request.method !== 'PUT') {
      response.end();
      return null;
    }
    const name = harmlessName(url.searchParams.get('name') ?? '');
    if (!(Number(request.headers['content-length']) <= maxBytes)) {
      const message = `${name} is too large: this upload takes ${formatBytes(maxBytes)} at most`;
      reply(response.setHeader('connection', 'close'), 413, message);
      return refusal(message);
    }
    let path: string | undefined;
    try {
      path = await this.newPath(name);
      await pipeline(request, createWriteStream(path, { flags: 'wx', mode: 0o600 }));
    } catch (error) {
      if (path) await removeTransfer(path);
      return refusal(`The upload of ${name} failed: ${errorReason(error)}`);
    } finally {
      response.end();
    }
    try {
      return withoutFolder(await use(path), path);
    } finally {
      await removeTransfer(path);
    }
  }

  /**
   * Has `write` make a file, and resolves once the browser has taken all of it. With `keep`, the file
   * is passed on as soon as it is written, and is not removed.
   */
  async download(
    tab: Tab,
    wanted: string,
    write: (path: string) => Promise<Outcome>,
    keep?: (path: string) => void,
  ): Promise<Outcome> {
    const name = harmlessName(wanted);
    const path = await this.newPath(name);
    let kept = false;
    try {
      const written = withoutFolder(await write(path), path);
      if (!written.ok) return written;
      keep?.(path);
      kept = keep !== undefined;
      const exchange = await this.order(tab, 'download');
      if (!exchange) return refusal(`The browser did not fetch ${name}`);
      const { size } = await stat(path);
      exchange.response.writeHead(200, {
        'content-type': 'application/octet-stream',
        'content-length': size,
        'content-disposition': `attachment; filename*=UTF-8''${encodeURIComponent(name)}`,
      });
      // Without `end`, a further read would seek the end of the file, and the browser may hang up before it.
      return await pipeline(createReadStream(path, { end: Math.max(0, size - 1) }), exchange.response).then(
        () => written,
        () => refusal(`The download of ${name} was cut short`),
      );
    } finally {
      if (!kept) await removeTransfer(path);
    }
  }

  /** False when no transfer waits at this address. */
  answer(exchange: Exchange): boolean {
    const waiting = this.awaited.get(exchange.url.pathname);
    waiting?.(exchange);
    return waiting !== undefined;
  }

  private async newPath(name: string): Promise<string> {
    return join(await mkdtemp(this.folder + sep), name);
  }

  /** Null when the tab goes away first. */
  private order(tab: Tab, order: 'upload' | 'download'): Promise<Exchange | null> {
    const url = `/${order}/${randomUUID()}`;
    return new Promise((resolve) => {
      const settle = (exchange: Exchange | null): void => {
        this.awaited.delete(url);
        resolve(exchange);
      };
      this.awaited.set(url, settle);
      void tab.gone.then(() => settle(null));
      tab.post({ order, url });
    });
  }
}
