import { contextBridge, ipcRenderer, webUtils } from 'electron';
import type { Channel } from '../../shared/api/host.ts';
import { DROP_CHANNEL, IPC_CHANNEL } from './ipc-channel.ts';

/** The names in shared/api/calls.ts, filled in by the build so that the preload stays free of zod. */
declare const ALLOWED_CALLS: string[];

const channel: Channel = {
  post(message) {
    const name = typeof message === 'object' && message !== null && 'm' in message ? message.m : null;
    if (typeof name !== 'string' || !ALLOWED_CALLS.includes(name)) throw new Error('Not an allowed call');
    ipcRenderer.send(IPC_CHANNEL, message);
  },
  on(listener) {
    ipcRenderer.on(IPC_CHANNEL, (_event, message) => listener(message));
  },
};

contextBridge.exposeInMainWorld('kaftap', channel);

window.addEventListener(
  'drop',
  ({ isTrusted, dataTransfer }) => {
    const file = dataTransfer?.files[0];
    if (isTrusted && file) ipcRenderer.send(DROP_CHANNEL, webUtils.getPathForFile(file));
  },
  { capture: true },
);
