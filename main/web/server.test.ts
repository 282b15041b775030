import { once } from 'node:events';
import fs, { existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { createBirpc } from 'birpc';
import { afterAll, afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { decodeMessage, encodeMessage, isOrder } from '../../shared/api/browser.ts';
import { MAX_UPLOAD_BYTES } from '../../shared/limits.ts';
import { serveWeb, type WebFront } from './server.ts';

const folder = mkdtempSync(join(tmpdir(), 'kaftap-page-'));
writeFileSync(join(folder, 'index.html'), '<title>page</title>');
writeFileSync(join(folder, 'main.js'), 'script');
const page = pathToFileURL(`${folder}/`);
afterAll(() => rmSync(folder, { recursive: true }));

let front: WebFront;
let url: URL;
let paths: string[];
let capture: object;
let uploadMode: number;
let lastDelivery: Promise<unknown>;

const engine = {
  nextStatus: async () => ({ revision: 1, capture }),
  settledStatus: async () => ({ revision: 1, capture }),
  frameBytes: async () => Buffer.from('0001feff', 'hex').subarray(1),
  clients: () => Promise.reject(new Error('broken')),
  async openCapture(path) {
    paths.push(path);
    uploadMode = statSync(path).mode;
    return readFileSync(path, 'utf8') === 'capture'
      ? { ok: true }
      : { ok: false, message: `${path} is foreign` };
  },
  async saveCapture(path, _replace, _capture, delivery) {
    lastDelivery = delivery;
    paths.push(path);
    writeFileSync(path, 'saved');
    return { ok: true };
  },
};

async function ask(path, headers = {}, method = 'GET', body = undefined) {
  const sent = request({ host: '127.0.0.1', port: url.port, path, method, headers, agent: false }).end(body);
  const [response] = await Promise.race([once(sent, 'response'), once(sent, 'upgrade')]);
  const text = response.statusCode === 101 ? '' : String(await buffer(response));
  return { status: response.statusCode, headers: response.headers, text };
}

const UPGRADE = {
  connection: 'Upgrade',
  upgrade: 'websocket',
  'sec-websocket-version': '13',
  'sec-websocket-key': 'dGhlIHNhbXBsZSBub25jZQ==',
};

async function openTab() {
  const socket = new WebSocket(`ws://127.0.0.1:${url.port}/socket${url.search}`);
  socket.on('message', (data) => {
    const message = decodeMessage(String(data));
    socket.emit(isOrder(message) ? message.order : 'answer', message);
  });
  await once(socket, 'hello');
  const calls = createBirpc(
    {},
    {
      post: (message) => socket.send(encodeMessage(message)),
      on: (listener) => socket.on('answer', listener),
    },
  );
  async function begin(call, order) {
    const outcome = calls[call](1);
    const [{ url }] = await once(socket, order);
    return { outcome, at: url };
  }
  async function upload(name, content) {
    const { outcome, at } = await begin('chooseAndOpen', 'upload');
    await ask(`${at}?${new URLSearchParams({ name })}`, {}, 'PUT', content);
    return outcome;
  }
  return { socket, calls, begin, upload };
}

beforeEach(async () => {
  paths = [];
  capture = { name: 'übung.pcap' };
  front = await serveWeb({ engine, page, listen: { host: 'localhost', port: 0 } });
  url = new URL(front.url);
});
afterEach(() => front.close());

describe('the gate', () => {
  test('serves the page with no cookie and no referrer', async () => {
    expect(front.url).toMatch(/^http:\/\/localhost:\d+\/\?token=[0-9a-f]{48}$/);
    for (const path of ['/', `/${url.search}`]) {
      const { text, headers } = await ask(path);
      expect(text).toBe('<title>page</title>');
      expect([headers['set-cookie'], headers['referrer-policy']]).toEqual([undefined, 'no-referrer']);
      expect(headers['content-security-policy']).toContain("default-src 'none'");
    }
  });

  test.each(['', '?token=', `?token=${'0'.repeat(48)}`, `?token=${'%C3%A9'.repeat(48)}`])(
    'opens no socket for %j',
    async (query) => {
      expect((await ask(`/socket${query}`, UPGRADE)).status).toBe(401);
      expect((await ask(`/socket${query}`, {}, 'HEAD')).status).toBe(401);
    },
  );

  test.each([
    { host: 'rebound.example:80' },
    { host: 'localhost.example' },
    { host: '192.0.2.1' },
    { origin: 'http://other.example' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
  ])('refuses %o even with the token', async (headers) => {
    expect((await ask(`/${url.search}`, headers)).status).toBe(403);
    expect((await ask(`/socket${url.search}`, { ...headers, ...UPGRADE })).status).toBe(403);
  });

  test.each(['localhost:8', '[::1]:8', '127.0.0.1'])('admits %s, the near end of a tunnel', async (host) => {
    const headers = { host, origin: `http://${host}`, ...UPGRADE };
    expect((await ask(`/socket${url.search}`, headers)).status).toBe(101);
  });

  test.each(['/../package.json', '/%2e%2e/main.js/..%2f', `/${folder}/main.js`])(
    'serves no %s',
    async (path) => {
      expect((await ask(path)).status).toBe(404);
    },
  );
});

describe('a tab', () => {
  test('gets bytes and errors whole', async () => {
    const { calls } = await openTab();
    expect(await calls.frameBytes(0, 'received', 0, 3)).toEqual(Uint8Array.of(1, 254, 255));
    await expect(calls.clients()).rejects.toThrow('broken');
  });

  test.each(['openCapture', 'saveCapture', 'shutDown', 'constructor'])('cannot call %s', async (name) => {
    const { calls } = await openTab();
    await expect(calls.$call(name, join(folder, 'main.js'), true)).rejects.toThrow('not found');
    expect(paths).toEqual([]);
  });

  test('that sends nonsense is closed, and others are still served', async () => {
    const { socket } = await openTab();
    socket.send('{');
    expect((await once(socket, 'close'))[0]).toBe(1007);
    expect(await (await openTab()).calls.recentTargets()).toEqual([]);
  });
});

describe('an upload', () => {
  test('is private, and is gone once it is opened or refused', async () => {
    const tab = await openTab();
    expect(await tab.upload('Prüfung (1).kaftap', 'capture')).toEqual({ ok: true });
    expect(basename(paths[0])).toBe('Prüfung (1).kaftap');
    expect(uploadMode & 0o077).toBe(0);
    expect(await tab.upload('photo.png', 'other')).toEqual({ ok: false, message: 'photo.png is foreign' });
    expect(paths.map(existsSync)).toEqual([false, false]);
    await front.close();
    expect(existsSync(dirname(dirname(paths[0])))).toBe(false);
  });

  test.each(['../../escape', '..', '', 'C:\\a\0b', '録'.repeat(300), '𠀀'.repeat(300)])(
    'stays in its folder, whatever its name (%#)',
    async (name) => {
      expect(await (await openTab()).upload(name, 'capture')).toEqual({ ok: true });
      expect(basename(dirname(dirname(paths[0])))).toMatch(/^kaftap-web-/);
    },
  );

  test('can be cancelled', async () => {
    const { outcome, at } = await (await openTab()).begin('chooseAndOpen', 'upload');
    await ask(at, {}, 'DELETE');
    expect(await outcome).toBeNull();
  });

  test('past the limit is refused before its bytes come', async () => {
    const { outcome, at } = await (await openTab()).begin('chooseAndOpen', 'upload');
    const answer = await ask(`${at}?name=big`, { 'content-length': MAX_UPLOAD_BYTES + 1 }, 'PUT');
    expect(answer.status).toBe(413);
    expect((await outcome).message).toMatch(/^big is too large: .* 4(\.0+)? GiB/);
  });
});

test('a download is done at its last byte, however late the disk would report the end of the file', async () => {
  const { read } = fs;
  const stalling = vi.spyOn(fs, 'read').mockImplementation((...args) => {
    const done = args.pop();
    read(...args, (error, count, bytes) => count > 0 && done(error, count, bytes));
  });
  onTestFinished(() => stalling.mockRestore());
  const { outcome, at } = await (await openTab()).begin('chooseAndSave', 'download');
  expect((await ask(at)).text).toBe('saved');
  expect(await outcome).toEqual({ ok: true });
});

test('a download is named after the capture, works once and leaves no file', async () => {
  const { outcome, at } = await (await openTab()).begin('chooseAndSave', 'download');
  const { text, headers } = await ask(at);
  expect(text).toBe('saved');
  expect(headers['content-disposition']).toBe("attachment; filename*=UTF-8''%C3%BCbung.kaftap");
  expect(await outcome).toEqual({ ok: true });
  expect((await ask(at)).status).toBe(404);
  expect(existsSync(paths[0])).toBe(false);
});

test('the last save of a recording is kept until the end, fetched or not, and the warning names it', async () => {
  capture = { id: 1, name: null, setup: { targets: ['kafka:9092'], options: {} } };
  const tab = await openTab();
  expect(front.losses()).toEqual([]);
  const first = await tab.begin('chooseAndSave', 'download');
  capture = { ...capture, name: 'first.kaftap' };
  (await tab.begin('chooseAndSave', 'download')).outcome.catch(() => {});
  expect((await ask(first.at)).text).toBe('saved');
  await vi.waitUntil(() => !existsSync(paths[0]), 20_000);
  expect(await tab.calls.keptCaptures()).toEqual([{ id: 1, name: 'first.kaftap', target: 'kafka:9092' }]);
  expect(readFileSync(paths[1], 'utf8')).toBe('saved');
  expect(front.losses().join(' ')).toMatch(/delete its copy of 1 capture .* hold first\.kaftap/);
  await front.close();
  expect(existsSync(paths[1])).toBe(false);
});

test('the engine learns that a download was never fetched', async () => {
  const tab = await openTab();
  await tab.begin('chooseAndSave', 'download');
  tab.socket.close();
  expect(await lastDelivery).toEqual({ ok: false, message: 'The browser did not fetch übung.kaftap' });
});

test('a port in use is refused in one line', async () => {
  const listen = { host: 'localhost', port: Number(url.port) };
  await expect(serveWeb({ engine, page, listen })).rejects.toThrow(
    /^Cannot listen on localhost:\d+: the port is in use/,
  );
});
