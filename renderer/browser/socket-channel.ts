// Under `kaftap web`, messages reach the front over a WebSocket that is opened again whenever it drops.
import { decodeMessage, encodeMessage, isOrder, SOCKET_PATH } from '../../shared/api/browser.ts';
import type { Channel } from '../../shared/api/host.ts';
import { obey } from './orders.ts';
import { useBrowser } from './store.ts';

const RETRY_MS = 1000;
/** A lost call of these kinds may have had its effect already. Any other does no harm twice. */
const ACTIONS = /^(start|stop|close|cancel|choose|openDropped)/;

interface Call {
  i: string;
  m: string;
}

function hasId(message: unknown): message is Call {
  return typeof message === 'object' && message !== null && 'i' in message;
}

/** A socket does not say why it failed, but the page's own address does. */
async function linkState(): Promise<'dropped' | 'refused'> {
  const response = await fetch('/', { method: 'HEAD' }).catch(() => null);
  return response?.status === 401 ? 'refused' : 'dropped';
}

export function socketChannel(): Channel {
  const unsent: unknown[] = [];
  const unanswered = new Map<string, Call>();
  let receive: (message: unknown) => void = () => {};
  let socket = connect();

  function post(message: unknown): void {
    if (socket.readyState !== WebSocket.OPEN) return void unsent.push(message);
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

  function connect(): WebSocket {
    const next = new WebSocket(`ws://${location.host}${SOCKET_PATH}`);
    next.onopen = () => {
      useBrowser.setState({ link: 'up' });
      for (const message of unsent.splice(0)) post(message);
    };
    next.onmessage = async ({ data }) => {
      const message = decodeMessage(data);
      if (isOrder(message)) return obey(message);
      if (hasId(message)) unanswered.delete(message.i);
      receive(message);
    };
    next.onclose = async () => {
      settleLostCalls();
      if (useBrowser.getState().link === 'up') useBrowser.setState({ link: 'dropped' });
      useBrowser.setState({ link: await linkState() });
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
