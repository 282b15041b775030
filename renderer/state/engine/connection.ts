// The only module that knows how messages reach the front.
import { createBirpc } from 'birpc';
import type { EngineApi } from '../../../shared/api/engine.ts';
import type { Channel, HostApi, WindowApi } from '../../../shared/api/host.ts';
import { socketChannel } from './socket-channel.ts';

const channel: Channel = window.kaftap ?? socketChannel();

/** What the front may call. Filled in at start-up. */
export const windowCalls: Partial<WindowApi> = {};

const front = createBirpc<EngineApi & HostApi, Partial<WindowApi>>(windowCalls, {
  post: channel.post,
  on: channel.on,
  // `nextStatus` and the file dialogs wait for as long as they need.
  timeout: -1,
});

export const engine: EngineApi = front;
export const host: HostApi = front;
