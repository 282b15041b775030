// Under `kaftap web`, messages reach the front over a WebSocket that is opened again whenever it drops.

import {
  decodeMessage,
  encodeMessage,
  HEARTBEAT_MS,
  isOrder,
  SOCKET_PATH,
} from '../../../shared/api/browser.ts';
import type { Channel } from '../../../shared/api/host.ts';
import { currentAccessToken, dropAccessToken, keepAccessToken } from './access-token.ts';
import { carryOut, type Link, useBrowser } from './browser.ts';

const RETRY_MS = 1000;
/** After this much silence the page says that it is not connected. */
const SILENT_MS = 3 * HEARTBEAT_MS;
/** A busy server or a slow tunnel may still deliver, so the socket is given up only this much later. */
const GIVE_UP_MS = 30_000;
/** Calls that open a file picker or start a download, which must not happen minutes after the click. */
const FILE_CALLS = /^choose/;
const UNREACHABLE = 'Kaftap could not be reached, so nothing was saved or opened. Try again once it is back';
/**
 * Calls that are not sent again after a dropped connection, as they may have had their effect already. Any
 * other call is safe to repeat.
 */
const ACTIONS = /^(start|stop|close|cancel|choose|openDropped|openKept)/;

interface Call {
  i: string;
  m: string;
}

function hasId(message: unknown): message is Call {
  return typeof message === 'object' && message !== null && 'i' in message;
}

function socketAddress(token: string | null): string {
  return `//${location.host}${SOCKET_PATH}?${new URLSearchParams({ token: token ?? '' })}`;
}

/** A socket does not say why it failed, but a plain request to its address does. */
async function linkState(token: string | null): Promise<Link> {
  const response = await fetch(socketAddress(token), {
    method: 'HEAD',
    signal: AbortSignal.timeout(SILENT_MS),
  }).catch(() => null);
  if (response?.status !== 401 || dropAccessToken(token)) return 'dropped';
  return token || useBrowser.getState().link === 'old-token' ? 'old-token' : 'no-token';
}

function setLink(link: Link): void {
  if (useBrowser.getState().link !== link) useBrowser.setState({ link });
}

/** A refused token stays the reason until a socket gets through. */
function reportDrop(): void {
  if (useBrowser.getState().link === 'up') setLink('dropped');
}

export function socketChannel(): Channel {
  const unsent: unknown[] = [];
  const unanswered = new Map<string, Call>();
  let receive: (message: unknown) => void = () => {};
  let firstRun: string | undefined;
  let greeted = false;
  let socket = connect();

  function fail(call: Call, reason: string): void {
    receive({ t: 's', i: call.i, e: new Error(reason) });
  }

  function post(message: unknown): void {
    if (hasId(message) && FILE_CALLS.test(message.m) && useBrowser.getState().link !== 'up')
      return void queueMicrotask(() => fail(message, UNREACHABLE));
    if (!greeted || socket.readyState !== WebSocket.OPEN) return void unsent.push(message);
    if (hasId(message)) unanswered.set(message.i, message);
    socket.send(encodeMessage(message));
  }

  function settleLostCalls(): void {
    for (const call of unanswered.values()) {
      if (ACTIONS.test(call.m)) fail(call, 'The connection dropped before Kaftap answered');
      else unsent.push(call);
    }
    unanswered.clear();
  }

  function greet(run: string, token: string): void {
    keepAccessToken(token);
    firstRun ??= run;
    // Each run numbers its captures from 1, so what waits to be sent must not reach another run.
    if (run !== firstRun) return void location.reload();
    greeted = true;
    setLink('up');
    for (const message of unsent.splice(0)) post(message);
  }

  function connect(): WebSocket {
    const token = currentAccessToken();
    const next = new WebSocket(`ws:${socketAddress(token)}`);
    let silence: ReturnType<typeof setTimeout> | undefined;

    function watchForSilence(): void {
      clearTimeout(silence);
      silence = setTimeout(() => {
        reportDrop();
        silence = setTimeout(reconnect, GIVE_UP_MS);
      }, SILENT_MS);
    }

    async function reconnect(): Promise<void> {
      clearTimeout(silence);
      // A silent socket would not answer the closing handshake either, so nothing waits for it.
      Object.assign(next, { onmessage: null, onclose: null }).close();
      greeted = false;
      settleLostCalls();
      reportDrop();
      setLink(await linkState(token));
      setTimeout(() => {
        socket = connect();
      }, RETRY_MS);
    }

    next.onmessage = async ({ data }) => {
      watchForSilence();
      if (greeted) setLink('up');
      const message = decodeMessage(data);
      if (!isOrder(message)) {
        if (hasId(message)) unanswered.delete(message.i);
        receive(message);
      } else if (message.order === 'hello') greet(message.run, token ?? '');
      else if (message.order !== 'heartbeat') await carryOut(message);
    };
    next.onclose = reconnect;
    watchForSilence();
    return next;
  }

  return {
    post,
    on(listener) {
      receive = listener;
    },
  };
}
