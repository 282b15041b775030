import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { decodeMessage, encodeMessage, HEARTBEAT_MS } from '../../../shared/api/browser.ts';
import { useBrowser } from './browser.ts';
import { socketChannel } from './socket-channel.ts';

vi.mock('./access-token.ts', () => ({ currentAccessToken: () => 'token', keepAccessToken() {} }));

let sockets = [];
let answers = [];
let channel: ReturnType<typeof socketChannel>;
const link = () => useBrowser.getState().link;

class Socket {
  static OPEN = 1;
  readyState = 1;
  sent = [];
  constructor() {
    sockets.push(this);
  }
  send = (text) => this.sent.push(decodeMessage(text).m);
  close() {}
  hear = (message) => this.onmessage({ data: encodeMessage(message) });
}

beforeEach(() => {
  vi.useFakeTimers();
  vi.stubGlobal('WebSocket', Socket);
  vi.stubGlobal('location', { host: 'localhost' });
  vi.stubGlobal('fetch', () => Promise.reject(new Error('unreachable')));
  [sockets, answers] = [[], []];
  channel = socketChannel();
  channel.on((answer) => answers.push(answer));
  sockets[0].hear({ order: 'hello', run: 'one' });
});
afterEach(() => void vi.useRealTimers());

test('heartbeats keep an idle link up, silence is noticed in five seconds, and any message ends it', () => {
  for (let beat = 0; beat < 50; beat++) {
    vi.advanceTimersByTime(HEARTBEAT_MS);
    expect(link()).toBe('up');
    sockets[0].hear({ order: 'heartbeat' });
  }
  vi.advanceTimersByTime(5000);
  expect(link()).toBe('dropped');
  sockets[0].hear({ order: 'heartbeat' });
  expect([link(), sockets.length]).toEqual(['up', 1]);
});

test('a save during the silence is refused with the reason, and is never sent', async () => {
  vi.advanceTimersByTime(5000);
  channel.post({ i: 'a', m: 'chooseAndSave' });
  await vi.advanceTimersByTimeAsync(0);
  expect(answers).toMatchObject([
    { i: 'a', e: { message: expect.stringContaining('could not be reached') } },
  ]);
  sockets[0].hear({ order: 'heartbeat' });
  expect(sockets[0].sent).toEqual([]);
});

test('a socket that stays silent is replaced, and its questions are asked again', async () => {
  channel.post({ i: 'a', m: 'nextStatus' });
  await vi.advanceTimersByTimeAsync(40_000);
  sockets[1].hear({ order: 'hello', run: 'one' });
  expect([link(), sockets[1].sent]).toEqual(['up', ['nextStatus']]);
});
