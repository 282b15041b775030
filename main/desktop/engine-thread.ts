// The engine has a thread of its own, so that neither a dialog nor a slow query holds up the other.
import { parentPort, workerData } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import { Engine } from '../engine/engine.ts';
import { BUILT_HOOKS } from '../run/hook-environment.ts';

const port = parentPort;
if (!port) throw new Error('engine-thread runs only as a worker thread');

const engine = new Engine({
  relayThread: new URL('./relay-thread.js', import.meta.url),
  formatsFile: workerData.formatsFile,
  scratch: workerData.scratch,
  hooks: { built: BUILT_HOOKS, installed: workerData.installedHooks },
});
createBirpc(engine, {
  post: (message) => port.postMessage(message),
  on: (listener) => port.on('message', listener),
  bind: 'functions',
});
