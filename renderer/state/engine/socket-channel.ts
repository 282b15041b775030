// Under `kaftap web`, messages reach the front over a WebSocket that is opened again whenever it drops.

import { decodeMessage, encodeMessage, isOrder, SOCKET_PATH } from '../../../shared/api/browser.ts';
import type { Channel } from '../../../shared/api/host.ts';
import { currentAccessToken, dropAccessToken, keepAccessToken } from './access-token.ts';
import { carryOut, type Link, useBrowser } from './browser.ts';

const RETRY_MS = 1000;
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
  const response = await fetch(socketAddress(token), { method: 'HEAD' }).catch(() => null);
  if (response?.status !== 401 || dropAccessToken(token)) return 'dropped';
  return token || useBrowser.getState().link === 'old-token' ? 'old-token' : 'no-token';
}

export function socketChannel(): Channel {
  const unsent: unknown[] = [];
  const unanswered = new Map<string, Call>();
  let receive: (message: unknown) => void = () => {};
  let firstRun: string | undefined;
  let greeted = false;
  let socket = connect();

  function post(message: unknown): void {
    if (!greeted || socket.readyState !== WebSocket.OPEN) return void unsent.push(message);
    if (hasId(message)) unanswered.set(message.i, message);
    socket.send(encodeMessage(message));
  }

  function settleLostCalls(): void {
    for (const call of unanswered.values()) {
      if (ACTIONS.test(call.m))
        receive({ t: 's', i: call.i, e: new Error('The connection dropped before Kaftap answered') });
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
    useBrowser.setState({ link: 'up' });
    for (const message of unsent.splice(0)) post(message);
  }

  function connect(): WebSocket {
    const token = currentAccessToken();
    const next = new WebSocket(`ws:${socketAddress(token)}`);
    next.onmessage = async ({ data }) => {
      const message = decodeMessage(data);
      if (isOrder(message))
        return message.order === 'hello' ? greet(message.run, token ?? '') : carryOut(message);
      if (hasId(message)) unanswered.delete(message.i);
      receive(message);
    };
    next.onclose = async () => {
      greeted = false;
      settleLostCalls();
      if (useBrowser.getState().link === 'up') useBrowser.setState({ link: 'dropped' });
      useBrowser.setState({ link: await linkState(token) });
      setTimeout(() => {
        socket = connect();
      }, RETRY_MS);
    };
    return next;
  }

  return {
    post,
    on(listener) {
      receive = listener;
    },
  };
}
